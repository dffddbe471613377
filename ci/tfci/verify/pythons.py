"""Which Pythons a wheel claims, and which of them the lock has."""

from __future__ import annotations

import re
from dataclasses import dataclass

from packaging import tags
from packaging.specifiers import SpecifierSet

from tfci.audit.wheel import Wheel
from tfci.base.errors import UsageError
from tfci.toolchain.lock import Lock

_GROUP = re.compile(r"py3([0-9]+)(t?)")
_EVER = range(50)  # Minor and patch numbers, well past any that exist.


@dataclass(frozen=True, order=True, kw_only=True)
class Python:
    """A locked CPython 3."""

    is_free_threaded: bool
    minor: int
    version: str
    """In full, such as 3.14.2."""

    @property
    def full_name(self) -> str:
        return f"{self.version}{'t' if self.is_free_threaded else ''}"

    def __str__(self) -> str:
        return f"3.{self.minor}{'t' if self.is_free_threaded else ''}"


def locked(lock: Lock) -> list[Python]:
    """Oldest first, and the free-threaded ones last."""
    groups = filter(None, map(_GROUP.fullmatch, lock.groups))
    return sorted(
        Python(
            is_free_threaded=bool(group[2]),
            minor=int(group[1]),
            version=lock.version_of(group[0], "python"),
        )
        for group in groups
    )


def named(lock: Lock, name: str) -> Python:
    by_name = {str(python): python for python in locked(lock)}
    if name not in by_name:
        raise UsageError(
            f"The toolchain has no Python {name}.", hint=f"It has {', '.join(by_name)}."
        )
    return by_name[name]


def candidates(wheel: Wheel, lock: Lock, wanted: str) -> list[Python]:
    """Return the locked Pythons that the wheel accepts, or only the `wanted` one."""
    fitting = [python for python in locked(lock) if accepts(wheel, python)]
    if not wanted:
        return fitting
    python = named(lock, wanted)
    if python not in fitting:
        names = ", ".join(map(str, fitting)) or "none"
        raise UsageError(
            f"{wheel.file} is not for Python {wanted}.",
            hint=f"The locked Pythons that the wheel accepts: {names}.",
        )
    return [python]


def accepts(wheel: Wheel, python: Python) -> bool:
    abi = f"cp{str(python).replace('.', '')}"
    return _tags_fit(wheel, python.minor, [abi]) and python.version in _allowed(wheel)


def oldest_claimed(wheel: Wheel) -> int | None:
    """Return the minor version of the oldest CPython 3 that an installer gives the wheel to."""
    allowed = _allowed(wheel)
    for minor in _tagged(wheel):
        if any(f"3.{minor}.{patch}" in allowed for patch in _EVER):
            return minor
    return None


def fits_no_python(wheel: Wheel) -> bool:
    """Whether Requires-Python rules out every Python that the tags name."""
    is_for_python_2 = any(tag.interpreter[2:3] == "2" for tag in wheel.tags)
    return bool(_tagged(wheel)) and oldest_claimed(wheel) is None and not is_for_python_2


def _tagged(wheel: Wheel) -> list[int]:
    return [n for n in _EVER if _tags_fit(wheel, n, [f"cp3{n}", f"cp3{n}m", f"cp3{n}t"])]


def _tags_fit(wheel: Wheel, minor: int, abis: list[str]) -> bool:
    version, platforms = (3, minor), wheel.platforms
    supported = {
        *tags.cpython_tags(version, abis=abis, platforms=platforms),
        *tags.compatible_tags(version, interpreter=f"cp3{minor}", platforms=platforms),
    }
    return not supported.isdisjoint(wheel.tags)


def _allowed(wheel: Wheel) -> SpecifierSet:
    try:
        return SpecifierSet(wheel.metadata.get("requires_python", ""))
    except ValueError:
        return SpecifierSet()  # pip ignores it too, and the audit reports it.
