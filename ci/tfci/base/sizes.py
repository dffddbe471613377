"""Sizes as people write them: `k`, `M` and `G` are powers of 1024."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

from tfci.base.errors import UsageError

_UNITS = {"c": 1, "k": 1024, "K": 1024, "M": 1024**2, "G": 1024**3}
_NUMBER = r"([0-9]{1,15}(?:\.[0-9]{1,6})?)"
_SIZE = re.compile(rf"{_NUMBER}([ckKMG])")
_NEAR_MISS = re.compile(rf"{_NUMBER}\s*([bckmg]?)(?:i?b|ytes?)?")
_PERCENTAGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?%")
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


@dataclass(frozen=True, kw_only=True)
class GrowthLimit:
    size: int = 0
    share: Fraction = Fraction(0)

    def bytes_over(self, baseline_size: int) -> int:
        return self.size + int(self.share * baseline_size)


def parse_growth(text: str) -> GrowthLimit:
    """Read a size such as `2M`, or a share of the baseline such as `5%`."""
    if match := _PERCENTAGE.fullmatch(text):
        return GrowthLimit(share=Fraction(match[1]) / 100)
    try:
        return GrowthLimit(size=parse_size(text))
    except UsageError as error:
        raise UsageError(
            f"{text!r} is not a growth limit.",
            hint="Write a size such as 500k or 2M, or a percentage such as 5%.",
        ) from error
