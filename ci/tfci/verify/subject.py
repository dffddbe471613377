"""What verification needs to know about a wheel: its Python, its modules and its promises."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from packaging import tags
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tfci.audit.archive import Archive
from tfci.audit.check_metadata import requirements
from tfci.audit.modules import module_name
from tfci.audit.platforms import GLIBC, Platform, parse_platform
from tfci.audit.wheel import SITE_PACKAGES, Wheel, installed_path, read_wheel
from tfci.base.errors import UsageError
from tfci.toolchain.lock import Lock

_PYTHON_GROUP = re.compile(r"py3([0-9]+)")
_NOT_FOR_USERS = frozenset({"test", "tests", "testing", "doc", "docs", "examples", "benchmarks"})
# A package picks among such modules by the CPU that it finds, so none is expected to run anywhere.
_FOR_ONE_CPU = re.compile(r"avx|fma|haswell|skylake|x86_64_v[34]", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Subject:
    path: Path
    wheel: Wheel
    top_level: list[str]
    extensions: list[str]
    """The dotted names of the files that look like extension modules."""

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

    def requirements(self, python: str) -> list[Requirement]:
        """Return those that apply to Python 3.X.Y on this machine, with no extra."""
        environment = {
            "extra": "",
            "python_version": python.rpartition(".")[0],
            "python_full_version": python,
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

    def python(self, lock: Lock, wanted: str) -> str:
        """Return the oldest locked Python 3.X.Y that the wheel accepts, or ""."""
        minors = sorted(int(m[1]) for m in map(_PYTHON_GROUP.fullmatch, lock.groups) if m)
        locked = {f"3.{minor}": lock.version_of(f"py3{minor}", "python") for minor in minors}
        fitting = {short: full for short, full in locked.items() if self._accepts(full)}
        if not wanted:
            return next(iter(fitting.values()), "")
        if wanted not in fitting:
            cause = f"{self.path.name} is not for" if wanted in locked else "The toolchain has no"
            raise UsageError(
                f"{cause} Python {wanted}.",
                hint=f"The locked Pythons that the wheel accepts: {', '.join(fitting) or 'none'}.",
            )
        return fitting[wanted]

    def _accepts(self, python: str) -> bool:
        version = (3, int(python.split(".")[1]))
        name, platforms = f"cp3{version[1]}", self.wheel.platforms
        supported = {
            *tags.cpython_tags(version, abis=[name], platforms=platforms),
            *tags.compatible_tags(version, interpreter=name, platforms=platforms),
        }
        try:
            allowed = SpecifierSet(self.wheel.metadata.get("requires_python", ""))
        except ValueError:
            allowed = SpecifierSet()  # The installer will refuse the wheel, and say why.
        return not supported.isdisjoint(self.wheel.tags) and python in allowed


def read_subject(path: Path) -> Subject:
    with Archive(path) as archive:
        wheel = read_wheel(archive)
    places = (installed_path(entry.filename) for entry in archive.entries)
    files = sorted(
        p.removeprefix(f"{SITE_PACKAGES}/") for p in places if p.startswith(SITE_PACKAGES)
    )
    modules, extensions = set(), []
    for file in files:
        *folders, last = file.split("/")
        native = module_name(file)
        parts = (*folders, last.partition(".")[0] if native else last.removesuffix(".py"))
        if (native or last.endswith(".py")) and all(part.isidentifier() for part in parts):
            parts = parts[:-1] if parts[-1] == "__init__" else parts
            # A plain `.so` is as often a library or a plugin as a module.
            if not native or native.suffix or not native.name.startswith("lib"):
                modules.add(parts)
            if native and parts in modules and not _FOR_ONE_CPU.search(file):
                extensions.append(".".join(parts))
    # In a namespace package, the outermost real packages are the top level.
    outer = sorted(m for m in modules if m and not any(m[:n] in modules for n in range(1, len(m))))
    public = [m for m in outer if not m[-1].startswith("_") and m[0] not in _NOT_FOR_USERS]
    return Subject(
        path=path,
        wheel=wheel,
        top_level=[".".join(parts) for parts in public or outer],
        extensions=list(dict.fromkeys(extensions)),
    )
