"""What AutoGraph knows about the function that this thread is tracing."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tensorflow.python.autograph import places
from tensorflow.python.autograph.places import Place
from tensorflow.python.autograph.reads import Reads

now = itertools.count(1).__next__  # Only the order of these times matters.


class Journal:
    """The places that were written while a branch or loop was traced, with their earlier values."""

    def __init__(self) -> None:
        self.start = now()
        self.earlier: dict[Place, Any] = {}

    def changes(self) -> dict[Place, Any]:
        """The places that hold another value now, with that value."""
        current = {place: place.get() for place in self.earlier}
        return {p: x for p, x in current.items() if not places.same(x, self.earlier[p])}


class Trace:
    """One run of a Python function that builds a graph.

    What the run made or reset is its own state, which each run of the graph must see afresh. All
    else outlives the run, and changing it is a side effect that happens only while tracing.
    """

    def __init__(self, converts: bool, reads: Reads | None = None) -> None:
        self.converts = converts
        self.reads = reads
        self.journals: list[Journal] = []
        self.escaped: Exception | None = None  # To raise if the run ends although a branch raised.
        self._made: dict[int, tuple[int, object]] = {}  # Holding an object keeps its id unique.
        self._reset: dict[Place, int] = {}

    def note_made(self, owner: object) -> None:
        self._made.setdefault(id(owner), (now(), owner))

    def note_reset(self, place: Place) -> None:
        self._reset.setdefault(place, now())

    def made_at(self, owner: object) -> int | None:
        return self._made[id(owner)][0] if id(owner) in self._made else None

    def owns(self, place: Place, since: int) -> bool:
        """Whether the place was this run's own state by that time."""
        times = self.made_at(place.owner), self._reset.get(place)
        return any(time is not None and time < since for time in times)

    def note_write(self, place: Place, earlier: Any) -> None:
        made = self.made_at(place.owner) or 0
        for journal in self.journals:
            if made < journal.start:  # What a block made itself has no earlier value.
                journal.earlier.setdefault(place, earlier)

    @contextlib.contextmanager
    def journal(self) -> Iterator[Journal]:
        self.journals.append(Journal())
        try:
            yield self.journals[-1]
        finally:
            self.journals.pop()


class _Current(threading.local):
    trace: Trace | None = None


_current = _Current()


def current() -> Trace:
    """Rewritten code may be called later, outside any trace. What it notes then is dropped."""
    return _current.trace or Trace(converts=True)


@contextlib.contextmanager
def entered(trace: Trace) -> Iterator[Trace]:
    outer, _current.trace = _current.trace, trace
    try:
        yield trace
    finally:
        _current.trace = outer


def made(value: Any) -> Any:
    """Notes that this run has just made `value`, and returns it."""
    current().note_made(value)
    return value


def made_nest(value: Any) -> Any:
    """The same for all the lists and dicts in a nest."""
    if isinstance(value, (list, dict)):
        made(value)
    if isinstance(value, (list, tuple, dict)):
        for part in value.values() if isinstance(value, dict) else value:
            made_nest(part)
    return value


def watching(containers: list[Any], name: str, action: Callable[[], Any]) -> Any:
    """Runs `action`, which is not rewritten, and notes what it changes in the containers."""
    trace = current()
    if not trace.journals:
        return action()
    before = [places.parts_of(container, name) for container in containers]
    try:
        return action()
    finally:
        for container, earlier in zip(containers, before, strict=True):
            later = places.parts_of(container, name)
            for place in earlier | later:
                old = earlier.get(place, places.MISSING)
                if not places.same(old, later.get(place, places.MISSING)):
                    trace.note_write(place, old)
