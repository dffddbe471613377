"""The members of `tf.Tensor` that only a symbolic one has."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, ClassVar

from tensorflow.python import _native, commands
from tensorflow.python.framework import default_session
from tensorflow.python.framework.tensor_shape import TensorShape


def in_plain_graph(handle: _native.Value) -> bool:
    """Whether it is a tensor of a `tf.Graph`, where `==` and `hash` go by identity."""
    return _native.is_symbolic(handle) and commands.locate(handle)[0][2] == 0


def unrefined(handle: _native.Value) -> _native.Value:
    """Undoes `set_shape`, which puts a check in the place of a tensor."""
    trace, node, _ = commands.locate(handle)
    name, op, _, inputs, *_ = commands.describe_node(trace[0], node)
    return unrefined(inputs[0]) if op == "EnsureShape" and "set_shape" in name else handle


class SymbolicMembers:
    __slots__ = ()
    _handle: _native.Value
    # Gives a value's operation and output. Operations are made of tensors, so graph.py sets it.
    _locate: ClassVar[Callable[[_native.Value], tuple[Any, int] | None]]

    def _place(self, member: str) -> tuple[Any, int]:
        place = (
            SymbolicMembers._locate(unrefined(self._handle))
            if _native.is_symbolic(self._handle)
            else None
        )
        if place is None:
            raise AttributeError(f"Tensor.{member} is undefined when eager execution is enabled.")
        return place

    @property
    def op(self) -> Any:
        """The operation that computes it."""
        return self._place("op")[0]

    @property
    def graph(self) -> Any:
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
        owner = self.graph
        # In a function the check belongs where the program is, which may be a branch or a loop.
        with contextlib.nullcontext() if owner.building_function else owner.as_default():
            attrs = {"shape": merged._dims}
            (checked,) = _native.apply("EnsureShape", [self._handle], attrs, "set_shape")
        self._handle = checked  # type: ignore[misc]  # Tensor has the slot.

    def consumers(self) -> list[Any]:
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
        if not _native.is_symbolic(self._handle):
            raise NotImplementedError("An eager tensor has no eval(). Use numpy().")
        return default_session.run_in(session, self, feed_dict)
