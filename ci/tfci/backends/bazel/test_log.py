"""Finds in the log of a test that did not end which case was running, and where it stood."""

from __future__ import annotations

import re
from pathlib import Path

_MOST_READ = 1 << 20
# GoogleTest prints the first before each case, and one of the others after it.
_GTEST_EVENT = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/.]+)")


def end_of(log: Path | None) -> str:
    if log is None or not log.is_file():
        return ""
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - _MOST_READ))
        return stream.read().decode(errors="replace")


def unfinished_gtest_case(text: str) -> str:
    events = _GTEST_EVENT.findall(text)
    return str(events[-1][1]) if events and events[-1][0] == "RUN" else ""
