"""Reads a source distribution in one pass, and checks what PyPI and installers ask of it."""

from __future__ import annotations

import gzip
import posixpath
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.utils import canonicalize_name, parse_sdist_filename
from packaging.version import Version

from tfci.audit import secret_files
from tfci.audit.archive import MAX_TEXT
from tfci.audit.check_archive import path_fault
from tfci.audit.index import check_upload
from tfci.audit.index.fields import Fields, all_faults
from tfci.audit.listing import MAX_MEMBERS, expansion_limit, require_file
from tfci.audit.rules import finding, some
from tfci.audit.wheel import is_version
from tfci.base.errors import UsageError
from tfci.base.findings import Finding
from tfci.base.sizes import format_size
from tfci.base.text import one_line

_FIX = "Correct it in the project's build settings, and build again."
# A damaged header may ask tarfile for more bytes than any machine has.
_DAMAGE = (OSError, EOFError, ValueError, OverflowError, MemoryError, RecursionError, zlib.error)


@dataclass(kw_only=True)
class Sdist:
    path: Path
    name: str
    version: Version
    members: list[tarfile.TarInfo] = field(default_factory=list)
    fields: Fields | None = None
    secrets: list[Finding] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.path.name

    @property
    def files(self) -> list[str]:
        """The paths below the top folder."""
        paths = (posixpath.normpath(item.name) for item in self.members if not item.isdir())
        return [path.partition("/")[2] for path in paths]


def read_sdist(path: Path) -> Sdist:
    require_file(path)
    try:
        name, version = parse_sdist_filename(path.name)
    except ValueError as error:
        raise UsageError(
            one_line(f"{path.name} is not named like an sdist: {error}."),
            hint="An installer needs NAME-VERSION.tar.gz.",
        ) from error
    sdist = Sdist(path=path, name=name, version=version)
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
            _read_members(archive, sdist)
            stream.read(1024**2)  # The checksum is at the very end, after the padding.
    except (tarfile.TarError, *_DAMAGE) as error:
        raise UsageError(
            one_line(f"{path.name} is not a readable sdist: {error}."),
            hint="The file is truncated or damaged. Download or build it again.",
        ) from error
    return sdist


def _read_members(archive: tarfile.TarFile, sdist: Sdist) -> None:
    limit = expansion_limit(sdist.path)
    for member in archive:
        sdist.members.append(member)
        if len(sdist.members) > MAX_MEMBERS or member.offset_data + member.size > limit:
            raise UsageError(
                one_line(
                    f"{sdist.file} has over {MAX_MEMBERS:,} members, or expands past the limit of "
                    f"{format_size(limit)}, at {member.name}."
                ),
                hint="Leave large data and built files out of it.",
            )
        stream = archive.extractfile(member) if member.isfile() else None
        if not stream:
            continue
        inner = posixpath.normpath(member.name).partition("/")[2]
        data = stream.read(MAX_TEXT if inner == "PKG-INFO" else secret_files.SEARCHED)
        if inner == "PKG-INFO":
            sdist.fields = Fields.parse(data)
        # The top folder is left out, as a project's name may look like that of a test.
        if secret := secret_files.find_secret(inner, data):
            sdist.secrets.append(secret)


def check_sdist(sdist: Sdist) -> Iterator[Finding]:
    yield from sdist.secrets
    yield from _check_members(sdist)
    tops = sorted({posixpath.normpath(item.name).partition("/")[0] for item in sdist.members})
    if len(tops) != 1:
        message = f"PyPI takes an sdist with one top folder; this has {some(tops) or 'none'}."
        yield finding("metadata", "", message, _FIX)
    if not {"pyproject.toml", "setup.py"}.intersection(sdist.files):
        message = "It has neither pyproject.toml nor setup.py, so no installer can build it."
        yield finding("no-code", sdist.file, message, _FIX)
    normal = f"{sdist.name.replace('-', '_')}-{sdist.version}.tar.gz"
    if sdist.file != normal:
        message = f"PyPI refuses the file's name, which must be {normal}."
        yield check_upload.refusal(sdist.file, message, check_upload.NEWER_BACKEND)
    if sdist.version.local:
        message = f"PyPI refuses the local version +{sdist.version.local}."
        yield check_upload.refusal(sdist.file, message, "Drop that part if it is meant for PyPI.")
    yield from check_upload.check_file_size(sdist.file, sdist.path.stat().st_size)
    if sdist.fields:
        yield from _check_fields(sdist, sdist.fields)
    else:
        yield finding(
            "metadata", "PKG-INFO", "The file is missing, so PyPI refuses the sdist.", _FIX
        )


def _check_members(sdist: Sdist) -> Iterator[Finding]:
    for member in sdist.members:
        fault = path_fault(member.name)
        if member.issym() or member.islnk():
            base = posixpath.dirname(member.name) if member.issym() else ""
            target = posixpath.normpath(posixpath.join(base, member.linkname))
            if target.partition("/")[0] != posixpath.normpath(member.name).partition("/")[0]:
                fault = "It is a link that leads out of the sdist, which installers refuse."
        elif member.isdev() or member.issparse():
            fault = "It is a device, a pipe or a sparse file, which an sdist may not hold."
        if fault:
            yield finding(
                "unsafe-path", member.name, fault, "Store a plain file under a plain path."
            )


def _check_fields(sdist: Sdist, fields: Fields) -> Iterator[Finding]:
    for fault in all_faults(fields):
        yield finding("metadata", "PKG-INFO", fault, _FIX)
    yield from check_upload.check_metadata_version("PKG-INFO", fields.raw)
    for file in sorted(set(fields.license_files).difference(sdist.files)):
        message = f"License-File names {file}, which is not in the sdist, so PyPI refuses it."
        yield finding("metadata", "PKG-INFO", message, _FIX)
    name, version = (
        fields.raw.get("name", sdist.name),
        fields.raw.get("version", str(sdist.version)),
    )
    if canonicalize_name(name) != sdist.name or not is_version(version, sdist.version):
        yield finding(
            "name-version",
            "PKG-INFO",
            f"It has {name} {version}, but the file's name has {sdist.name} {sdist.version}.",
            "Set it in the build. Renaming the file changes nothing inside it.",
        )
