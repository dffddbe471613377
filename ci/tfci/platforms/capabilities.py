"""Compute capabilities: which GPUs the CUDA code is compiled for."""

from __future__ import annotations

import re

from tfci.base.errors import UsageError

_NAME = re.compile(r"(sm|compute)_([1-9][0-9]{1,2}[af]?)")


def architectures(capabilities: str) -> tuple[str, ...]:
    """Return the code that they ask for: sm_XY is SASS, and compute_XY is SASS and PTX."""
    found = set()
    for word in capabilities.replace(",", " ").split():
        if not (match := _NAME.fullmatch(word)):
            raise UsageError(
                f"{word[:40]!r} is not a compute capability.",
                hint="Write sm_80 for machine code, or compute_80 for PTX as well.",
            )
        found |= {f"sm_{match[2]}", word}
    return tuple(sorted(found))
