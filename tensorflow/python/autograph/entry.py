"""Where tracing enters a user's function, and so where AutoGraph starts and ends."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import runtime, tracing
from tensorflow.python.autograph.reads import Reads


def traced(function: Any, converts: bool, reads: Reads | None = None) -> Callable[..., Any]:
    """Returns a function that runs `function` as a trace of its own, rewritten if `converts`."""

    def run(*args: Any, **kwargs: Any) -> Any:
        with tracing.entered(tracing.Trace(converts, reads)) as trace:
            if not converts and reads is not None:
                reads.note_code(function)
                reads.note_code(type(function).__call__)
            result = (runtime.convert(function) if converts else function)(*args, **kwargs)
        if trace.escaped is not None:
            raise trace.escaped
        return result

    return run


def as_callback(function: Any) -> Any:
    """For the function of `Dataset.map` and its kin: AutoGraph applies unless it is turned off."""

    def run(*args: Any) -> Any:
        if not _native.is_tracing():
            return function(*args)
        outer = tracing.current()
        return traced(function, outer.converts, outer.reads)(*args)

    return run


def do_not_convert(func: Any = None) -> Any:
    """Decorates a function whose control flow `tf.function` must leave as it is."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def unconverted(*args: Any, **kwargs: Any) -> Any:
        return traced(func, converts=False, reads=tracing.current().reads)(*args, **kwargs)

    return unconverted
