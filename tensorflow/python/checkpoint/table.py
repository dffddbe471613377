"""Sorted tables of keys and values, as in a checkpoint's index.

The format is LevelDB's, uncompressed: https://github.com/google/leveldb/blob/main/doc/table_format.md
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping

from tensorflow.python import commands

_MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)
_HANDLES_SIZE = 40
_TRAILER_SIZE = 5


class DamagedError(Exception):
    """Says what is wrong with a file's bytes."""


def checksum(data: bytes) -> int:
    return commands.masked_crc32c(data)


def varints(*numbers: int) -> bytes:
    out = bytearray()
    for number in numbers:
        rest = number
        while rest >= 0x80:
            out.append(rest & 0x7F | 0x80)
            rest >>= 7
        out.append(rest)
    return bytes(out)


class Reader:
    """Takes bytes and numbers from the front of some data."""

    def __init__(self, data: bytes, start: int = 0) -> None:
        self._data, self._position = data, start

    @property
    def remaining(self) -> int:
        return len(self._data) - self._position

    def take(self, count: int) -> bytes:
        if not 0 <= count <= self.remaining:
            raise DamagedError("a part of it reaches past its end")
        self._position += count
        return self._data[self._position - count : self._position]

    def varint(self) -> int:
        number = 0
        for shift in range(0, 64, 7):
            (byte,) = self.take(1)
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise DamagedError("a number in it is too long")


def encode(items: Mapping[bytes, bytes]) -> bytes:
    out = bytearray()

    def add_block(entries: list[tuple[bytes, bytes]]) -> bytes:
        """Returns the block's handle. No key shares a prefix, so each entry is a restart point."""
        block, restarts = bytearray(), []
        for key, value in entries:
            restarts.append(len(block))
            block += varints(0, len(key), len(value)) + key + value
        restarts = restarts or [0]
        block += struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))
        handle = varints(len(out), len(block))
        block.append(0)  # Not compressed.
        out.extend(block + struct.pack("<I", checksum(bytes(block))))
        return handle

    entries = sorted(items.items())
    index = [(entries[-1][0], add_block(entries))] if entries else []
    handles = add_block([]) + add_block(index)
    return bytes(out) + handles.ljust(_HANDLES_SIZE, b"\0") + _MAGIC


def _block(data: bytes, handle: Reader) -> Iterator[tuple[bytes, bytes]]:
    reader = Reader(data, handle.varint())
    block, trailer = reader.take(handle.varint()), reader.take(_TRAILER_SIZE)
    if checksum(block + trailer[:1]) != int.from_bytes(trailer[1:], "little"):
        raise DamagedError("the checksum of a block is wrong")
    if trailer[0] != 0:
        raise DamagedError("it is compressed, which is not supported")
    restarts = int.from_bytes(block[-4:], "little")
    entries, key = Reader(Reader(block).take(len(block) - 4 * restarts - 4)), b""
    while entries.remaining:
        shared, own, size = entries.varint(), entries.varint(), entries.varint()
        key = key[:shared] + entries.take(own)
        yield key, entries.take(size)


def decode(data: bytes) -> dict[bytes, bytes]:
    if len(data) < _HANDLES_SIZE + len(_MAGIC) or not data.endswith(_MAGIC):
        raise DamagedError("it is cut short, or is no checkpoint's index")
    footer = Reader(data[-_HANDLES_SIZE - len(_MAGIC) : -len(_MAGIC)])
    _, index = list(_block(data, footer)), list(_block(data, footer))
    if any(footer.take(footer.remaining)):
        raise DamagedError("its footer is not padded with zeros")
    return {key: value for _, handle in index for key, value in _block(data, Reader(handle))}
