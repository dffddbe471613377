"""Reads the stacks that Python's faulthandler writes when a test is stopped."""

from __future__ import annotations

import re

_STACK = re.compile(r"(?:Current thread|Thread) 0x.*\n(?:  .*\n)+")
_OF_FRAMEWORK = re.compile(r'File ".*/(_pytest|pluggy|xdist|execnet|unittest)/|File "<')
_MOST_LINES = 24


def shorten_stacks(text: str) -> str:
    """Return each thread's stack without the test framework's frames, the innermost call first."""
    stacks = []
    for stack in _STACK.findall(text):
        title, *frames = stack.splitlines()
        own = [frame for frame in frames if not _OF_FRAMEWORK.search(frame)]
        if own:
            stacks.append([title, *own[: _MOST_LINES // 2]])
    # Python prints the main thread last, and that is where the case runs.
    lines = [line for stack in reversed(stacks) for line in stack]
    return "\n".join(lines[:_MOST_LINES])
