"""The members of `tf.Tensor` that only a symbolic one has."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

from tensorflow.python import _native
from tensorflow.python.framework.tensor_shape import TensorShape

if TYPE_CHECKING:
    from tensorflow.python.framework.graph import Graph, Operation


def in_plain_graph(handle: _native.Value) -> bool:
    """Whether it is a tensor of a `tf.Graph`, where `==` and `hash` go by identity."""
    return _native.is_symbolic(handle) and bool(_native.invoke("locate", handle)[0][2] == 0)


def unrefined(handle: _native.Value) -> _native.Value:
    """Undoes `set_shape`, which puts a check in the place of a tensor."""
    trace, node, _ = _native.invoke("locate", handle)
    name, op, _, inputs, *_ = _native.invoke("describe_node", trace[0], node)
    return unrefined(inputs[0]) if op == "EnsureShape" and "set_shape" in name else handle


class SymbolicMembers:
    __slots__ = ()
    _handle: _native.Value

    def _place(self, member: str) -> tuple[Operation, int]:
        from tensorflow.python.framework.graph import locate

        place = locate(unrefined(self._handle)) if _native.is_symbolic(self._handle) else None
        if place is None:
            raise AttributeError(f"Tensor.{member} is undefined when eager execution is enabled.")
        return place

    @property
    def op(self) -> Operation:
        """The operation that computes it."""
        return self._place("op")[0]

    @property
    def graph(self) -> Graph:
        return self._place("graph")[0].graph

    @property
    def value_index(self) -> int:
        """Which output of its operation it is."""
        return self._place("value_index")[1]

    @property
    def name(self) -> str:
        operation, index = self._place("name")
        return f"{operation.name}:{index}"

    def set_shape(self, shape: Any) -> None:
        """Tells a graph more of the shape. A value that does not fit is an error when it runs."""
        known = TensorShape(_native.shape(self._handle))
        merged = known.merge_with(TensorShape(shape))
        if merged._dims == known._dims:
            return
        from tensorflow.python.framework.graph import building

        owner = self.graph
        with contextlib.nullcontext() if owner.building_function else building(owner):
            attrs = {"shape": merged._dims}
            (checked,) = _native.apply("EnsureShape", [self._handle], attrs, "set_shape")
        self._handle = checked  # type: ignore[misc]  # Tensor has the slot.

    def consumers(self) -> list[Operation]:
        """Returns the operations that take it as an input."""
        own = _native.value_id(self._handle)
        return [
            operation
            for operation in self._place("consumers")[0].graph.get_operations()
            for tensor in operation.inputs
            if _native.value_id(tensor._handle) == own
        ]

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Computes the value in `session`, or in the default one."""
        from tensorflow.python.client.session import run_in

        if not _native.is_symbolic(self._handle):
            raise NotImplementedError("An eager tensor has no eval(). Use numpy().")
        return run_in(session, self, feed_dict)
