"""Tells the packages whose code is in an artifact from those that only built or tested it.

A stripped binary does not say what went into it, so this goes by what each package offers to a
linker. In doubt a package counts as linked: a scanner skips those that do not.
"""

from __future__ import annotations

import functools
import json
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.platforms import split_variant
from tfci.toolchain import Toolchain

_TEST_FRAMEWORK = "gtest"
"""The group that `cc_test` targets link."""
_COMPILER = re.compile(r"bin/(.*-)?(gcc|clang|nvcc)")
_SHARED = re.compile(r"(^|/)lib[^/]*\.(so(\.\d+)*|dylib)$|\.dll$")


@dataclass(frozen=True)
class _Contents:
    """What a package's files are good for."""

    files: Sequence[str]

    @functools.cached_property
    def has_programs(self) -> bool:
        return any(file.startswith("bin/") for file in self.files)

    @functools.cached_property
    def is_compiler(self) -> bool:
        return self.has_programs and any(map(_COMPILER.fullmatch, self.files))

    @functools.cached_property
    def has_archives(self) -> bool:
        return any(file.endswith((".a", ".lib")) for file in self.files)

    @functools.cached_property
    def has_headers(self) -> bool:
        return any("/include/" in f"/{file}" for file in self.files)

    @functools.cached_property
    def shared_libraries(self) -> set[str]:
        """Their names up to the first dot, less the hash that a repair adds to one that it grafts."""
        stems = (
            posixpath.basename(file).split(".")[0] for file in filter(_SHARED.search, self.files)
        )
        return {re.sub(r"-[0-9a-f]{8}$", "", stem) for stem in stems}


def linked_packages(
    name: str,
    artifact: Path,
    toolchain: Toolchain,
    groups: Sequence[str],
    build_wheels: Mapping[str, Path],
) -> list[str]:
    """Return the SHA-256 of each package that is linked into the artifact of this name.

    `groups` are the build's compilers and libraries. `build_wheels` are its requirements, by hash.
    """
    members = _in_wheel(artifact) if name.endswith(".whl") else _in_tar(artifact)
    is_python = (file.endswith(".py") or ".dist-info/" in file for file in members)
    if name.endswith("-none-any.whl") or all(is_python):
        return []
    bundled = _Contents(members).shared_libraries
    found = {sha256 for group in groups for sha256 in _in_group(toolchain, group, bundled)}
    for sha256, wheel in build_wheels.items():
        contents = _Contents(_in_wheel(wheel))
        # pybind11 and NumPy bring headers. So do CMake and others, beside their programs.
        if contents.has_headers and not any("/bin/" in file for file in contents.files):
            found.add(sha256)
    return sorted(found)


def _in_group(toolchain: Toolchain, name: str, bundled: set[str]) -> Iterator[str]:
    if split_variant(name)[0] == _TEST_FRAMEWORK:
        return
    group, records = toolchain.lock.group(name), toolchain.prefix(name) / "conda-meta"
    if group.pypi:  # Such as Zig, which brings its C++ runtime. Python is there only to install it.
        yield from (package.sha256 for package in group.pypi)
        return
    packages = {package: _installed(records / f"{package.stem}.json") for package in group.packages}
    is_compiler = any(each.is_compiler for each in packages.values())
    asked_for = {re.split(r"[^\w.-]", spec)[0] for spec in group.specs}
    for package, contents in packages.items():
        if is_compiler and contents.has_programs:
            continue  # The compiler and binutils have libraries too, for their own use.
        shared = contents.shared_libraries
        # Highway, for one, is used by its headers alone, though it has a shared library.
        is_used_by_headers = not contents.has_programs and (not shared or package.name in asked_for)
        if (
            shared & bundled
            or contents.has_archives
            or (contents.has_headers and is_used_by_headers)
        ):
            yield package.sha256
    yield from (package.sha256 for package in group.sources)


@functools.cache  # Each of a run's wheels asks for the same ones.
def _installed(record: Path) -> _Contents:
    return _Contents(json.loads(record.read_bytes())["files"])


def _in_wheel(archive: Path) -> list[str]:
    with zipfile.ZipFile(archive) as wheel:
        return [name for name in wheel.namelist() if not name.endswith("/")]


def _in_tar(archive: Path) -> list[str]:
    import tarfile  # Only the C library's pipeline needs it.

    with tarfile.open(archive) as tar:
        return tar.getnames()
