"""Picks the symbols that concern Python out of a Mach-O file, and leaves the rest unread."""

from __future__ import annotations

import struct
from dataclasses import KW_ONLY, dataclass

from tfci.audit.binary import INIT_PREFIXES, MAX_SYMBOLS, PYTHON_PREFIXES, CorruptError, Source

# Mach-O puts an underscore before each name of C.
_WANTED = tuple(f"_{prefix}".encode() for prefix in (*PYTHON_PREFIXES, *INIT_PREFIXES))
_LONGEST_NAME = 256
_MAX_BRANCHES = 200_000
_UNDEFINED_EXTERNAL, _DEFINED_EXTERNAL = 0x01, 0x0F
_WEAK_REFERENCE = 0x40


@dataclass
class Table:
    """The table of `nlist` entries (see Apple's <mach-o/nlist.h>)."""

    source: Source
    _: KW_ONLY
    entries: int
    strings: Source
    order: str
    is_64_bit: bool

    def python_names(self, first: int, count: int, *, defined: bool) -> set[str]:
        if count > MAX_SYMBOLS:
            raise CorruptError(f"it has {count:,} symbols; the limit is {MAX_SYMBOLS:,}")
        layout = struct.Struct(self.order + ("IBxH8x" if self.is_64_bit else "IBxH4x"))
        start = self.entries + first * layout.size
        rows = self.source.read(start, count * layout.size, "the symbol table")
        wanted = _DEFINED_EXTERNAL if defined else _UNDEFINED_EXTERNAL
        names = set()
        for offset, kind, flags in layout.iter_unpack(rows):
            if kind == wanted and not flags & _WEAK_REFERENCE:
                size = min(_LONGEST_NAME, self.strings.size - offset)
                name = self.strings.read(offset, size, "a symbol's name")
                if name.startswith(_WANTED):
                    names.add(_text(name.partition(b"\0")[0]))
        return names


def python_names_in_trie(trie: bytes) -> set[str]:
    """Walk the tree of exports, which is what dlsym searches, and which `strip` leaves whole.

    A node has the size of its symbol's data, that data, a count of branches, and the branches.
    """
    names = set()
    pending = [(0, b"")] if trie else []
    seen = 0
    try:
        while pending:
            at, name = pending.pop()
            data_size, at = _number(trie, at)
            if data_size and name.startswith(_WANTED):
                names.add(_text(name))
            branches, at = trie[at + data_size], at + data_size + 1
            seen += branches
            if seen > _MAX_BRANCHES:
                raise CorruptError("the table of exports has a loop")
            for _ in range(branches):
                end = trie.index(0, at)
                longer = name + trie[at : min(end, at + _LONGEST_NAME)]
                child, at = _number(trie, end + 1)
                may_lead_on = longer.startswith(_WANTED) or any(
                    prefix.startswith(longer) for prefix in _WANTED
                )
                if may_lead_on and len(longer) < _LONGEST_NAME:
                    pending.append((child, longer))
    except (IndexError, ValueError) as error:
        raise CorruptError("the table of exports is cut short") from error
    return names


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Return the ULEB128 number at `at`, and the offset after it."""
    value = 0
    for index in range(5):
        value |= (data[at + index] & 0x7F) << 7 * index
        if data[at + index] < 0x80:
            return value, at + index + 1
    raise CorruptError("the table of exports has a number that is too large")


def _text(name: bytes) -> str:
    return name[1:].decode(errors="backslashreplace")
