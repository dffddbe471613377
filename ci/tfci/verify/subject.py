"""What verification needs to know about a wheel: its modules, its needs and its promises."""

from __future__ import annotations

import platform
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from tfci.audit.archive import Archive
from tfci.audit.check_metadata import requirements
from tfci.audit.platforms import GLIBC, Platform, parse_platform
from tfci.audit.python.entry_points import read_entry_points
from tfci.audit.wheel import SITE_PACKAGES, Wheel, installed_path, read_wheel
from tfci.base.errors import UsageError
from tfci.base.findings import Finding
from tfci.verify.pythons import Python
from tfci.verify.targets import Target, entry_target, find_modules


@dataclass(frozen=True, kw_only=True)
class Subject:
    path: Path
    wheel: Wheel
    files: frozenset[str]
    """By their paths in site-packages."""
    modules: list[Target]
    entry_points: list[Target]
    unreadable: list[Finding]
    """Why no entry point could be read, if that is so."""

    @property
    def is_pure(self) -> bool:
        return "any" in self.wheel.platforms

    @property
    def platforms(self) -> list[Platform]:
        """The tags for x86-64 with glibc, the only system that there are toolchains for."""
        parsed = (parse_platform(platform) for platform in self.wheel.platforms)
        return [
            p for p in parsed if p and p.architecture == "x86_64" and p.family in (GLIBC, "linux")
        ]

    @property
    def promise(self) -> Platform | None:
        """The tag with the oldest glibc."""
        promises = [platform for platform in self.platforms if platform.family == GLIBC]
        return min(promises, key=lambda platform: platform.version, default=None)

    @property
    def obstacle(self) -> str:
        """Why the wheel cannot run on this machine, if it cannot."""
        libc, version = platform.libc_ver()
        if (platform.system(), platform.machine(), libc) != ("Linux", "x86_64", "glibc"):
            return "this machine is not x86-64 Linux with glibc"
        if not self.is_pure and not self.platforms:
            return f"a wheel for {self.wheel.platforms[0]} cannot run on x86-64 Linux with glibc"
        if self.promise and self.promise.version > tuple(map(int, version.split(".")[:2])):
            return f"{self.promise} needs a newer glibc than this machine's {version}"
        return ""

    def file_of(self, module: str) -> str:
        return next((item.file for item in self.modules if item.name == module), "")

    def requirements(self, python: Python, extra: str = "") -> list[Requirement]:
        """Return those that apply to that Python on this machine."""
        environment = {
            "extra": extra,
            "python_version": f"3.{python.minor}",
            "python_full_version": python.version,
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
        }
        try:
            return [
                item
                for item in requirements(self.wheel)
                if not item.marker or item.marker.evaluate(environment)
            ]
        except (ValueError, KeyError) as error:
            raise UsageError(
                f"{self.path.name} has a Requires-Dist marker that makes no sense: {error}",
                hint="Correct it in the project's build settings.",
            ) from error


def read_subject(path: Path) -> Subject:
    with Archive(path) as archive:
        wheel = read_wheel(archive)
        places = {installed_path(entry.filename): entry for entry in archive.entries}
        files = {
            place.removeprefix(f"{SITE_PACKAGES}/"): entry
            for place, entry in places.items()
            if place.startswith(SITE_PACKAGES)
        }
        modules = find_modules(archive, files, wheel.name)
    points, faults = read_entry_points(wheel)
    return Subject(
        path=path,
        wheel=wheel,
        files=frozenset(files),
        modules=modules,
        entry_points=[entry_target(point, wheel.info_path("entry_points.txt")) for point in points],
        unreadable=[] if points else faults,
    )
