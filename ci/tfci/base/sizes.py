"""Sizes as people write them: `k`, `M` and `G` are powers of 1024."""

from __future__ import annotations

import re
from fractions import Fraction

from tfci.base.errors import UsageError

_UNITS = {"c": 1, "k": 1024, "K": 1024, "M": 1024**2, "G": 1024**3}
_NUMBER = r"([0-9]{1,15}(?:\.[0-9]{1,6})?)"
_SIZE = re.compile(rf"{_NUMBER}([ckKMG])")
_NEAR_MISS = re.compile(rf"{_NUMBER}\s*([bckmg]?)(?:i?b|ytes?)?")
_MEANT = {"b": "c", "c": "c", "k": "k", "m": "M", "": "M", "g": "G"}


def parse_size(text: str) -> int:
    """Return the bytes in `240M`. A bare number is refused: `find -size` reads it as blocks."""
    match = _SIZE.fullmatch(text)
    if match:
        return int(Fraction(match[1]) * _UNITS[match[2]])
    near = _NEAR_MISS.fullmatch(text.strip().lower())
    example = f"{near[1]}{_MEANT[near[2]]}" if near else "240M"
    raise UsageError(
        f"{text!r} is not a size.",
        hint=f"Write a number and one unit, such as {example}: c (bytes), k, M or G.",
    )


def format_size(size: int) -> str:
    if abs(size) < 1024:
        return f"{size} B"
    for unit, name in (("k", "KiB"), ("M", "MiB")):
        if round(abs(size) / _UNITS[unit], 1) < 1024:
            return f"{size / _UNITS[unit]:.1f} {name}"
    return f"{size / _UNITS['G']:.1f} GiB"
