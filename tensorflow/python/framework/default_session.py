"""The session that `Tensor.eval` and `Operation.run` use."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, Protocol


class Runner(Protocol):
    """What they need of a `Session`."""

    def run(self, fetches: Any, feed_dict: Any = None) -> Any: ...


class _Defaults(threading.local):
    def __init__(self) -> None:
        self.sessions: list[Runner] = []


_defaults = _Defaults()


def get_default_session() -> Any:
    """Returns this thread's innermost default session."""
    return _defaults.sessions[-1] if _defaults.sessions else None


@contextlib.contextmanager
def using(session: Runner) -> Iterator[None]:
    _defaults.sessions.append(session)
    try:
        yield
    finally:
        _defaults.sessions.pop()


def run_in(session: Runner | None, fetch: Any, feed_dict: Any) -> Any:
    session = session or get_default_session()
    if session is None:
        raise ValueError("There is no default session. Pass one, or use `with session:`.")
    return session.run(fetch, feed_dict)
