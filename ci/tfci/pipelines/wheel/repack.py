"""Takes a wheel apart around its repair, and puts it together again.

auditwheel changes only ELF files and metadata, but unpacks and packs everything, and packing large
libraries is most of its time. So it gets a wheel of just those, whose repair stays valid while only
other files change. Compressed data is copied as it is.
"""

from __future__ import annotations

import copy
import hashlib
import io
import stat
import struct
import time
import zipfile
from collections.abc import Sequence
from pathlib import Path

from tfci.base.wheel_record import format_rows, is_record, read_rows, record_hash

EPOCH = 946684800
"""The date of every file in a wheel. A constant, unlike the commit's date, lets a commit that
changes nothing in the wheel give the same bytes."""

_BLOCK = 1 << 20
_DATA_DESCRIPTOR = 0x08


def write_native_part(wheel: Path, path: Path) -> None:
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(path, "w") as target:
        entries = [entry for entry in _files(source) if _is_for_auditwheel(source, entry)]
        for entry in entries:
            if not is_record(entry.filename):
                _copy_compressed(source, entry, target)
        # auditwheel reads only the names there, and writes the hashes anew.
        names = [entry.filename for entry in entries]
        for record in filter(is_record, names):
            target.writestr(_new_entry(record), format_rows((name, "", "") for name in names))


def join(wheel: Path, repaired_part: Path, path: Path) -> None:
    """Write `repaired_part` to `path`, with the files of `wheel` that auditwheel was not given."""
    with (
        zipfile.ZipFile(wheel) as source,
        zipfile.ZipFile(repaired_part) as repaired,
        zipfile.ZipFile(path, "w") as target,
    ):
        others = [entry for entry in _files(source) if not _is_for_auditwheel(source, entry)]
        rows: list[Sequence[str]] = [_repack(source, entry, target) for entry in others]
        for entry in sorted(
            _files(repaired), key=lambda e: (_is_metadata(e), is_record(e.filename))
        ):
            if is_record(entry.filename):
                rows += read_rows(repaired.read(entry)).values()
                target.writestr(_new_entry(entry.filename), format_rows(rows))
            else:
                _copy_compressed(repaired, entry, target)


def _files(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return sorted((e for e in archive.infolist() if not e.is_dir()), key=lambda e: e.filename)


def _is_metadata(entry: zipfile.ZipInfo) -> bool:
    return entry.filename.partition("/")[0].endswith(".dist-info")


def _is_for_auditwheel(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bool:
    with archive.open(entry) as stream:
        return _is_metadata(entry) or stream.read(4) == b"\x7fELF"


def _new_entry(name: str, *, executable: bool = False) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name, time.gmtime(EPOCH)[:6])
    entry.external_attr = (stat.S_IFREG | (0o755 if executable else 0o644)) << 16
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _repack(source: zipfile.ZipFile, entry: zipfile.ZipInfo, target: zipfile.ZipFile) -> list[str]:
    """Pack the file as auditwheel would have, and return its row for RECORD."""
    new = _new_entry(entry.filename, executable=bool(entry.external_attr >> 16 & 0o100))
    new.file_size = entry.file_size
    digest = hashlib.sha256()
    with source.open(entry) as reader, target.open(new, "w") as writer:
        while block := reader.read(_BLOCK):
            digest.update(block)
            writer.write(block)
    return [entry.filename, record_hash(digest.digest()), str(entry.file_size)]


def _copy_compressed(
    source: zipfile.ZipFile, entry: zipfile.ZipInfo, target: zipfile.ZipFile
) -> None:
    """zipfile has no call for this, so write the member here and let it write the directory."""
    reader, writer = source.fp, target.fp
    assert reader is not None
    assert writer is not None
    reader.seek(entry.header_offset + 26)
    reader.seek(sum(struct.unpack("<HH", reader.read(4))), io.SEEK_CUR)
    new = copy.copy(entry)
    new.flag_bits &= ~_DATA_DESCRIPTOR
    new.extra, new.header_offset = b"", writer.tell()
    writer.write(new.FileHeader())
    for start in range(0, entry.compress_size, _BLOCK):
        writer.write(reader.read(min(_BLOCK, entry.compress_size - start)))
    target.filelist.append(new)
    target.start_dir = writer.tell()
