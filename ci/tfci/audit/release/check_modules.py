"""Compares the modules of a wheel with those of its siblings, its sdist and the release before."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tfci.audit.listing import list_members
from tfci.audit.python import names
from tfci.audit.rules import finding, some
from tfci.base.findings import Finding

_BOUND_TO_A_PLATFORM = re.compile(
    r"(?:^|[._])(win(?:32|64|dows)?|nt|linux|posix|unix|mac(?:os)?x?|osx|darwin|cocoa|x11|cuda|gpu"
    r"|metal|mps|rocm|x86|arm(?:64)?|aarch64|avx\w*|neon|(?:py|cp)_?3_?\d*)(?:$|[._])"
)
_WRITTEN_BY_THE_BUILD = re.compile(r"version|config|build|_pb2|generated|distributor_init")
_FIX = "Build every file of the release from one clean checkout, with the same settings."


def wheel_modules(path: Path) -> dict[str, str]:
    return names.modules_in(member.filename for member in list_members(path))


def _absent(modules: Collection[str], present: Collection[str]) -> list[str]:
    """Return the outermost of `modules` that are not present, not even as a namespace package."""
    importable = set(present).union(*map(names.parents, present))
    return names.outermost(
        name for name in modules if name not in importable and not names.is_sample(name)
    )


def check_siblings(wheels: Sequence[Path]) -> Iterator[Finding]:
    """A module is often for one system, so only wheels of one platform must have the same."""
    modules = {path: wheel_modules(path) for path in wheels}
    owners: dict[str, list[Path]] = {}
    for path, found in modules.items():
        for name, member in found.items():
            # A plain .so may be a library that was grafted in, and no module.
            if not re.fullmatch(r"lib\w*\.so|\w*__mypyc\..*", member.rpartition("/")[2]):
                owners.setdefault(name, []).append(path)
    for path in wheels:
        absent = [
            name
            for name in _absent(owners, modules[path])
            if any(_should_have(path, other, name, modules) for other in owners[name])
        ]
        if not absent:
            continue
        lost = [
            (name, other)
            for name in absent
            for other in owners[name]
            if _platform(other) == _platform(path) and names.is_public(name)
            if modules[other][name].endswith(".py")
        ]
        first, other = lost[0] if lost else (absent[0], owners[absent[0]][0])
        listed = [first, *(n for n in absent if n != first and other in owners[n])]
        yield finding(
            "release-modules",
            path.name,
            f"It lacks {some(listed)}, which {other.name} has, so an import that works for some "
            "users fails for others.",
            _FIX,
            severity="error" if lost else "warning",
        )


def _should_have(wheel: Path, other: Path, name: str, modules: dict[Path, dict[str, str]]) -> bool:
    """Whether the wheel should have this module, going by the other wheel that has it."""
    if _BOUND_TO_A_PLATFORM.search(name) or names.is_vendored(name):
        return False
    if modules[other][name].endswith(".py") or _platform(wheel) == _platform(other):
        return True
    if "-none-" in wheel.name:  # It is the fallback for the compiled wheels.
        return False
    # A private extension is often for one processor. Having none at all is a failed build.
    return names.is_public(name) or all(file.endswith(".py") for file in modules[wheel].values())


def _platform(wheel: Path) -> str:
    return wheel.stem.rpartition("-")[2]


def check_against_sdist(wheel: Path, sdist: str, files: Collection[str]) -> Iterator[Finding]:
    built = wheel_modules(wheel)
    in_sdist = {
        name: member
        for top in names.outermost(built)
        for name, member in _sdist_modules(files, top, built[top]).items()
    }
    left_out = [
        name
        for name in _absent(in_sdist, built)
        if not _BOUND_TO_A_PLATFORM.search(name)
        and not name.endswith(".setup")
        and name.rpartition(".")[0] in in_sdist  # A folder with no __init__.py mostly holds data.
    ]
    if left_out:
        yield finding(
            "release-modules",
            wheel.name,
            f"It lacks {some(left_out)}, which {sdist} has in the same package, so importing that "
            "fails for those who get the wheel.",
            "Add it to the packages that the build includes.",
            severity="warning",
        )
    # Cython, SWIG and templates make a module from a source of another suffix.
    stems = {file.rpartition("/")[2].partition(".")[0] for file in files if file[-3:] != ".py"}
    # The build may also copy a folder into the package from elsewhere.
    endings = {_ending(file) for file in files}
    written = [
        name
        for name, member in built.items()
        if member.endswith(".py")
        and _ending(member) not in endings
        and not _WRITTEN_BY_THE_BUILD.search(name.rpartition(".")[2])
        and name.rpartition(".")[2] not in stems
    ]
    if unsourced := _absent(written, in_sdist):
        yield finding(
            "release-modules",
            wheel.name,
            f"It has {some(unsourced)}, which {sdist} lacks, so a build from source may not have it.",
            "Add it to the sdist, unless the build writes it. If it is stale, build in a clean folder.",
            severity="warning",
        )


def _ending(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _sdist_modules(files: Collection[str], top: str, member: str) -> dict[str, str]:
    """Find the package in the sdist, where it may lie below a folder such as src."""
    path = names.import_path(member)
    roots = [file.removesuffix(path) for file in files if f"/{file}".endswith(f"/{path}")]
    root = min(roots, key=len, default="")
    found = names.modules_in(
        file.removeprefix(root) for file in files if file.startswith(root) and file.endswith(".py")
    )
    return {name: file for name, file in found.items() if top in (name, *names.parents(name))}


def check_vanished(wheel: Path, baseline: Path) -> list[Finding]:
    public = [name for name in wheel_modules(baseline) if names.is_public(name)]
    return [
        finding(
            "vanished-module",
            wheel.name,
            f"{baseline.name} has the module {name} and this wheel does not, so code that imports "
            "it breaks.",
            "Add it to the build again. If it was removed on purpose, say so in the release notes.",
            severity="warning",
        )
        for name in _absent(public, wheel_modules(wheel))
    ]
