"""Graphs and their operations."""

from __future__ import annotations

import contextlib
import functools
import re
import weakref
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.framework import default_session, dtypes, errors, nest, symbolic
from tensorflow.python.framework.tensor import Tensor

PLAIN, WRAPPED, FUNCTION = range(3)  # Trace::Kind.

_graphs: weakref.WeakValueDictionary[int, Graph] = weakref.WeakValueDictionary()


def graph_of_trace(described: tuple[commands.Trace, int, int] | None) -> Graph | None:
    """Returns the graph for the runtime's description of a trace."""
    if described is None:
        return None
    graph = _graphs.get(described[1])
    if graph is None:  # Only its tensors were kept.
        graph = object.__new__(Graph)
        graph._adopt(described)
    return graph


def current_graph() -> Graph | None:
    """Returns the graph that this thread adds ops to, or None if they run at once."""
    return graph_of_trace(commands.current_trace())


def last_operation() -> Operation | None:
    """Returns the node that was just added, or None if ops run at once."""
    graph = current_graph() if _native.is_tracing() else None
    return None if graph is None else Operation(graph, graph.version - 1)


def locate(handle: _native.Value) -> tuple[Operation, int] | None:
    """Returns the operation and output that a symbolic value is."""
    if not _native.is_symbolic(handle):
        return None
    trace, node, index = commands.locate(handle)
    graph = graph_of_trace(trace)
    return None if graph is None else (Operation(graph, node), index)


symbolic.SymbolicMembers._locate = staticmethod(locate)


@contextlib.contextmanager
def building(graph: Graph | None) -> Iterator[None]:
    """Sends this thread's ops to `graph`, or runs them at once. No earlier tape sees them."""
    commands.push_trace(None if graph is None else graph._trace)
    try:
        yield
    finally:
        commands.pop_trace()


def check_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_.\-/>]*", name):
        raise ValueError(f"{name!r} is not a valid name. Use letters, digits and any of _.-/>")


def _attr_value(attr: Any) -> Any:
    kind = attr.WhichOneof("value")
    if kind != "list":
        return dtypes.as_dtype(attr.type) if kind == "type" else getattr(attr, kind)
    if attr.list.type:
        return list(map(dtypes.as_dtype, attr.list.type))
    return [item for _, items in attr.list.ListFields() for item in items]


