"""Names what differs between two builds of a wheel, so that the cause can be found."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from tfci.base.errors import UsageError
from tfci.base.files import sha256_file
from tfci.base.findings import Finding

_BLOCK = 1 << 20
_MOST_MEMBERS = 20
_MOST_STRINGS = 200_000
_STRING = re.compile(rb"[\t -~]{4,}")
_CONTENT_FIX = "Keep paths, dates, user names and unordered sets out of the step that makes it."
_PACKING_FIX = "Pack the wheel with one tool, at one version and compression level."
_ATTRIBUTES: list[tuple[str, Callable[[zipfile.ZipInfo], str], str]] = [
    (
        "timestamp",
        lambda info: "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time),
        "Give every member the time in SOURCE_DATE_EPOCH.",
    ),
    (
        "mode",
        lambda info: f"{info.external_attr >> 16:o}",
        "Give members fixed modes, whatever the umask.",
    ),
    ("compression method", lambda info: str(info.compress_type), _PACKING_FIX),
    (
        "extra field",
        lambda info: info.extra.hex()[:64] or "none",
        "Leave owners and precise times out of the archive, as `zip -X` does.",
    ),
]


def differences(a: Path, b: Path) -> list[Finding]:
    """Return at least one finding, unless the two files have the same bytes."""
    try:
        if sha256_file(a) == sha256_file(b):
            return []
        found = []
        if zipfile.is_zipfile(a) and zipfile.is_zipfile(b):
            with zipfile.ZipFile(a) as first, zipfile.ZipFile(b) as second:
                found = list(_archives(first, second))
        if found:
            return found
        with a.open("rb") as left, b.open("rb") as right:
            return [_finding(_first_difference(left, right), a.name, _PACKING_FIX)]
    except (FileNotFoundError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"Cannot compare {a} with {b}: {error}.", hint="Build again.") from error


def _finding(message: str, path: str, fix: str) -> Finding:
    return Finding(rule="reproducible", message=message, path=path, fix=fix)


def _some(items: Sequence[str], most: int = 5) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")


def _archives(first: zipfile.ZipFile, second: zipfile.ZipFile) -> Iterator[Finding]:
    ours, theirs = ({info.filename: info for info in z.infolist()} for z in (first, second))
    for which, has, lacks in (("first", ours, theirs), ("second", theirs, ours)):
        if only := sorted(has.keys() - lacks.keys()):
            fix = "Make the list of files independent of the machine and of earlier builds."
            yield _finding(f"Only the {which} build has {_some(only)}.", "", fix)
    shared = [name for name in ours if name in theirs]
    for one, other in zip(shared, (name for name in theirs if name in ours), strict=True):
        if one != other:
            message = f"The order of members differs: {one} against {other}."
            yield _finding(message, "", "Sort the members before packing them.")
            break
    for what, read, fix in _ATTRIBUTES:
        if names := [name for name in shared if read(ours[name]) != read(theirs[name])]:
            values = f"{read(ours[names[0]])} against {read(theirs[names[0]])}"
            others = f" So does that of {len(names) - 1:,} more." if names[1:] else ""
            yield _finding(f"The {what} differs: {values}.{others}", names[0], fix)

    changed = [
        name
        for name in shared
        if (ours[name].CRC, ours[name].file_size) != (theirs[name].CRC, theirs[name].file_size)
    ]
    # RECORD lists the other members' hashes, so it only follows from their differences.
    changed = [name for name in changed if not name.endswith(".dist-info/RECORD")] or changed
    for name in changed[:_MOST_MEMBERS]:
        with _unpacked(first, name) as left, _unpacked(second, name) as right:
            message = _elf_difference(left, right) or _first_difference(left, right)
        yield _finding(message, name, _CONTENT_FIX)
    if rest := changed[_MOST_MEMBERS:]:
        yield _finding(f"Contents also differ in {_some(rest)}.", "", _CONTENT_FIX)


@contextlib.contextmanager
def _unpacked(archive: zipfile.ZipFile, name: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy, archive.open(name) as member:
        shutil.copyfileobj(member, copy, _BLOCK)
        yield copy


def _blocks(stream: IO[bytes], offset: int = 0, size: int = 1 << 62) -> Iterator[bytes]:
    stream.seek(offset)
    while block := stream.read(min(size, _BLOCK)):
        size -= len(block)
        yield block


def _first_difference(left: IO[bytes], right: IO[bytes]) -> str:
    offset, line = 0, 1
    for one, other in itertools.zip_longest(_blocks(left), _blocks(right), fillvalue=b""):
        if one != other:
            pairs = enumerate(zip(one, other, strict=False))
            at = next((i for i, (x, y) in pairs if x != y), min(len(one), len(other)))
            if b"\0" in one or b"\0" in other:
                return f"Contents differ from byte {offset + at:,} on."
            start = max(one.rfind(b"\n", 0, at) + 1, at - 60)
            shown = (side[start : at + 60].partition(b"\n")[0] for side in (one, other))
            line += one.count(b"\n", 0, at)
            return "Line {} differs: {!r} against {!r}.".format(
                line, *(text.decode(errors="backslashreplace") for text in shown)
            )
        offset, line = offset + len(one), line + one.count(b"\n")
    return "Contents differ."


def _elf_difference(left: IO[bytes], right: IO[bytes]) -> str:
    """Return the sections and strings that differ, or "" if these are not two ELF files."""
    ours, theirs = _sections(left), _sections(right)
    if not (ours and theirs):
        return ""
    changed = [n for n in ours | theirs if _digest(left, ours, n) != _digest(right, theirs, n)]
    if not changed:
        return ""
    texts = [name for name in changed if not name.startswith((".text", ".note", ".rela", ".eh_"))]
    one, other = _strings(left, ours, texts), _strings(right, theirs, texts)
    message = f"ELF sections differ: {_some(changed, 12)}."
    for which, only in (("first", one - other), ("second", other - one)):
        # Long strings first: short ones are often bytes that only happen to be printable.
        if only:
            ranked = sorted(only, key=lambda text: (-min(len(text), 16), text))
            shown = [repr(text[:200].decode()) for text in ranked]
            message += f" Strings only in the {which}: {_some(shown)}."
    return message


_Sections = dict[str, tuple[int, int]]


def _sections(stream: IO[bytes]) -> _Sections:
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        return {
            section.name: (section["sh_offset"], section["sh_size"])
            for section in ELFFile(stream).iter_sections()
            if section["sh_type"] != "SHT_NOBITS" and section["sh_offset"] < 1 << 40
        }
    except (ELFError, OSError, OverflowError, ValueError):
        return {}


def _digest(stream: IO[bytes], sections: _Sections, name: str) -> bytes | None:
    if name not in sections:
        return None
    digest = hashlib.sha256()
    for block in _blocks(stream, *sections[name]):
        digest.update(block)
    return digest.digest()


def _strings(stream: IO[bytes], sections: _Sections, names: Sequence[str]) -> set[bytes]:
    def scan() -> Iterator[bytes]:
        for name in names:
            rest = b""
            for block in _blocks(stream, *sections.get(name, (0, 0))):
                whole, _, rest = (rest[-_BLOCK:] + block).rpartition(b"\0")
                yield from _STRING.findall(whole)
            yield from _STRING.findall(rest)

    return set(itertools.islice(scan(), _MOST_STRINGS))
