"""The default graph, and the scopes that apply to new ops."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.graph import Graph, Operation, building, current_graph


class GraphKeys:
    """The names of the usual collections."""

    GLOBAL_VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    GLOBAL_STEP = "global_step"
    LOSSES = "losses"
    REGULARIZATION_LOSSES = "regularization_losses"
    UPDATE_OPS = "update_ops"
    TRAIN_OP = "train_op"


class _Process:
    graph: Graph | None = None
    eager = True


class _Thread(threading.local):
    scope = ""  # The name scope while ops run at once.


_thread = _Thread()


def get_default_graph() -> Graph:
    """Returns the graph that is being built, or else the process's own."""
    if _Process.graph is None:
        _Process.graph = Graph()
    return current_graph() or _Process.graph


def reset_default_graph() -> None:
    """Replaces the process's default graph with an empty one."""
    if current_graph() not in (None, _Process.graph):
        raise AssertionError("reset_default_graph cannot clear a nested graph. Leave it first.")
    _Process.graph = Graph()
    commands.set_default_trace(None if _Process.eager else _Process.graph._trace)


def disable_eager_execution() -> None:
    """Makes the ops of all threads build the default graph. Call it at the start of a program."""
    _Process.eager, _Process.graph = False, _Process.graph or Graph()
    commands.set_default_trace(_Process.graph._trace)


def enable_eager_execution() -> None:
    """Makes ops run at once again."""
    _Process.eager = True
    commands.set_default_trace(None)


def outer_graph() -> Graph | None:
    """Returns the innermost graph that is no function's, or None if ops run at once there."""
    return graph.graph_of_trace(commands.outer_trace())


def executing_eagerly_outside_functions() -> bool:
    """Returns whether ops run at once outside the functions that are being traced."""
    return outer_graph() is None


def inside_function() -> bool:
    """Returns whether a function is being traced."""
    current = current_graph()
    return current is not None and current.building_function


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Returns a context that leaves the functions being traced, and in which no tape records."""
    outer, scope = outer_graph(), get_current_name_scope()
    with building(outer), name_scope(scope and scope + "/"), control_dependencies(None):
        yield


def get_current_name_scope() -> str:
    """Returns the prefix that `tf.name_scope` has set, without its last slash."""
    current = current_graph()
    return _thread.scope[:-1] if current is None else current.get_name_scope()


@contextlib.contextmanager
def name_scope(name: str) -> Iterator[str]:
    """Returns a context that prefixes the names of new nodes and variables with `name`.

    >>> with tf.name_scope("layer"):
    ...     tf.Variable(1.0, name="bias").name
    'layer/bias:0'
    """
    if not isinstance(name, str):
        raise ValueError(f"A name scope must be a string, not {type(name).__name__}.")
    if (current := current_graph()) is not None:
        with current.name_scope(name) as scope:
            yield scope
        return
    outer = _thread.scope
    _thread.scope = name if not name or name.endswith("/") else f"{outer}{name}/"
    try:
        yield _thread.scope
    finally:
        _thread.scope = outer


def control_dependencies(control_inputs: Any) -> contextlib.AbstractContextManager[None]:
    """Returns a context whose ops run after the given ones. Eager ops do so anyway."""
    current = current_graph()
    if current is None:
        return contextlib.nullcontext()
    return current.control_dependencies(control_inputs)


def run_op(op: str, inputs: Any, name: str | None = None, **attrs: Any) -> Operation | None:
    """Applies an op for its effect, and returns its node if it was added to a graph."""
    _native.apply(op, [tensor._handle for tensor in inputs], attrs or None, name)
    return graph.last_operation()


def no_op(name: str | None = None) -> Operation | None:
    """Returns an operation that does nothing, or eagerly None."""
    return run_op("NoOp", (), name)


def group(*inputs: Any, name: str | None = None) -> Operation | None:
    """Returns an operation that is done once all of `inputs` are, or eagerly None."""
    with control_dependencies(nest.flatten(inputs, expand_composites=True)):
        return no_op(name or "group_deps")


def graph_of(values: Any) -> contextlib.AbstractContextManager[Any]:
    """Returns a context that enters the `tf.Graph` of `values`, unless a function is traced."""
    for value in () if inside_function() else nest.flatten(values):
        if isinstance(owner := getattr(value, "graph", None), Graph):
            return contextlib.nullcontext() if owner.building_function else owner.as_default()
    return contextlib.nullcontext()