class Operation:
    """A node of a graph."""

    def __init__(self, graph: Graph, node_id: int) -> None:
        self._graph, self._id = graph, node_id

    @functools.cached_property
    def _node(self) -> tuple[str, str, str, list[_native.Value], list[int], list[_native.Value]]:
        return commands.describe_node(self._graph._trace, self._id)

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def name(self) -> str:
        return self._node[0]

    @property
    def type(self) -> str:
        """The name of its op, such as "MatMul"."""
        return self._node[1]

    @property
    def device(self) -> str:
        return self._node[2]

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return tuple(map(Tensor, self._node[3]))

    @property
    def control_inputs(self) -> list[Operation]:
        return [Operation(self._graph, node_id) for node_id in self._node[4]]

    @property
    def outputs(self) -> list[Tensor]:
        return list(map(Tensor, self._node[5]))

    def values(self) -> tuple[Tensor, ...]:
        """Returns the outputs."""
        return tuple(self.outputs)

    @property
    def node_def(self) -> Any:
        """A copy of it as a `NodeDef`."""
        from tensorflow.core.framework.node_def_pb2 import NodeDef

        return NodeDef.FromString(commands.node_def(self._graph._trace, self._id))

    @property
    def op_def(self) -> Any:
        """The `OpDef` of its op."""
        from tensorflow.core.framework.op_def_pb2 import OpDef

        return OpDef.FromString(commands.op_def(self.type))

    def get_attr(self, name: str) -> Any:
        """Returns an attr. Shapes, tensors and functions are protocol buffers."""
        attrs = self.node_def.attr
        if name not in attrs:
            raise ValueError(f"Operation {self.name!r} has no attr named {name!r}.")
        return _attr_value(attrs[name])

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Runs the operation in `session`, or in the default one."""
        default_session.run_in(session, self, feed_dict)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Operation) and (self._graph, self._id) == (other._graph, other._id)

    def __hash__(self) -> int:
        return hash((self._graph, self._id))

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


class Graph:
    """A dataflow graph. Within `as_default()`, ops become its nodes and do not run.

    >>> with tf.Graph().as_default() as graph:
    ...     product = tf.matmul(tf.ones([2, 2]), tf.ones([2, 2]))
    >>> product.name, graph.get_operation_by_name("MatMul").type
    ('MatMul:0', 'MatMul')
    """

    _kind = PLAIN

    def __init__(self) -> None:
        self._adopt(commands.new_trace(self._kind))

    def _adopt(self, described: tuple[commands.Trace, int, int]) -> None:
        self._trace, trace_id, self._kind = described
        self._collections: dict[Any, list[Any]] = {}
        self._finalized = False
        self.seed: int | None = None
        _graphs[trace_id] = self

    @property
    def building_function(self) -> bool:
        return self._kind != PLAIN

    @property
    def version(self) -> int:
        """The number of operations."""
        return commands.node_count(self._trace)

    @property
    def finalized(self) -> bool:
        return self._finalized

    def finalize(self) -> None:
        """Makes any later change an error."""
        self._finalized = True
        commands.finalize_trace(self._trace)

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Graph]:
        """Returns a context in which this thread's ops are added to this graph."""
        with contextlib.nullcontext() if current_graph() is self else building(self):
            yield self

    def as_graph_def(
        self, from_version: None = None, add_shapes: bool = False, use_pybind11_proto: bool = False
    ) -> Any:
        """Returns a `GraphDef`. With `add_shapes`, each node has the attr `_output_shapes`."""
        from tensorflow.core.framework.graph_pb2 import GraphDef

        errors.reject_unsupported(
            "as_graph_def", from_version=from_version, use_pybind11_proto=use_pybind11_proto
        )
        return GraphDef.FromString(commands.graph_def(self._trace, bool(add_shapes)))

    def get_operations(self) -> list[Operation]:
        """Returns all operations, each after its inputs."""
        return [Operation(self, node_id) for node_id in range(self.version)]

    def get_operation_by_name(self, name: str) -> Operation:
        """Returns the operation with that name, or raises `KeyError`."""
        if not isinstance(name, str):
            raise TypeError(f"A name must be a string, not {type(name).__name__}.")
        if ":" in name:
            raise ValueError(f"{name!r} names a tensor. An operation's name has no colon.")
        node_id = commands.find_node(self._trace, name)
        if node_id is None:
            raise KeyError(f"The graph has no operation named {name!r}.")
        return Operation(self, node_id)

    def get_tensor_by_name(self, name: str) -> Tensor:
        """Returns the tensor with a name such as "MatMul:0", or raises `KeyError`."""
        if not isinstance(name, str):
            raise TypeError(f"A name must be a string, not {type(name).__name__}.")
        node, _, index = name.partition(":")
        if not index.isdecimal():
            raise ValueError(f"{name!r} is not a tensor's name, which looks like '{node}:0'.")
        outputs = self.get_operation_by_name(node).outputs
        if int(index) >= len(outputs):
            raise KeyError(f"There is no {name!r}: the operation has {len(outputs)} outputs.")
        return outputs[int(index)]

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """Returns the tensor or operation of this graph that `obj` is, names or stands for."""
        if isinstance(obj, str):
            as_tensor = (":" in obj and allow_tensor) or not allow_operation
            return self.get_tensor_by_name(obj) if as_tensor else self.get_operation_by_name(obj)
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if isinstance(obj, Tensor) and allow_tensor:
            place = locate(obj._handle)
            owner = None if place is None else place[0].graph
        elif isinstance(obj, Operation) and allow_operation:
            owner = obj.graph
        else:
            raise TypeError(f"A {type(obj).__name__} cannot be used here as a part of a graph.")
        if owner is not self:
            raise ValueError(f"{obj!r} is not an element of this graph.")
        return obj

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """Returns `name` within the name scope, with a suffix if it is in use."""
        return commands.unique_name(self._trace, name, mark_as_used)

    @contextlib.contextmanager
    def _scope(self, name: str | None = None, after: list[int] | None = None) -> Iterator[None]:
        old = commands.get_scope(self._trace)
        new = old[0] if name is None else name, old[1] if after is None else after
        commands.set_scope(self._trace, *new)
        try:
            yield
        finally:
            commands.set_scope(self._trace, *old)

    def get_name_scope(self) -> str:
        """Returns the prefix of new names, without its last slash."""
        return commands.get_scope(self._trace)[0][:-1]

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Returns a context that prefixes new names. "a/" enters that very scope, None the top."""
        scope = name or ""
        check_name(scope)
        if scope and not scope.endswith("/"):
            scope = self.unique_name(scope) + "/"
        with self._scope(name=scope):
            yield scope

    def control_dependencies(self, control_inputs: Any) -> contextlib.AbstractContextManager[None]:
        """Returns a context whose ops run after those given. None clears the enclosing ones."""
        if control_inputs is None:
            return self._scope(after=[])
        after = commands.get_scope(self._trace)[1]
        for item in nest.flatten(list(control_inputs), expand_composites=True):
            # In a function, the effects of everything outside it and of variables are ordered.
            if self._kind == FUNCTION and (item is None or not self._owns(item)):
                continue
            element = self.as_graph_element(item)
            after.append((element if isinstance(element, Operation) else element.op)._id)
        return self._scope(after=after)

    def _owns(self, item: Any) -> bool:
        if isinstance(item, Tensor) and not _native.is_symbolic(item._handle):
            return False
        return not hasattr(item, "_as_graph_element") and getattr(item, "graph", self) is self

    def add_to_collection(self, name: Any, value: Any) -> None:
        """Appends `value` to a named list that the graph keeps."""
        if self._finalized:
            raise RuntimeError("Graph is finalized and cannot be modified.")
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Appends `value` once to each of the lists."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """Returns the list itself."""
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """Returns a copy of the list: all, or the items whose names match the pattern `scope`."""
        items = self._collections.get(name, [])
        if scope is None:
            return list(items)
        return [item for item in items if hasattr(item, "name") and re.match(scope, item.name)]

    def get_all_collection_keys(self) -> list[str]:
        """Returns the names of the collections."""
        return [name for name in self._collections if isinstance(name, str)]

    def clear_collection(self, name: Any) -> None:
        """Removes a collection."""
        self._collections.pop(name, None)
