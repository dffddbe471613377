"""Reads from a binary that may lie about its own offsets and sizes."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any

MAX_TABLE = 256 * 1024**2
MAX_SYMBOLS = 4_000_000
INIT_PREFIXES = ("PyInit", "PyModExport", "_cffi_pypyinit_", "HPyInit_")
PYTHON_PREFIXES = ("Py", "_Py")


class CorruptError(Exception):
    """A binary contradicts its format. The message completes "FILE is corrupt: ..."."""


class Source:
    """Bounds-checked access to bytes in memory or in a file."""

    def __init__(self, size: int, read: Callable[[int, int], bytes]) -> None:
        self.size = size
        self._read = read

    @classmethod
    def of_bytes(cls, data: bytes) -> Source:
        return cls(len(data), lambda offset, size: data[offset : offset + size])

    def part(self, start: int, size: int, what: str) -> Source:
        self.require(start, size, what)
        return Source(size, lambda offset, length: self._read(start + offset, length))

    def require(self, offset: int, size: int, what: str) -> None:
        if offset < 0 or size < 0 or offset + size > self.size:
            raise CorruptError(f"{what} lies past the end of the file")

    def read(self, offset: int, size: int, what: str) -> bytes:
        self.require(offset, size, what)
        if size > MAX_TABLE:
            raise CorruptError(f"{what} is past the limit of {MAX_TABLE >> 20} MiB")
        return self._read(offset, size)

    def unpack(self, layout: str, offset: int, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout), what))


class Strings:
    """A table of NUL-terminated names."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        # Names may share their ends, so a small table could otherwise spell out terabytes.
        self._budget = 8 * len(data) + 4 * 1024**2

    def raw(self, offsets: Sequence[int]) -> list[bytes]:
        """Return the name at each offset. A library can have too many to spend a call on each."""
        data = self._data
        ends = [data.find(0, offset) for offset in offsets]
        if -1 in ends:
            raise CorruptError("a name lies outside its string table")
        self._budget -= sum(ends) - sum(offsets)
        if self._budget < 0:
            raise CorruptError("its names are many times longer than their string table")
        return [data[offset:end] for offset, end in zip(offsets, ends, strict=True)]

    def text(self, offset: int) -> str:
        (name,) = self.raw([offset])
        return name.decode(errors="backslashreplace")
