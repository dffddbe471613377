"""Finds a constructor that turns on flush-to-zero, such as the one in GCC's crtfastmath.o.

It goes by the machine code that each constructor starts with, so a stripped file is no obstacle.
"""

from __future__ import annotations

import bisect
import re
import struct
from collections.abc import Iterable, Iterator

from tfci.audit.binary import Source
from tfci.audit.dynamic import Dynamic
from tfci.audit.elf import PT_LOAD, Elf

_X86_64 = re.compile(
    rb"""
    (?: \xf3\x0f\x1e\xfa )? (?: \x55\x48\x89\xe5 )? (?: \x48\x83\xec. )?  # The prologue.
    \x0f\xae (?: \x5c\x24 | \x5d ) .                                      # stmxcsr
    .{0,16}? (?: \x40\x80\0\0 | \x0d\0\x80\0\0 | \x80\xcc\x80 ) .{0,16}?  # Set the bit 0x8000.
    \x0f\xae (?: \x54\x24 | \x55 )                                        # ldmxcsr
    """,
    re.VERBOSE | re.DOTALL,
)
_ARM_64 = re.compile(
    rb"""
    (?: .[\x20-\x2f]\x03\xd5 )?                       # bti, or another hint.
    (?: [\0-\x1f]\x20\xa0[\x52\xd2]                   # mov of 1 << 24,
      | [\0-\x1f]\x44\x3b\xd5 .[\0-\3](?: \x08\x32 | \x68\xb2 ) )  # or mrs, and orr with it.
    [\0-\x1f]\x44\x1b\xd5                             # msr fpcr
    """,
    re.VERBOSE | re.DOTALL,
)
_PATTERNS = {"x86_64": _X86_64, "amd64": _X86_64, "aarch64": _ARM_64, "arm64": _ARM_64}
_LONGEST = 64
_MAX_CONSTRUCTORS = 100_000
_RELA, _INIT_ARRAY, _INIT_ARRAYSZ, _RELACOUNT = 7, 25, 27, 0x6FFFFFF9
_RELOCATION = struct.Struct("<Q8xQ")


def starts_at_any(source: Source, offsets: Iterable[int], cpu: str) -> bool:
    """Whether the function at one of these offsets in the file turns on flush-to-zero."""
    pattern = _PATTERNS.get(cpu)
    return pattern is not None and any(
        pattern.match(source.read(offset, min(_LONGEST, source.size - offset), "a constructor"))
        for offset in offsets
        if 0 <= offset < source.size
    )


def pointers(source: Source, offset: int, size: int, layout: str = "<Q") -> list[int]:
    """Return the entries of a table of constructors."""
    width = struct.calcsize(layout)
    count = min(size // width, _MAX_CONSTRUCTORS)
    table = source.read(offset, count * width, "the table of constructors")
    return [value for (value,) in struct.iter_unpack(layout, table)]


def in_elf(source: Source, elf: Elf, dynamic: Dynamic) -> bool:
    if elf.architecture not in _PATTERNS:
        return False
    addresses = set(_constructors(source, elf, dynamic))
    offsets = (
        address - load.address + load.offset
        for load in elf.of_kind(PT_LOAD)
        for address in addresses
        if load.address <= address < load.address + load.file_size
    )
    return starts_at_any(source, offsets, elf.architecture)


def _constructors(source: Source, elf: Elf, dynamic: Dynamic) -> Iterator[int]:
    # The toolchains of manylinux1 and manylinux2010 still write .ctors.
    tables = [(s.address, s.size) for s in elf.sections if s.name == ".ctors"][:1]
    if _INIT_ARRAY in dynamic.tags:
        tables.append((dynamic.tags[_INIT_ARRAY], dynamic.tags.get(_INIT_ARRAYSZ, 0)))
    for start, size in tables:
        if size:
            entries = pointers(source, elf.offset_of(start, "the table of constructors"), size)
            yield from entries
            if 0 in entries:
                yield from _relocated(source, elf, dynamic, start, len(entries))


def _relocated(source: Source, elf: Elf, dynamic: Dynamic, start: int, count: int) -> Iterator[int]:
    """Yield the entries that lld leaves as zeros, for the loader to fill in.

    Linkers put the relative relocations first, sorted by address, so few of them need be read.
    """
    what = "the table of relocations"
    total = dynamic.tags.get(_RELACOUNT, 0)
    if not total or _RELA not in dynamic.tags:
        return
    table = elf.offset_of(dynamic.tags[_RELA], what)
    source.require(table, total * _RELOCATION.size, what)

    def place(index: int) -> int:
        return int(source.unpack("<Q", table + index * _RELOCATION.size, what)[0])

    first = bisect.bisect_left(range(total), start, key=place)
    size = min(count, total - first) * _RELOCATION.size
    rows = source.read(table + first * _RELOCATION.size, size, what)
    yield from (value for at, value in _RELOCATION.iter_unpack(rows) if at < start + 8 * count)
