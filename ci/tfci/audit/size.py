"""The size of a wheel's file, and what changed since a baseline. Standard library only."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfci.audit.listing import list_members
from tfci.audit.release.check_modules import check_vanished
from tfci.audit.rules import finding
from tfci.base.errors import UsageError
from tfci.base.findings import Finding
from tfci.base.sizes import format_size, parse_growth
from tfci.base.text import one_line

_SHOWN = 5
# The parts of a path that change from build to build: a version, a graft's hash, a Python tag.
_VARYING = re.compile(
    r"^[^/]+(?=\.(?:dist-info|data)/)|-[0-9a-f]{8}(?=[-.][^/]*$)|\.cpython-[^./]+(?=\.so$)"
)


@dataclass(frozen=True, kw_only=True)
class Change:
    """A member's compressed size in two wheels; None where a wheel lacks it."""

    path: str
    before: int | None
    after: int | None

    @property
    def growth(self) -> int:
        return (self.after or 0) - (self.before or 0)

    def __str__(self) -> str:
        state = ", new" if self.before is None else ", removed" if self.after is None else ""
        return f"{self.path} ({signed(self.growth)}{state})"


def signed(size: int) -> str:
    return ("+" if size >= 0 else "") + format_size(size)


def changes(path: Path, baseline: Path) -> list[Change]:
    """Return the members whose compressed size differs, the largest growth first."""
    before, old_names = _sizes(baseline)
    after, new_names = _sizes(path)
    found = [
        Change(path=one_line(name), before=before.get(key), after=after.get(key))
        for key, name in (old_names | new_names).items()
        if before.get(key) != after.get(key)
    ]
    return sorted(found, key=lambda change: (-change.growth, change.path))


def check_size(
    path: Path, *, limit: int | None, baseline: Path | None = None, growth_limit: str = ""
) -> list[Finding]:
    """With a baseline and no growth limit, growth is explained in a warning."""
    allowed = parse_growth(growth_limit) if growth_limit else None
    if allowed and not baseline:
        raise UsageError(
            f"The growth limit {growth_limit} has no baseline to compare with.",
            hint="Name an earlier wheel as the baseline, or drop the limit.",
        )
    members = list_members(path)
    size = path.stat().st_size
    findings = []
    if limit is not None and size > limit:
        largest = sorted(members, key=lambda member: -member.compress_size)[:_SHOWN]
        listed = _join(f"{m.filename} ({format_size(m.compress_size)})" for m in largest)
        findings.append(
            finding(
                "size",
                path.name,
                f"It is {format_size(size)}, {size - limit:,} bytes over the limit of "
                f"{format_size(limit)}. The largest members, compressed: {listed}.",
                "Strip or drop the largest members, or raise the limit.",
            )
        )
    if baseline:
        findings += check_vanished(path, baseline)
        grown = [change for change in changes(path, baseline) if change.growth > 0]
        old_size = baseline.stat().st_size
        most = allowed.bytes_over(old_size) if allowed else 0
        if size - old_size > most:
            past = f", past the limit of {growth_limit}" if allowed else ""
            causes = f" Most of it, compressed: {_join(grown[:_SHOWN])}." if grown else ""
            findings.append(
                finding(
                    "size-growth",
                    path.name,
                    f"It is {format_size(size - old_size)} ({size / old_size - 1:.1%}) larger "
                    f"than {baseline.name}{past}.{causes}",
                    "Shrink those members, or take this wheel as the new baseline.",
                    severity="error" if allowed else "warning",
                )
            )
    return findings


def _sizes(path: Path) -> tuple[Counter[str], dict[str, str]]:
    sizes: Counter[str] = Counter()
    names = {}
    for member in list_members(path):
        if not member.filename.endswith("/"):
            key = _VARYING.sub("", member.filename)
            sizes[key] += member.compress_size
            names[key] = member.filename
    return sizes, names


def _join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
