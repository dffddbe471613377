"""Runs py-rattler's coroutines."""

from __future__ import annotations

import asyncio
import sys
import time
import traceback
from collections.abc import Coroutine
from typing import Any, TypeVar

_T = TypeVar("_T")
_PATIENCE_SECONDS = 5


def _is_delivering() -> bool:
    return any(
        frame.f_code.co_name == "call_soon_threadsafe"
        for top in sys._current_frames().values()
        for frame, _ in traceback.walk_stack(top)
    )


def run(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """Like `asyncio.run`, but waits until the thread that delivered the result has left Python.

    rattler's native thread drops the GIL to wake the loop. If Python is exiting by the time that
    it wants the GIL back, the process aborts.
    """
    try:
        return asyncio.run(coroutine)
    finally:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while _is_delivering() and time.monotonic() < deadline:
            time.sleep(0.001)
