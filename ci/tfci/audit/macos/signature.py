"""Checks a code signature's hashes against the file, as the kernel does page by page.

The layout is that of xnu's <kern/cs_blobs.h>. Who signed is of no concern: ad hoc will do.
"""

from __future__ import annotations

import hashlib

from tfci.audit.binary import CorruptError, Source

_SIGNATURE, _DIRECTORY = 0xFADE0CC0, 0xFADE0C02
_DIRECTORY_SLOTS = (0, *range(0x1000, 0x1005))
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}
_MAX_BLOBS = 64
_PAGE_BITS = range(12, 17)
_CHUNK = 1024**2


def fault(source: Source, offset: int, size: int) -> str:
    """Return why the signature at `offset` is not valid, or ""."""
    try:
        directory = _directory(source.part(offset, size, "it"))
        return _compare(source, directory, signed_size=offset)
    except CorruptError as error:
        return str(error)


def _directory(blob: Source) -> Source:
    """Return the last code directory. Where there are two, the first is SHA-1 for old systems."""
    magic, _, count = blob.unpack(">3I", 0, "its header")
    if magic != _SIGNATURE or count > _MAX_BLOBS:
        raise CorruptError("it has no valid header")
    index = [blob.unpack(">2I", 12 + 8 * number, "its index") for number in range(count)]
    starts = [start for slot, start in sorted(index) if slot in _DIRECTORY_SLOTS]
    if not starts:
        raise CorruptError("it has no code directory")
    magic, size = blob.unpack(">2I", starts[-1], "its code directory")
    if magic != _DIRECTORY:
        raise CorruptError("it has no code directory")
    return blob.part(starts[-1], size, "its code directory")


def _compare(source: Source, directory: Source, *, signed_size: int) -> str:
    fields = directory.unpack(">I8x2I2BxB", 16, "its code directory")
    hashes_at, pages, limit, width, kind, page_bits = fields
    if kind not in _HASHES or page_bits not in _PAGE_BITS or width < 20:
        return "its kind of hash or its page size is unknown"
    page = 1 << page_bits
    if limit != signed_size or pages != -(-limit // page):
        return "it was made for a file of another size"
    hashes = directory.read(hashes_at, pages * width, "its table of hashes")
    digest = getattr(hashlib, _HASHES[kind])
    for start in range(0, limit, _CHUNK):
        chunk = memoryview(source.read(start, min(_CHUNK, limit - start), "the signed code"))
        for at in range(0, len(chunk), page):
            slot = (start + at) // page * width
            if digest(chunk[at : at + page]).digest()[:width] != hashes[slot : slot + width]:
                return f"the page at offset {start + at:#x} has changed since it was signed"
    return ""
