"""Sizes as people write them: `k`, `M` and `G` are powers of 1024."""

from __future__ import annotations

import re
from fractions import Fraction

from tfci._errors import UsageError

_UNITS = {"c": 1, "k": 1024, "K": 1024, "M": 1024**2, "G": 1024**3}
_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,6})?)([ckKMG])")


def parse_size(text: str) -> int:
    """Return the bytes in `240M`. A bare number is refused: `find -size` reads it as blocks."""
    match = _SIZE.fullmatch(text)
    if match:
        return int(Fraction(match[1]) * _UNITS[match[2]])
    start = re.match(r"\s*([0-9]{1,15})\s*([kmg]?)", text, re.IGNORECASE)
    example = f"{start[1]}{start[2].upper().replace('K', 'k') or 'M'}" if start else "240M"
    raise UsageError(
        f"{text!r} is not a size.",
        hint=f"Write a number and one unit, such as {example}: c (bytes), k, M or G.",
    )


def format_size(size: int) -> str:
    for unit, name in (("G", "GiB"), ("M", "MiB"), ("k", "KiB")):
        if abs(size) >= _UNITS[unit]:
            return f"{size / _UNITS[unit]:.1f} {name}"
    return f"{size} B"
