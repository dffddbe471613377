"""Rules across the files of one release. A resolver reads one file's metadata for them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.metadata import RawMetadata
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from tfci.audit.archive import Archive
from tfci.audit.index.fields import parse_requirements
from tfci.audit.release.check_modules import check_against_sdist, check_siblings
from tfci.audit.release.files import SDIST
from tfci.audit.release.sdist import read_sdist
from tfci.audit.rules import finding, some
from tfci.audit.wheel import read_wheel
from tfci.base.findings import Finding

_BEFORE_DYNAMIC = (None, "1.0", "1.1", "1.2", "2.0", "2.1")


@dataclass(frozen=True, kw_only=True)
class _File:
    path: Path
    name: str
    version: Version
    metadata: RawMetadata
    sdist_files: list[str] | None = None

    def settles(self, field: str) -> bool:
        """An sdist binds its wheels only from Metadata-Version 2.2, and not in a Dynamic field."""
        if self.sdist_files is None:
            return True
        dynamic = [name.lower() for name in self.metadata.get("dynamic", [])]
        return self.metadata.get("metadata_version") not in _BEFORE_DYNAMIC and field not in dynamic


def check_release(paths: Sequence[Path], *, is_one_version: bool) -> list[Finding]:
    """Each finding's path is the name of the file that differs from the others."""
    projects: dict[str, dict[Version, list[_File]]] = defaultdict(lambda: defaultdict(list))
    for file in sorted(map(_read, paths), key=lambda file: file.sdist_files is not None):
        projects[file.name][file.version].append(file)
    findings: list[Finding] = []
    for versions in projects.values():
        if is_one_version:
            findings += _check_versions(versions)
        for files in versions.values():
            findings += _check_files(files)
    return findings


def _read(path: Path) -> _File:
    if path.name.endswith(SDIST):
        sdist = read_sdist(path)
        raw = sdist.fields.raw if sdist.fields else RawMetadata()
        return _File(
            path=path, name=sdist.name, version=sdist.version, metadata=raw, sdist_files=sdist.files
        )
    with Archive(path) as archive:
        wheel = read_wheel(archive)
    return _File(path=path, name=wheel.name, version=wheel.version, metadata=wheel.metadata)


def _check_versions(versions: dict[Version, list[_File]]) -> Iterator[Finding]:
    newest = max(versions)
    for version, files in versions.items():
        # Variants such as 1.0+cpu and 1.0+cu128 are one release.
        for file in files if version.public != newest.public else []:
            yield finding(
                "release-version",
                file.path.name,
                f"It is version {version}, but {versions[newest][0].path.name} beside it is "
                f"{newest}, so an upload of the folder would make two incomplete releases.",
                "Remove what an earlier build left, and build every file from one commit.",
            )


def _check_files(files: list[_File]) -> Iterator[Finding]:
    first, *others = files
    for other in others:
        # A finding about a wheel and the sdist goes to the wheel, which was built from it.
        yield from _compare(first, other) if other.sdist_files is None else _compare(other, first)
    wheels = [file.path for file in files if file.sdist_files is None]
    yield from check_siblings(wheels)
    for file in files:
        if file.sdist_files is not None and wheels:
            yield from check_against_sdist(wheels[0], file.path.name, file.sdist_files)


def _compare(first: _File, other: _File) -> Iterator[Finding]:
    ours, theirs = _requires_dist(other), _requires_dist(first)
    sides = [
        f"only {file.path.name} has {some(sorted(only))}"
        for file, only in ((other, ours - theirs), (first, theirs - ours))
        if only
    ]
    if sides and first.settles("requires-dist"):
        yield finding(
            "release-metadata",
            other.path.name,
            f"Requires-Dist differs from that of {first.path.name}: {'; '.join(sides)}.",
            "Give every file the same list, with markers such as `; sys_platform == 'linux'`.",
        )
    given, required = (file.metadata.get("requires_python", "") for file in (other, first))
    is_stated = first.settles("requires-python") or "requires_python" in first.metadata
    if is_stated and not _is_same_range(given, required):
        yield finding(
            "release-metadata",
            other.path.name,
            f"Requires-Python is {given or 'not set'}, but "
            f"{required or 'not set'} in {first.path.name}.",
            "Give every file the release's whole range; a wheel's tags say what it fits.",
            severity="error" if first.settles("requires-python") else "warning",
        )


def _requires_dist(file: _File) -> set[str]:
    spelled = set()
    for requirement in parse_requirements(file.metadata.get("requires_dist", [])):
        requirement.name = canonicalize_name(requirement.name)
        requirement.url = requirement.url and "URL"  # It may hold a password.
        spelled.add(str(requirement))
    return spelled


def _is_same_range(one: str, other: str) -> bool:
    try:
        return SpecifierSet(one) == SpecifierSet(other)
    except ValueError:  # The rule `metadata` reports it.
        return one == other
