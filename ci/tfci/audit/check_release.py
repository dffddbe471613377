"""Rules across the wheels of one release. A resolver reads one wheel's metadata for them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from tfci.audit.archive import Archive
from tfci.audit.check_metadata import requirements
from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel, read_wheel
from tfci.base.findings import Finding


def check_release(paths: Iterable[Path]) -> list[Finding]:
    """Each finding's path is the file name of the wheel that differs from the first."""
    releases: dict[tuple[str, Version], list[Wheel]] = defaultdict(list)
    for path in paths:
        with Archive(path) as archive:
            wheel = read_wheel(archive)
        releases[wheel.name, wheel.version].append(wheel)
    return [
        item
        for first, *others in releases.values()
        for other in others
        for item in _compare(first, other)
    ]


def _compare(first: Wheel, other: Wheel) -> Iterator[Finding]:
    ours, theirs = _requires_dist(other), _requires_dist(first)
    sides = [
        f"only {wheel.file} has {some(sorted(only))}"
        for wheel, only in ((other, ours - theirs), (first, theirs - ours))
        if only
    ]
    if sides:
        yield finding(
            "release-metadata",
            other.file,
            f"Requires-Dist differs from that of {first.file}: {'; '.join(sides)}.",
            "Give every wheel the same list, with markers such as `; sys_platform == 'linux'`.",
        )
    if _requires_python(other) != _requires_python(first):
        yield finding(
            "release-metadata",
            other.file,
            f"Requires-Python is {_requires_python(other) or 'not set'}, but "
            f"{_requires_python(first) or 'not set'} in {first.file}.",
            "Give every wheel the release's whole range; its tags say what each one fits.",
        )


def _requires_dist(wheel: Wheel) -> set[str]:
    spelled = set()
    for requirement in requirements(wheel):
        requirement.name = canonicalize_name(requirement.name)
        requirement.url = requirement.url and "URL"  # It may hold a password.
        spelled.add(str(requirement))
    return spelled


def _requires_python(wheel: Wheel) -> SpecifierSet | str:
    text = wheel.metadata.get("requires_python", "")
    try:
        return SpecifierSet(text)
    except ValueError:
        return text
