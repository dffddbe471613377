"""Decides which places a branch or loop on a tensor must carry, and says why it cannot."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.autograph import places, tracing
from tensorflow.python.autograph.places import Lost, Place
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import variables

# The variable that holds what a function will return.
RESULT = "_ag_result"


class Block:
    """What the source of a statement says about the state that it changes.

    Attributes:
        holder: a function such as `lambda: [a, b]`, which names the variables that it assigns.
        outer: those of them that are `global` or `nonlocal`.
        targets: for each item or attribute that it assigns, a function that returns the place.
        kept: for a loop, the variables that a later round, or later code, may read.
        needed: those of them that later code reads.
    """

    def __init__(
        self,
        holder: Any,
        outer: Sequence[str] = (),
        targets: Sequence[Callable[[], Place | None]] = (),
        kept: Sequence[str] = (),
        needed: Sequence[str] = (),
    ) -> None:
        self.holder, self.outer, self.targets = holder, outer, targets
        self.kept, self.needed = kept, needed

    @property
    def line(self) -> str:
        code = self.holder.__code__
        return f'File "{code.co_filename}", line {code.co_firstlineno}'


class State:
    """The state of one statement on a tensor, from before it is traced until after.

    It starts with the places that the statement names. Others, which it reaches through an alias or
    a call, show in the journal of a trace, and `is_state` judges them.
    """

    def __init__(self, block: Block, statement: str) -> None:
        self.block, self._statement = block, statement
        self.trace, self._start = tracing.current(), tracing.now()
        self._graph, self._variable_count = graph.current_graph(), variables.created.count
        self.variables = places.variables_of(block.holder)
        self.before = {place: place.get() for place in self.variables}
        for place, value in list(self.before.items()):
            if isinstance(value, np.ndarray):  # `+=` would change it in place.
                self.before |= places.parts_of(value, place.name)
        for target in block.targets:
            with contextlib.suppress(Exception):  # The assignment may never be reached.
                if (found := target()) is not None and places.same(found.get(), found.get()):
                    self.before.setdefault(found, found.get())
        self.named = set(self.before)

    def is_state(self, place: Place, old: Any, new: Any) -> bool:
        """Whether a change that the statement does not name depends on the path that is taken."""
        if not self.is_usable(old):  # It was left by another trace, or made within this block.
            return False
        if any(map(is_symbolic, leaves(new))):
            return True
        if isinstance(place, places.Attribute) and self._builds_itself(old):
            return False
        return self.trace.owns(place, self._start)

    def _builds_itself(self, old: Any) -> bool:
        """Whether an attribute looks like one that an object sets once, in its first call."""
        if old is False:  # As in `self.built = True`.
            return variables.created.count != self._variable_count
        return old is None or old is places.MISSING

    def is_optional(self, place: Place, new: Any) -> bool:
        """Whether it may keep the tensor `new` if that cannot be carried, as `self.last = y` does.

        Nothing is hidden by that, since any use of the tensor outside its block is an error.
        """
        is_own_item = isinstance(place, places.Item) and self.trace.owns(place, self._start)
        return place not in self.named and not is_own_item and any(map(is_symbolic, leaves(new)))

    def is_usable(self, value: Any) -> bool:
        """Whether the graph that holds the statement can use all the tensors in `value`."""
        graphs = [self._graph]
        while isinstance(graphs[-1], FuncGraph):
            graphs.append(graphs[-1].outer_graph)
        return all(leaf.graph in graphs for leaf in leaves(value) if is_symbolic(leaf))

    def outside(self) -> contextlib.AbstractContextManager[None]:
        """Sends ops to the graph that holds the statement."""
        return graph.building(self._graph)

    def explain(self, place: Place, error: Exception) -> Exception:
        """Returns `error` with the user's line, and the name of the place."""
        what = "its result" if place.name == RESULT else f"`{place.name}`"
        reason = str(error).rstrip(".")
        message = f"{self.block.line}: {self._statement} on a tensor cannot carry {what}: {reason}."
        if isinstance(error, places.UnsetVariableError):
            return places.UnsetVariableError(message)
        return TypeError(message) if isinstance(error, TypeError) else ValueError(message)

    def give_up(self, place: Place, error: Exception) -> Lost:
        """Returns what a variable holds that cannot be carried, or raises the error at once."""
        is_local = place in self.variables and place.name not in self.block.outer
        is_shared = isinstance(place, places.Cell) and self.trace.made_at(place.owner) is not None
        # Only the variables of rewritten functions are checked when they are read.
        if (is_local or is_shared) and place.name != RESULT:
            return Lost(self.explain(place, error))
        raise self.explain(place, error) from None

    def put(self, values: dict[Place, Any]) -> None:
        for place, value in values.items():
            if place not in self.variables and place.name != RESULT:
                # A statement around this one must see the value from before this one started.
                self.trace.note_write(place, place.get())
            try:
                place.put(value)
            except (TypeError, ValueError, NotImplementedError, AttributeError) as error:
                raise self.explain(place, error) from None

    @contextlib.contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """Leaves no tensor of an unfinished graph behind, for code that catches the error."""
        try:
            yield
        except BaseException as error:
            if _is_from_rewritten_code(error):
                self.trace.escaped = ValueError(
                    f"{self.block.line}: {self._statement} on a tensor cannot carry the "
                    f"{type(error).__name__} that code around it catches, as it is raised while "
                    "tracing, whichever path runs. Catch it within, or set a flag."
                )
            for place, value in self.before.items():
                with contextlib.suppress(Exception):
                    place.put(value)
            raise


def _is_from_rewritten_code(error: BaseException) -> bool:
    """Whether the program itself raised it. An op that refuses its inputs does so on every path."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return "_ag_" in frame.f_code.co_freevars or frame.f_code.co_name.startswith("_ag_")


def is_symbolic(value: Any) -> bool:
    return isinstance(value, Tensor) and _native.is_symbolic(value._handle)


def leaves(value: Any) -> list[Any]:
    """Like `nest.flatten`, but a container that is no proper nest is a leaf."""
    try:
        return nest.flatten(value, expand_composites=True)
    except (TypeError, RecursionError):
        return [value]


def copy_nest(value: Any) -> Any:
    """Keeps what the lists and dicts in `value` hold now."""
    try:
        return nest.map_leaves(lambda leaf: leaf, value)
    except (TypeError, RecursionError):
        return value
