"""Streams the members of a wheel. Threads may share one `Archive`."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from isal import igzip_lib, isal_zlib

from tfci.audit.listing import LOCAL_HEADER, damaged, list_members
from tfci.base.errors import UsageError
from tfci.base.sizes import format_size
from tfci.base.text import one_line

MAX_TEXT = 32 * 1024**2
# Each block costs its thread a few waits for the GIL. Larger ones would leave the processor's cache.
_READ = 512 * 1024
_BLOCK = 2 * 1024**2
_InflateError = cast("type[Exception]", igzip_lib.IsalError)  # Its stub calls it an instance.
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class Archive:
    """An open wheel. `zipfile` lists it; ISA-L inflates it, several times faster than zlib."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries = list_members(path)
        self._fd = os.open(path, os.O_RDONLY)

    def __enter__(self) -> Archive:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)

    def read(self, entry: zipfile.ZipInfo) -> bytes:
        """Return all of a metadata file."""
        if entry.file_size > MAX_TEXT:
            raise UsageError(
                one_line(
                    f"{self.path.name}: {entry.filename} is {format_size(entry.file_size)}, "
                    f"past the limit of {format_size(MAX_TEXT)} for a metadata file."
                ),
                hint="Shorten it.",
            )
        return b"".join(self.blocks(entry))

    def blocks(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        """Yield a member's contents, never more of them than the directory declares."""
        name = entry.filename
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise UsageError(
                one_line(f"{self.path.name}: {name} is encrypted or has an unusual compression."),
                hint="An index takes only stored and deflated members. Pack the wheel again.",
            )
        blocks = self._raw(entry)
        if entry.compress_type == zipfile.ZIP_DEFLATED:
            blocks = _inflate(blocks)
        size = checksum = 0
        try:
            for block in blocks:
                size += len(block)
                if size > entry.file_size:
                    raise damaged(
                        self.path, f"{name} expands past its declared {entry.file_size:,} bytes"
                    )
                checksum = isal_zlib.crc32(block, checksum)
                yield block
        except _InflateError as error:
            raise damaged(self.path, f"{name} cannot be inflated ({error})") from error
        if size < entry.file_size:
            raise damaged(self.path, f"{name} ends after {size:,} of {entry.file_size:,} bytes")
        if checksum != entry.CRC:
            raise damaged(self.path, f"{name} fails its CRC check")

    def _raw(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        name = entry.orig_filename.encode("utf-8" if entry.flag_bits & _UTF8_NAME else "cp437")
        header = os.pread(self._fd, LOCAL_HEADER.size + len(name), entry.header_offset)
        magic, name_size, extra_size = LOCAL_HEADER.unpack_from(header)
        if magic != b"PK\3\4" or name_size != len(name) or header[LOCAL_HEADER.size :] != name:
            raise damaged(self.path, f"the header of {entry.filename} differs from the directory")
        start = entry.header_offset + len(header) + extra_size
        end = start + entry.compress_size
        for offset in range(start, end, _READ):
            yield os.pread(self._fd, min(_READ, end - offset), offset)


def _inflate(blocks: Iterator[bytes]) -> Iterator[bytes]:
    inflater = igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_DEFLATE)
    for block in blocks:
        while True:
            inflated = inflater.decompress(block, _BLOCK)
            if inflated:
                yield inflated
            if inflater.eof:
                return
            if len(inflated) < _BLOCK:
                break
            block = b""
