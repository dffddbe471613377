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
from tfci.audit.elf import PF_X, PT_LOAD, Elf

_X86_64 = re.compile(
    rb"""
    (?: \xf3\x0f\x1e\xfa )? (?: \x55\x48\x89\xe5 )? (?: \x48\x83\xec. )?  # The prologue.
    \x0f\xae (?: \x5c\x24 | \x5d ) .                                      # stmxcsr
    .{0,16}? (?: [\0\x40]\x80\0\0 | \x80[\xcc-\xcf]\x80 ) .{0,16}?       # Set the bit 0x8000.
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
_LONGEST, _WINDOW = 64, 64 * 1024
_MAX_CONSTRUCTORS = 100_000
_SYMTAB, _RELA, _RELASZ, _INIT_ARRAY, _INIT_ARRAYSZ, _RELACOUNT = 6, 7, 8, 25, 27, 0x6FFFFFF9
_RELOCATION = struct.Struct("<Q4xIQ")  # The place, the symbol and the addend.


def starts_at_any(source: Source, offsets: Iterable[int], cpu: str) -> bool:
    """Whether the function at one of these offsets in the file turns on flush-to-zero."""
    pattern = _PATTERNS.get(cpu)
    if not pattern:
        return False
    # Linkers put constructors side by side, so one read serves thousands of them.
    start, window = 0, b""
    for offset in sorted(offset for offset in offsets if 0 <= offset < source.size):
        if min(offset + _LONGEST, source.size) > start + len(window):
            start = offset
            window = source.read(start, min(_WINDOW, source.size - start), "a constructor")
        if pattern.match(window, offset - start):
            return True
    return False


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
        if load.flags & PF_X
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
    """Yield the entries that are zeros in the file, for the loader to fill in.

    Linkers put the relative relocations first, sorted by address, so few of them need be read.
    """
    what, tags, width = "the table of relocations", dynamic.tags, _RELOCATION.size
    if _RELA not in tags:
        return
    table = source.part(elf.offset_of(tags[_RELA], what), tags.get(_RELASZ, 0), what)
    total = table.size // width
    relative = min(tags.get(_RELACOUNT, 0), total)

    def rows(first: int, last: int) -> list[tuple[int, ...]]:
        data = table.read(first * width, (last - first) * width, what)
        return [row for row in _RELOCATION.iter_unpack(data) if 0 <= row[0] - start < 8 * count]

    first = bisect.bisect_left(
        range(relative), start, key=lambda i: table.unpack("<Q", i * width, what)[0]
    )
    found = rows(first, min(first + count, relative))
    if len(found) < count:
        found += rows(relative, total)  # A constructor that is not `static` goes by its symbol.
    for _, symbol, addend in found:
        value = 0
        if symbol:
            symbols = elf.offset_of(tags.get(_SYMTAB, 0), "the dynamic symbol table")
            (value,) = source.unpack("<8xQ", symbols + 24 * symbol, "the dynamic symbol table")
        yield value + addend
