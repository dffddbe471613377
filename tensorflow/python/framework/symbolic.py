"""The members of `tf.Tensor` that only a symbolic one has."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python import _native

if TYPE_CHECKING:
    from tensorflow.python.framework.graph import Graph, Operation


def in_plain_graph(handle: _native.Value) -> bool:
    """Whether it is a tensor of a `tf.Graph`, where `==` and `hash` go by identity."""
    return _native.is_symbolic(handle) and bool(_native.invoke("locate", handle)[0][2] == 0)


class SymbolicMembers:
    __slots__ = ()
    _handle: _native.Value

    def _place(self, member: str) -> tuple[Operation, int]:
        from tensorflow.python.framework.graph import locate

        place = locate(self._handle)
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
