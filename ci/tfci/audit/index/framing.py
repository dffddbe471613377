"""How a zip file is put together. PyPI refuses one that two readers could read differently."""

from __future__ import annotations

import os
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

_LOCAL_HEADER = struct.Struct("<6xH10xIIHH")
_END_RECORD = struct.Struct("<4s16xH")
_LONGEST_COMMENT = 0xFFFF
_DATA_DESCRIPTOR, _UTF8_NAME = 0x8, 0x800
_ZIP64_FIELD, _UNICODE_PATH_FIELD = 0x0001, 0x7075
_IN_ZIP64_FIELD = 0xFFFFFFFF


def framing_fault(path: Path, entries: list[zipfile.ZipInfo]) -> tuple[str, str] | None:
    """Return the first member at fault and its fault. One packer made them all, so one will do."""
    with path.open("rb") as file:
        return next(_faults(file.fileno(), entries), None)


def _faults(fd: int, entries: list[zipfile.ZipInfo]) -> Iterator[tuple[str, str]]:
    end = 0
    for entry in sorted(entries, key=lambda entry: entry.header_offset):
        name = entry.filename
        if entry.header_offset != end:
            yield name, "Bytes that belong to no member lie before it"
        header = os.pread(fd, _LOCAL_HEADER.size, entry.header_offset)
        flags, compressed, size, name_size, extra_size = _LOCAL_HEADER.unpack(header)
        extra_start = entry.header_offset + len(header) + name_size
        end = extra_start + extra_size + entry.compress_size
        if flags & _DATA_DESCRIPTOR:
            yield name, "It has a data descriptor, as in an archive that was written to a pipe"
        if compressed not in (entry.compress_size, _IN_ZIP64_FIELD):
            yield name, "Its header and the directory give it different sizes"
        if size not in (entry.file_size, _IN_ZIP64_FIELD):
            yield name, "Its header and the directory give it different sizes"
        if entry.comment:
            yield name, "It has a comment in the archive's directory"
        if not name.isascii() and not entry.flag_bits & _UTF8_NAME:
            yield name, "Its name is not marked as UTF-8"
        if extra_size and not _is_sound_extra(os.pread(fd, extra_size, extra_start)):
            yield name, "The extra fields of its header are malformed or repeated"
    if entries and os.pread(fd, 4, end) != b"PK\1\2":
        yield "", "Bytes that belong to no member lie before the archive's directory"
    if not _ends_with_its_record(fd):
        yield "", "Bytes follow the end of the archive"


def _is_sound_extra(extra: bytes) -> bool:
    kinds, offset = [], 0
    while offset + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, offset)
        if kind == _ZIP64_FIELD and size not in (0, 8, 16, 24, 28):
            return False
        kinds.append(kind)
        offset += 4 + size
    most = max(kinds.count(_ZIP64_FIELD), kinds.count(_UNICODE_PATH_FIELD))
    return offset == len(extra) and most <= 1


def _ends_with_its_record(fd: int) -> bool:
    longest = _END_RECORD.size + _LONGEST_COMMENT
    tail = os.pread(fd, longest, max(0, os.fstat(fd).st_size - longest))
    record = tail[max(0, tail.rfind(b"PK\5\6")) :]
    if len(record) < _END_RECORD.size:
        return False
    comment_size: int = _END_RECORD.unpack_from(record)[1]
    return len(record) == _END_RECORD.size + comment_size
