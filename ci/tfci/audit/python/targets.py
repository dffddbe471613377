"""The Pythons and systems on which an installer would install a wheel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag

from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding

Python = tuple[int, int]

OLDEST: Python = (3, 6)
"""The imports of a wheel for an older Python are judged as on this one."""
NEWEST: Python = (3, 15)
SUPPORTED: Python = (3, 10)
"""A wheel that names no oldest Python gets only warnings about those before this one."""

_EVERY: list[Python] = [(2, 7), *((3, minor) for minor in range(40))]
_INTERPRETER = re.compile(r"([a-z]+)([23])(\d{0,2})")
_SYSTEMS = {"linux": "linux", "macosx": "darwin", "win": "win32"}
_SYSTEM_NAMES = {"linux": "Linux", "darwin": "macOS", "win32": "Windows", "": "other systems"}


class Target(NamedTuple):
    python: Python
    system: str
    """As in `sys.platform`, or "" for a system that is not known here."""


@dataclass(frozen=True, kw_only=True)
class Targets:
    every: frozenset[Target]
    promised: frozenset[Target]
    """Those on which a failure is an error. A pure wheel may never be meant for Windows."""
    named: frozenset[Python]
    """The oldest Python, and those that a classifier names."""
    oldest: Python
    """It is 3.7 for a wheel that names none, unless the wheel is tagged for Python 2 too."""
    names_oldest: bool
    """Whether Requires-Python or a tag sets the oldest Python 3."""

    def where(self, some: frozenset[Target]) -> str:
        """Return a phrase such as " on Python 3.9 to 3.10", which is empty for all of them."""
        pythons, systems = sorted({t.python for t in some}), {t.system for t in some}
        phrase = ""
        if len(pythons) < len({target.python for target in self.every}):
            phrase = f" on Python {spell(pythons[0])}"
            if len(pythons) > 1:
                phrase += " and later" if pythons[-1] == NEWEST else f" to {spell(pythons[-1])}"
        if len(systems) < len({target.system for target in self.every}):
            phrase += f" on {' and '.join(_SYSTEM_NAMES[system] for system in sorted(systems))}"
        return phrase


def spell(python: Python) -> str:
    return f"{python[0]}.{python[1]}"


def targets_of(wheel: Wheel) -> Targets | None:
    """Return None for a wheel that no Python 3 would install."""
    allowed = [python for python in _tagged(wheel) if _admits(_required(wheel), python)]
    threes = [python for python in allowed if python[0] == 3]
    if not threes:
        return None
    names_oldest = threes[0] > (3, 0)
    floor = OLDEST if names_oldest else (3, 7)
    pythons = {min(max(python, floor), NEWEST) for python in threes}
    is_pure = "any" in wheel.platforms
    systems = set(_SYSTEMS.values()) if is_pure else set(map(_system, wheel.platforms))
    every = frozenset(Target(python, system) for python in pythons for system in systems)
    promised = frozenset(
        target
        for target in every
        if (names_oldest or target.python >= SUPPORTED)
        and (target.system == "linux" or not is_pure)
    )
    classified = re.findall(r"Python :: 3\.(\d\d?)\b", str(wheel.metadata.get("classifiers")))
    return Targets(
        every=every,
        promised=promised,
        named=frozenset({min(pythons), *((3, int(minor)) for minor in classified)}),
        oldest=allowed[0] if allowed[0] != (3, 0) else floor,
        names_oldest=names_oldest,
    )


def check_requires_python(wheel: Wheel) -> Iterator[Finding]:
    required, tagged = _required(wheel), _tagged(wheel)
    if tagged and not any(_admits(required, python) for python in tagged):
        tags = ", ".join(sorted({f"{tag.interpreter}-{tag.abi}" for tag in wheel.tags}))
        yield finding(
            "requires-python",
            wheel.info_path("METADATA"),
            f"Requires-Python is {required}, which excludes every Python of the tag {tags}, so no "
            "installer takes the wheel.",
            "Correct `requires-python`, or stop building for this Python.",
        )


def _required(wheel: Wheel) -> SpecifierSet:
    try:
        return SpecifierSet(wheel.metadata.get("requires_python", ""))
    except ValueError:  # The rule `metadata` reports it.
        return SpecifierSet()


def _admits(required: SpecifierSet, python: Python) -> bool:
    """Whether some release of this Python fits. The bounds themselves tell which ones to try."""
    bounds = [int(micro) for micro in re.findall(r"\d\.\d+\.(\d{1,3})", str(required))]
    micros = {0, 99, *bounds, *(bound + 1 for bound in bounds)}
    try:
        return any(required.contains(f"{spell(python)}.{micro}") for micro in micros)
    except ValueError:  # A number with thousands of digits.
        return True


def _tagged(wheel: Wheel) -> list[Python]:
    return [python for python in _EVERY if any(_fits(tag, python) for tag in wheel.tags)]


def _fits(tag: Tag, python: Python) -> bool:
    match = _INTERPRETER.fullmatch(tag.interpreter)
    if not match or int(match[2]) != python[0]:
        return False
    if not match[3]:
        return True
    if match[1] == "py" or tag.abi.startswith("abi3"):
        return python[1] >= int(match[3])
    return python[1] == int(match[3])


def _system(platform: str) -> str:
    return next((system for word, system in _SYSTEMS.items() if word in platform), "")
