"""Unpacks a C library's archive, and checks that it holds what its users need."""

from __future__ import annotations

import gzip
import shlex
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tfci.base.findings import Finding
from tfci.base.licenses import is_license
from tfci.base.sizes import format_size
from tfci.pipelines.library import symbols
from tfci.pipelines.library.systems import ADD, System

MAX_BYTES = 16 << 30
MAX_MEMBERS = 100_000
_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)
_LINUX = System()


@dataclass(frozen=True)
class Contents:
    """The regular files of an unpacked archive, relative to `root`."""

    root: Path
    system: System
    headers: list[Path]
    libraries: list[Path]
    licenses: list[Path]
    pc_files: list[Path]

    def exports(self) -> dict[Path, symbols.Symbols]:
        return {library: self.system.read(self.root / library) for library in self.libraries}


def unpack(archive: Path, folder: Path) -> list[Finding]:
    """Fill the new folder `folder`. Nothing is written outside it, whatever the archive says."""
    folder.mkdir(parents=True)
    try:
        with tarfile.open(archive, "r:gz") as tar:
            return [*_extract(tar, folder)]
    except (*_DAMAGE, FileExistsError, NotADirectoryError) as error:
        message = f"It cannot be unpacked: {error}."
        fix = "Make it a gzipped tar file that has each path once."
        return [Finding(rule="archive", path=archive.name, message=message, fix=fix)]


def _extract(tar: tarfile.TarFile, folder: Path) -> Iterator[Finding]:
    links, size = [], 0
    for number, member in enumerate(tar, 1):
        size += member.size
        if size > MAX_BYTES or number > MAX_MEMBERS:
            message = f"It is past the limit of {format_size(MAX_BYTES)} or {MAX_MEMBERS:,} files."
            yield Finding(rule="archive", message=message, fix="Leave something out.")
            return
        path = folder / member.name
        if not _stays_inside(member.name) or (
            member.islnk() and not _stays_inside(member.linkname)
        ):
            yield _unsafe(member, "It would be unpacked outside the archive's folder.")
        elif member.isdir():
            path.mkdir(parents=True, exist_ok=True)
        elif member.issym() or member.islnk():
            path.parent.mkdir(parents=True, exist_ok=True)
            links.append(member)
        elif member.isfile() and (source := tar.extractfile(member)):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as sink:
                shutil.copyfileobj(source, sink)
        else:
            yield _unsafe(member, "It is neither a file, a folder nor a link.")
    # Links come last, and all their folders exist, so that nothing is written through one.
    for member in links:
        target = member.linkname if member.issym() else folder / member.linkname
        (folder / member.name).symlink_to(target)
    for member in links:
        path = folder / member.name
        is_absolute = member.linkname.startswith("/")
        if is_absolute or not path.exists() or not path.resolve().is_relative_to(folder.resolve()):
            yield _unsafe(member, f"It links to {member.linkname}, which is not in the archive.")


def _stays_inside(name: str) -> bool:
    return not name.startswith("/") and ".." not in PurePosixPath(name).parts


def _unsafe(member: tarfile.TarInfo, message: str) -> Finding:
    fix = "Keep to files, folders and relative links inside the archive."
    return Finding(rule="unsafe-path", path=member.name, message=message, fix=fix)


def survey(root: Path, system: System = _LINUX) -> Contents:
    files = sorted(
        path.relative_to(root)
        for path in root.rglob("*")
        if path.is_file() and not path.is_symlink() and path.stat().st_size
    )
    return Contents(
        root,
        system,
        headers=[file for file in files if file.suffix == ".h"],
        libraries=[file for file in files if system.is_library(root / file)],
        licenses=[file for file in files if is_license(str(file))],
        pc_files=[file for file in files if file.suffix == ".pc"],
    )


def check(contents: Contents) -> Iterator[Finding]:
    wanted = {
        "headers": (contents.headers, "C header"),
        "library": (contents.libraries, f"shared library, such as {contents.system.example}"),
        "licenses": (contents.licenses, "licence file, such as LICENSE"),
        "pkg-config": (contents.pc_files, "pkg-config file, such as lib/pkgconfig/NAME.pc"),
    }
    for rule, (files, what) in wanted.items():
        if not files:
            yield Finding(rule=rule, message=f"The archive has no {what}.", fix=ADD)
    for library in contents.libraries:
        yield from contents.system.check_names(contents.root, library)


def check_version(pc_file: str, version: str, suffix: str) -> Iterator[Finding]:
    from packaging.version import InvalidVersion, Version

    fix = "Write the file from the project's version, with `project_version`."
    try:
        Version(version)
    except InvalidVersion:
        message = f"Its version {version[:100]!r} is not of the form of PEP 440, such as 1.2.0rc1."
        yield Finding(rule="version", path=pc_file, message=message, fix=fix)
    if not version.endswith(suffix):
        message = f"Its version {version[:100]} lacks the suffix {suffix}."
        yield Finding(rule="version", path=pc_file, message=message, fix=fix)


def check_flags(pc_file: str, flags: str, root: Path) -> Iterator[Finding]:
    """A folder elsewhere could hold an installed copy, which would then pass for this one."""
    for flag in shlex.split(flags):
        folder = (root / flag[2:]).resolve()
        if flag[:2] in ("-I", "-L") and not (
            folder.is_relative_to(root.resolve()) and folder.is_dir()
        ):
            yield Finding(
                rule="pkg-config",
                path=pc_file,
                message=f"It gives {flag}, which is not a folder of the archive.",
                fix="Start each folder at ${prefix}, and keep the file in lib/pkgconfig.",
            )
