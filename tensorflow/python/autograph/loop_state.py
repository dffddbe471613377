"""Carries the state of a Python loop from round to round, as a flat list of tensors."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import places, tracing, values
from tensorflow.python.autograph.places import MISSING, Lost, Place
from tensorflow.python.autograph.state import RESULT, Block, State, copy_nest, is_symbolic, leaves
from tensorflow.python.framework import errors, nest
from tensorflow.python.framework.overloads import Ragged
from tensorflow.python.framework.tensor import Tensor, TensorLike
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import common_shape, component_specs

_BEFORE, _AFTER = "before the loop", "after a round"


class Retrace(Exception):
    """A round showed state that was not known, so the loop must be traced again."""


@dataclasses.dataclass
class _Slot:
    """A place that the loop carries."""

    # The value before the loop. Its leaves are tensors, or objects that no round may replace.
    start: Any
    shapes: list[TensorShape]  # What holds in every round, for each tensor of `start`.
    is_blank: bool = False  # The place had no value, or None, so `start` is never to be read.
    given: Any = None  # The value at the start of the round that was traced last,
    result: Any = None  # and at its end.


def _tensors(value: Any) -> list[Tensor]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Tensor)]


def _shapes(value: Any) -> list[TensorShape]:
    """The shape of each tensor. The number of values in a ragged tensor may change."""
    if isinstance(value, Ragged):
        return [spec.shape for spec in component_specs(value)]
    return [tensor.shape for tensor in _tensors(value)]


def _with_tensors(value: Any, tensors: Any) -> Any:
    """Returns `value` with its tensors replaced by the next ones from an iterator."""
    if not _tensors(value):
        return value
    replaced = nest.map_leaves(lambda x: next(tensors) if isinstance(x, Tensor) else x, value, True)
    return tracing.made_nest(replaced)


def _is_variable(leaf: Any) -> bool:
    return isinstance(leaf, TensorLike) and not isinstance(leaf, Tensor)


def _as_tensor_if_possible(leaf: Any, like: Any, keeps_variables: bool) -> Any:
    if keeps_variables and _is_variable(leaf):
        return leaf
    try:
        return values.to_tensor(leaf, like)
    except ValueError:
        return leaf


class LoopState(State):
    """Which places a loop carries is learned by tracing it, until a trace shows nothing new."""

    def __init__(self, block: Block, invariants: Any, relaxes_shapes: bool) -> None:
        super().__init__(block, "a loop")
        self._invariants, self._relaxes_shapes = invariants, relaxes_shapes
        self._slots: dict[Place, _Slot] = {}
        self._fixed: dict[Place, Any] = {}  # What the other places hold when a round starts.
        self._left_alone: set[Place] = set()
        self._temporaries: set[str] = set()
        self._left_behind: dict[Place, Any] = {}
        for place, value in self.before.items():
            if place.name == RESULT or isinstance(place, places.Contents):
                self._fixed[place] = value
            elif place in self.variables and place.name not in block.kept:
                self._fixed[place] = self.give_up(place, ValueError("no later use of it was seen"))
            elif places.is_unset(value) or value is None:
                self._fixed[place] = value
            elif self.is_usable(value):
                self._carry(place, value)
            else:
                self._fixed[place] = value  # A round may replace this tensor of another trace.

    def _carry(
        self, place: Place, value: Any, like: Any = None, keeps_variables: bool = True
    ) -> None:
        """A `tf.Variable` stays one, unless a round turns out to put something else in its place."""
        try:
            with self.outside():
                start = nest.map_leaves(
                    lambda x: _as_tensor_if_possible(x, like, keeps_variables), value
                )
        except (TypeError, RecursionError):  # It is no proper nest.
            start = value
        shapes = _shapes(start)
        for subject, stated in self._invariants:
            if subject is value:
                shapes = self._stated_shapes(place, start, stated)
        self._slots[place] = _Slot(start, shapes)

    def _stated_shapes(self, place: Place, start: Any, stated: Any) -> list[TensorShape]:
        shapes = []
        for leaf, shape in zip(nest.flatten(start), nest.flatten_up_to(start, stated), strict=True):
            if not isinstance(leaf, Tensor):
                shapes += _shapes(leaf)
                continue
            shapes.append(TensorShape(getattr(shape, "shape", shape)))
            if not shapes[-1].is_compatible_with(leaf.shape):
                error = ValueError(f"its shape {leaf.shape} does not fit the stated {shapes[-1]}")
                raise self.explain(place, error)
        return shapes

    def start(self) -> tuple[list[Tensor], list[TensorShape]]:
        """The tensors that the loop starts with, and their shape invariants."""
        slots = self._slots.values()
        tensors = [tensor for slot in slots for tensor in _tensors(slot.start)]
        return tensors, [shape for slot in slots for shape in slot.shapes]

    def blanks(self) -> dict[Place, Any]:
        """The places that only a round gives a value, with what they held before the loop."""
        return {place: self.before[place] for place, slot in self._slots.items() if slot.is_blank}

    def trace_round(self, tensors: list[Tensor], code: Callable[[], None]) -> list[Tensor]:
        """Runs `code` on that state, and returns the next state. It may raise `Retrace`."""
        remaining = iter(tensors)
        given = {place: _with_tensors(slot.start, remaining) for place, slot in self._slots.items()}
        for place, slot in self._slots.items():
            slot.given = copy_nest(given[place])  # The round may change a list in place.
        self.put(self._fixed | given)
        with self.trace.journal() as journal:
            code()
        is_complete = True
        for place, slot in list(self._slots.items()):
            is_complete &= self._end_round(place, slot, place in journal.earlier)
        for place, value in list(self._fixed.items()):
            is_complete &= self._check_fixed(place, value, place.get())
        for place, value in journal.changes().items():
            if place not in self.before and place not in self._left_alone:
                is_complete &= self._check_unnamed(place, journal.earlier[place], value)
        if not is_complete:
            raise Retrace
        return [tensor for slot in self._slots.values() for tensor in _tensors(slot.result)]

    def _end_round(self, place: Place, slot: _Slot, was_written: bool) -> bool:
        """Takes the value for the next round. Returns False if the slot had to change."""
        if place not in self.named and not was_written:
            self._temporaries.add(place.name)  # Each trace writes to another, new object.
        value = place.get()
        remaining = set(map(id, leaves(value)))
        if any(_is_variable(x) and id(x) not in remaining for x in leaves(slot.given)):
            self._carry(place, self.before[place], keeps_variables=False)
            return False
        try:
            slot.result = self._next_value(slot, value)
            return self._check_shapes(slot)
        except (TypeError, ValueError) as error:
            del self._slots[place]
            is_read = any(tensor.consumers() for tensor in _tensors(slot.given))
            if self.is_optional(place, value) and not is_read:
                self._left_alone.add(place)
                place.put(self.before.pop(place))
            else:
                self._fixed[place] = (
                    value if isinstance(value, Lost) else self.give_up(place, error)
                )
            return False

    def _next_value(self, slot: _Slot, value: Any) -> Any:
        if places.is_unset(value):
            raise places.UnsetVariableError(f"it has no value {_AFTER}")
        if value is slot.given:
            return value
        nest.assert_same_structure(slot.given, value)
        result = []
        for old, new in zip(nest.flatten(slot.given), nest.flatten(value), strict=True):
            if _tensors(old):
                result.append(values.to_tensor(new, like=old))
                values.check_alike(old, result[-1], _BEFORE, _AFTER)
            elif places.same(old, new):
                result.append(old)
            else:
                raise ValueError(f"{values.describe(old)} cannot be a tensor")
        return nest.pack(value, result)

    def _check_shapes(self, slot: _Slot) -> bool:
        pairs = list(zip(slot.shapes, [x.shape for x in _tensors(slot.result)], strict=True))
        if self._relaxes_shapes or slot.is_blank:
            old, slot.shapes = slot.shapes, [common_shape(a, b) for a, b in pairs]
            return all(a._dims == b._dims for a, b in zip(old, slot.shapes, strict=True))
        for a, b in pairs:
            if not a.is_compatible_with(b):
                raise ValueError(
                    f"it has shape {a} {_BEFORE}, but {b} {_AFTER}. Allow that with the "
                    "`shape_invariants` of tf.autograph.experimental.set_loop_options"
                )
        return True

    def _check_fixed(self, place: Place, old: Any, new: Any) -> bool:
        """Returns False if a place that is not carried turns out to need it."""
        if places.same(old, new):
            return True
        if place.name == RESULT:
            raise errors.OperatorNotAllowedInGraphError(
                f"{self.block.line}: a loop on a tensor cannot `return`. Assign the result, and "
                "use `break`."
            )
        if isinstance(place, places.Contents):
            self.put({place: old})  # This raises the error.
        if isinstance(old, Lost) and old is not self.before[place]:
            return True  # The loop has given it up.
        if isinstance(new, Lost):
            self._left_behind[place] = new
            return True
        is_read_later = place not in self.variables or place.name in self.block.needed
        if places.is_unset(old) and not is_read_later:
            reason = places.UnsetVariableError("no later use of it was seen")
            self._left_behind[place] = self.give_up(place, reason)
            return True
        is_eager = isinstance(new, TensorLike) and not is_symbolic(new)
        if isinstance(place, places.Attribute) and is_eager:  # The first round creates a variable.
            del self._fixed[place], self.before[place]
            self._left_alone.add(place)
            return False
        try:
            self._carry_from_blank(place, new)
        except (TypeError, ValueError) as error:
            self._fixed[place] = self.give_up(place, error)
        return False

    def _carry_from_blank(self, place: Place, new: Any) -> None:
        if new is None or new is MISSING:
            raise places.UnsetVariableError(f"it has no value {_AFTER}")
        if isinstance(place, places.ListItem) and self.before[place] is MISSING:
            raise ValueError("a round makes the list longer. Use a tf.TensorArray")
        result = nest.map_leaves(lambda x: x if x is None else values.to_tensor(x), new)
        with self.outside():
            start = nest.map_leaves(values.blank, result, expand=True)
        self._slots[place] = _Slot(start, [x.shape for x in _tensors(result)], is_blank=True)
        del self._fixed[place]

    def _check_unnamed(self, place: Place, old: Any, new: Any) -> bool:
        """Returns False if a write through an alias or a call turns out to be state."""
        if place.name in self._temporaries or not self.is_state(place, old, new):
            return True
        is_empty = places.is_unset(old) or old is None
        if is_empty and self.is_optional(place, new):
            return True
        self.before[place] = old
        if is_empty or isinstance(place, places.Contents):
            self._fixed[place] = old
            self._check_fixed(place, old, new)
        else:
            self._carry(place, old, like=new)
        return False

    def finish(self, tensors: list[Tensor]) -> None:
        """Leaves the results of the loop in their places."""
        remaining = iter(tensors)
        final = self._fixed | self._left_behind
        for place, slot in self._slots.items():
            final[place] = _with_tensors(slot.result, remaining)
            pairs = zip(_tensors(slot.given), _tensors(slot.result), strict=True)
            # A Python value stays one if no round changes it.
            if not slot.is_blank and all(given is result for given, result in pairs):
                final[place] = self.before[place]
        self.put(final)
