"""Lets one thread stop the work of another, which no signal can reach."""

from __future__ import annotations

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator


class Scope:
    """The work of one thread. Whatever in it waits for a process says how to end that process."""

    def __init__(self) -> None:
        self.reason: BaseException | None = None
        self.stops: list[Callable[[], None]] = []
        self.lock = threading.Lock()

    def enter(self) -> None:
        """Make this the scope of the calling thread."""
        _current.set(self)

    def cancel(self, reason: BaseException) -> None:
        """End what the work waits for, and have it raise `reason`."""
        with self.lock:
            if self.reason is None:
                self.reason = reason
                for stop in self.stops:
                    stop()


_current: contextvars.ContextVar[Scope | None] = contextvars.ContextVar("scope", default=None)


def check() -> None:
    """Raise the reason if this thread's work was cancelled."""
    scope = _current.get()
    if scope and scope.reason:
        raise scope.reason


@contextlib.contextmanager
def stopped_by(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop`, which must not block, if the work is cancelled before the block ends."""
    scope = _current.get() or Scope()
    with scope.lock:
        scope.stops.append(stop)
        if scope.reason:
            stop()
    try:
        yield
    finally:
        with scope.lock:
            scope.stops.remove(stop)
    check()
