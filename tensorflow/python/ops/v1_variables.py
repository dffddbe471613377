"""Placeholders, collections and variables as graph-building programs use them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors, scopes
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.scopes import GraphKeys, get_default_graph
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, variables

AUTO_REUSE = "auto"


def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """Returns a tensor whose value each run must feed."""
    if not _native.is_tracing():
        raise RuntimeError(
            "A placeholder needs a graph. Enter tf.Graph().as_default(), or call "
            "tf.compat.v1.disable_eager_execution()."
        )
    number = dtypes.as_dtype(dtype)._number
    return apply("Placeholder", dtype=number, shape=TensorShape(shape)._dims, name=name)


def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    """Returns a tensor that is `input` unless a run feeds it."""
    return apply(
        "PlaceholderWithDefault", convert(input), shape=TensorShape(shape)._dims, name=name
    )


def add_to_collection(name: Any, value: Any) -> None:
    """Appends to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """Returns a copy of a collection of the default graph."""
    return get_default_graph().get_collection(key, scope)


def global_variables(scope: str | None = None) -> list[Any]:
    """Returns the variables of the default graph."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Any]:
    """Returns the trainable variables of the default graph."""
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def variables_initializer(var_list: Any, name: str = "init") -> Operation | None:
    """Returns an operation that gives these variables their initial values."""
    return scopes.group([v.initializer for v in var_list if v.initializer is not None], name=name)


def global_variables_initializer() -> Operation | None:
    """Returns an operation that gives the default graph's variables their initial values."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation | None:
    """The same for the collection of local variables."""
    return variables_initializer(get_collection(GraphKeys.LOCAL_VARIABLES))


def is_variable_initialized(variable: variables.Variable) -> Tensor:
    """Returns whether the variable has a value."""
    return variable.is_initialized()


def assign(
    ref: Any, value: Any, validate_shape: Any = None, use_locking: Any = None, name: Any = None
) -> Any:
    """The same as `ref.assign(value)`."""
    errors.reject_unsupported("assign", validate_shape=validate_shape is False)
    return ref.assign(value, name=name)


def assign_add(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The same as `ref.assign_add(value)`."""
    return ref.assign_add(value, name=name)


def assign_sub(ref: Any, value: Any, use_locking: Any = None, name: str | None = None) -> Any:
    """The same as `ref.assign_sub(value)`."""
    return ref.assign_sub(value, name=name)


class VariableScope:
    """The prefix, and the rule on sharing, for `get_variable`."""

    def __init__(self, name: str = "", reuse: Any = False, initializer: Any = None) -> None:
        self.name, self.reuse, self.initializer = name, reuse, initializer

    def reuse_variables(self) -> None:
        """Makes `get_variable` return existing variables from here on."""
        self.reuse = True

    def _inner(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name else name


def _state(key: str, first: Any) -> list[Any]:
    """A list that the default graph keeps out of sight."""
    items = get_default_graph().get_collection_ref((key,))
    items += [first] * (not items)
    return items


def get_variable_scope() -> VariableScope:
    """Returns the innermost variable scope."""
    scope: VariableScope = _state("scopes", VariableScope())[-1]
    return scope


@contextlib.contextmanager
def variable_scope(
    name_or_scope: Any, *, initializer: Any = None, reuse: Any = None
) -> Iterator[VariableScope]:
    """Returns a context that prefixes the names of `get_variable`, and may make it reuse them."""
    outer, stack = get_variable_scope(), _state("scopes", VariableScope())
    if isinstance(name_or_scope, VariableScope):
        outer, name = name_or_scope, name_or_scope.name
    else:
        name = outer._inner(name_or_scope)
    stack.append(VariableScope(name, reuse or outer.reuse, initializer or outer.initializer))
    try:
        with scopes.name_scope(name.rpartition("/")[2]) if name else contextlib.nullcontext():
            yield stack[-1]
    finally:
        stack.pop()


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
) -> variables.Variable:
    """Creates the variable of that name in the scope, or returns it if the scope reuses.

    `initializer` is a value, or takes a shape and a type. It defaults to Glorot's uniform one.
    """
    scope = get_variable_scope()
    full, known = scope._inner(name), _state("variables", {})[0] if _native.is_tracing() else {}
    if full in known:
        found: variables.Variable = known[full]
        if not scope.reuse:
            raise ValueError(f"Variable {full} already exists. Set `reuse` in the variable scope.")
        if not found.shape.is_compatible_with(shape) or found.dtype != (dtype or found.dtype):
            raise ValueError(f"Variable {full} is {found.dtype.name} of shape {found.shape}.")
        return found
    if scope.reuse is True:
        raise ValueError(f"Variable {full} does not exist, so it cannot be reused.")
    initializer = scope.initializer if initializer is None else initializer
    with scopes.name_scope(""):
        initial = _initial_value(full, TensorShape(shape), dtype, initializer)
        variable = variables.Variable(initial, trainable, name=full, dtype=dtype)
    known[full] = variable
    if regularizer is not None:
        add_to_collection(GraphKeys.REGULARIZATION_LOSSES, regularizer(variable))
    return variable


def _initial_value(name: str, shape: TensorShape, dtype: Any, initializer: Any) -> Any:
    if initializer is not None and not callable(initializer):
        if shape.rank is not None:
            raise ValueError("If `initializer` is a value, leave out `shape`.")
        return initializer
    if not shape.is_fully_defined():
        raise ValueError(f"The shape of the new variable {name} must be known, not {shape}.")
    dtype, sizes = dtypes.as_dtype(dtype or dtypes.float32), [size or 0 for size in shape]
    if initializer is not None:
        make = initializer() if isinstance(initializer, type) else initializer
        return lambda: make(sizes, dtype=dtype)
    if not dtype.is_floating:
        return lambda: array_ops.zeros(sizes, dtype)
    from tensorflow.python.ops import random_ops

    fans = sum(([1, 1], sizes * 2, sizes[-2:])[min(len(sizes), 2)]) * shape[:-2].num_elements()
    limit = (6 / max(2, fans)) ** 0.5
    return lambda: random_ops.uniform(sizes, -limit, limit, dtype)
