"""Traces both sides of a branch on a tensor, and joins the states that they leave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import places, tracing, values
from tensorflow.python.autograph.places import MISSING, Lost, Place
from tensorflow.python.autograph.state import RESULT, Block, State, copy_nest
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework import nest
from tensorflow.python.framework.graph import building
from tensorflow.python.ops import control_flow_ops


class _Side:
    """One side after it was traced: its graph, and the values that it changed."""

    def __init__(self, name: str, state: State, code: Callable[[], Any]) -> None:
        self.graph = FuncGraph(name)
        with building(self.graph), state.trace.journal() as journal:
            journal.earlier |= state.before
            code()
            changes = journal.changes()
        # What is no state is a side effect of tracing, and stays as it is.
        self.side_effects: dict[Place, Any] = {}
        self.changes: dict[Place, Any] = {}
        for place, value in changes.items():
            earlier = journal.earlier[place]
            if place in state.before or state.is_state(place, earlier, value):
                state.before.setdefault(place, earlier)
                self.changes[place] = value
            else:
                self.side_effects[place] = earlier
        # A list that this side changed is about to be restored, also within other values.
        self._copies = {place: copy_nest(place.get()) for place in state.before}
        state.put(state.before)

    def value(self, place: Place, state: State) -> Any:
        return self._copies.get(place, state.before[place])


def _trace_sides(state: State, then: Any, otherwise: Any) -> tuple[_Side, _Side]:
    while True:
        first, second = _Side("if_true", state, then), _Side("if_false", state, otherwise)
        late = {p: x for p, x in first.side_effects.items() if p in second.changes}
        if not late:
            return first, second
        # Only the second side showed that these are state, so it saw what the first had done.
        state.before |= late
        state.put(state.before)


def _pair(sides: tuple[_Side, _Side], a: Any, b: Any) -> tuple[Any, list[Any], list[Any]]:
    """Returns a nest with `MISSING` for each leaf in which the sides differ, and their tensors."""
    a, b = values.without_operations(a), values.without_operations(b)
    nest.assert_same_structure(a, b)
    common, first, second = [], [], []
    for x, y in zip(nest.flatten(a), nest.flatten(b), strict=True):
        if places.same(x, y):
            common.append(x)
            continue
        with building(sides[0].graph):
            first.append(values.to_tensor(x, like=y))
        with building(sides[1].graph):
            second.append(values.to_tensor(y, like=x))
        values.check_alike(first[-1], second[-1], "on one side", "on the other")
        common.append(MISSING)
    return nest.pack(a, common), first, second


def _both_values(place: Place, state: State, sides: tuple[_Side, _Side]) -> list[Any]:
    both = [side.value(place, state) for side in sides]
    for i, side in enumerate(sides):
        if both[i] is MISSING and place.name == RESULT:  # This side has not returned yet.
            with building(side.graph):
                both[i] = nest.map_leaves(values.blank, both[1 - i], expand=True)
        elif places.is_unset(both[i]):
            raise places.UnsetVariableError(
                "it has a value on one side only. Give it one before the branch, or on both sides"
            )
        elif not state.is_usable(both[i]) and place not in side.changes:
            raise ValueError("it holds a tensor of another trace. Assign it before the branch")
    return both


def trace_branch(test: Any, then: Any, otherwise: Any, block: Block) -> None:
    """Adds an If for the two functions, and leaves its results in the places that they change."""
    test = values.condition(test, block.line)
    state = State(block, "a branch")
    with state.undone_on_error():
        sides = _trace_sides(state, then, otherwise)
        settled: dict[Place, Any] = {}
        paired: dict[Place, tuple[Any, list[Any], list[Any]]] = {}
        for place in sides[0].changes | sides[1].changes:
            a, b = (side.changes.get(place, state.before[place]) for side in sides)
            written = [side.changes[place] for side in sides if place in side.changes]
            if places.same(a, b):
                settled[place] = a
            elif any(isinstance(value, Lost) for value in written):  # Its own reason is the best.
                settled[place] = next(value for value in written if isinstance(value, Lost))
            else:
                try:
                    paired[place] = _pair(sides, *_both_values(place, state, sides))
                except (TypeError, ValueError) as error:
                    is_optional = state.is_optional(place, written[-1])
                    settled[place] = written[-1] if is_optional else state.give_up(place, error)
        for i, side in enumerate(sides, start=1):
            with building(side.graph):
                side.graph.set_outputs([pair[i] for pair in paired.values()])
        graphs = [side.graph for side in sides]
        results = control_flow_ops.select("If", test, graphs, "cond")
        for (place, (form, *_)), tensors in zip(paired.items(), results, strict=True):
            settled[place] = tracing.made_nest(_filled(form, tensors))
        state.put(settled)


def _filled(form: Any, tensors: list[Any]) -> Any:
    remaining = iter(tensors)
    return nest.map_leaves(lambda leaf: next(remaining) if leaf is MISSING else leaf, form)
