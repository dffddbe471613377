"""The values that a variable went through, each with the place that is to answer for it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from tfci.settings.checks import EXPORTED
from tfci.settings.evaluate import Trace

_HAS_OPTION = re.compile(r"(^|\s)--?\w")


def history_of(name: str, trace: Trace, environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Options that a file takes from the caller, as in `ARGS="-c opt $EXTRA"`, are the caller's."""
    for command in trace.commands:
        if name not in command.assigns:
            continue
        text = own = command.assigns[name]
        taken = [
            read
            for read in sorted(command.reads)
            if not read.startswith("TFCI_") and _HAS_OPTION.search(environ.get(read, ""))
        ]
        for read in taken:
            own = own.replace(environ[read], "")
        yield command.place, own
        if own != text:
            yield f"{EXPORTED} as {' and '.join(taken)}", text
