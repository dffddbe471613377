"""Reads an ELF file's dynamic segment: needed libraries, search paths, symbols and versions."""

from __future__ import annotations

import itertools
import struct
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tfci.audit.binary import (
    INIT_PREFIXES,
    MAX_SYMBOLS,
    PYTHON_PREFIXES,
    CorruptError,
    Source,
    Strings,
)
from tfci.audit.elf import PT_DYNAMIC, Elf

_NEEDED, _HASH, _STRTAB, _SYMTAB, _STRSZ, _SONAME, _RPATH = 1, 4, 5, 6, 10, 14, 15
_TEXTREL, _RUNPATH, _FLAGS, _RELR = 22, 29, 30, 36
_GNU_HASH, _VERSYM, _FLAGS_1 = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFB
_VERDEF, _VERNEED = 0x6FFFFFFC, 0x6FFFFFFE
_DF_TEXTREL, _DF_STATIC_TLS, _DF_1_NOOPEN, _DF_1_PIE = 0x4, 0x10, 0x40, 0x8000000
_SHT_DYNSYM, _STB_GLOBAL, _VER_FLG_WEAK = 11, 1, 2
_NAMES_AT_ONCE = 64
_MAX_ENTRIES = 4096
_KEPT_PREFIXES = tuple(prefix.encode() for prefix in (*PYTHON_PREFIXES, *INIT_PREFIXES))


class VersionNeed(NamedTuple):
    library: str
    version: str
    weak: bool


class Import(NamedTuple):
    name: str
    need: VersionNeed | None
    weak: bool


@dataclass(kw_only=True)
class Dynamic:
    needed: list[str] = field(default_factory=list)
    soname: str = ""
    rpath: list[str] = field(default_factory=list)
    runpath: list[str] = field(default_factory=list)
    version_needs: list[VersionNeed] = field(default_factory=list)
    versions_defined: set[str] = field(default_factory=set)
    imports: list[Import] = field(default_factory=list)
    python_exports: set[str] = field(default_factory=set)
    """The exports that are named like Python's own symbols, or like a module's init function."""
    export_keys: array[int] = field(default_factory=lambda: array("q"))
    """The `symbol_key` of each export. A large library's names would fill hundreds of MB."""
    is_pie: bool = False
    forbids_dlopen: bool = False
    static_tls: bool = False
    text_relocations: bool = False
    packed_relocations: bool = False
    tags: dict[int, int] = field(default_factory=dict)


def symbol_key(name: str) -> int:
    return hash(name.encode())


def read_dynamic(source: Source, elf: Elf) -> Dynamic:
    """Return the dynamic segment's contents, which are empty for a static program."""
    segments = elf.of_kind(PT_DYNAMIC)
    if not segments or not segments[0].file_size:
        return Dynamic()
    layout = struct.Struct(elf.order + ("qQ" if elf.bits == 64 else "iI"))
    count = min(segments[0].file_size // layout.size, _MAX_ENTRIES)
    start = elf.offset_of(segments[0].address, "the dynamic segment")
    rows = layout.iter_unpack(source.read(start, count * layout.size, "the dynamic segment"))
    entries = list(itertools.takewhile(lambda entry: entry[0] != 0, rows))
    if len(entries) == _MAX_ENTRIES:
        raise CorruptError(f"the dynamic segment has more than {_MAX_ENTRIES} entries")
    return _Reader(source, elf, dict(entries)).read(v for tag, v in entries if tag == _NEEDED)


class _Reader:
    def __init__(self, source: Source, elf: Elf, tags: dict[int, int]) -> None:
        self._source, self._elf, self._tags = source, elf, tags
        what = "the dynamic string table"
        self._strings = Strings(source.read(self._at(_STRTAB, what), tags.get(_STRSZ, 0), what))

    def read(self, needed: Iterable[int]) -> Dynamic:
        tags, text = self._tags, self._strings.text
        flags, flags_1 = tags.get(_FLAGS, 0), tags.get(_FLAGS_1, 0)
        needs = self._version_needs()
        dynamic = Dynamic(
            needed=[text(offset) for offset in needed],
            soname=text(tags[_SONAME]) if _SONAME in tags else "",
            rpath=self._search_path(_RPATH),
            runpath=self._search_path(_RUNPATH),
            version_needs=list(needs.values()),
            versions_defined=self._versions_defined(),
            is_pie=bool(flags_1 & _DF_1_PIE),
            forbids_dlopen=bool(flags_1 & _DF_1_NOOPEN),
            static_tls=bool(flags & _DF_STATIC_TLS),
            text_relocations=_TEXTREL in tags or bool(flags & _DF_TEXTREL),
            packed_relocations=_RELR in tags,
            tags=tags,
        )
        self._read_symbols(dynamic, needs)
        return dynamic

    def _at(self, tag: int, what: str) -> int:
        if tag not in self._tags:
            raise CorruptError(f"{what} is missing")
        return self._elf.offset_of(self._tags[tag], what)

    def _search_path(self, tag: int) -> list[str]:
        joined = self._strings.text(self._tags[tag]) if tag in self._tags else ""
        if joined.count(":") >= _MAX_ENTRIES:
            raise CorruptError(f"a search path has more than {_MAX_ENTRIES} entries")
        return joined.split(":") if joined else []

    def _chain(self, layout: str, offset: int, what: str) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield records with their offsets. Each ends with its distance to the next."""
        for _ in range(_MAX_ENTRIES):
            record = self._source.unpack(self._elf.order + layout, offset, what)
            yield offset, record
            if not record[-1]:
                return
            offset += record[-1]
        raise CorruptError(f"{what} has more than {_MAX_ENTRIES} entries")

    def _version_needs(self) -> dict[int, VersionNeed]:
        needs: dict[int, VersionNeed] = {}
        what, total = "the table of needed versions", 0
        if _VERNEED not in self._tags:
            return needs
        for at, (revision, _, file, first, _) in self._chain(
            "HHIII", self._at(_VERNEED, what), what
        ):
            if revision != 1:
                raise CorruptError(f"{what} has the unknown revision {revision}")
            library = self._strings.text(file)
            for _, (_, flags, index, name, _) in self._chain("IHHII", at + first, what):
                weak = bool(flags & _VER_FLG_WEAK)
                needs[index & 0x7FFF] = VersionNeed(library, self._strings.text(name), weak)
                total += 1
            if total > _MAX_ENTRIES:
                raise CorruptError(f"{what} has more than {_MAX_ENTRIES} entries")
        return needs

    def _versions_defined(self) -> set[str]:
        what, names = "the table of defined versions", set()
        if _VERDEF in self._tags:
            for at, record in self._chain("4H3I", self._at(_VERDEF, what), what):
                (name,) = self._source.unpack(f"{self._elf.order}I", at + record[5], what)
                names.add(self._strings.text(name))
        return names

    def _read_symbols(self, dynamic: Dynamic, needs: dict[int, VersionNeed]) -> None:
        order, what = self._elf.order, "the dynamic symbol table"
        layout = struct.Struct(order + ("IBxH16x" if self._elf.bits == 64 else "I8xBxH"))
        count = self._symbol_count(layout.size)
        if count > MAX_SYMBOLS:
            raise CorruptError(f"it has {count:,} dynamic symbols; the limit is {MAX_SYMBOLS:,}")
        table = self._source.read(self._at(_SYMTAB, what), count * layout.size, what)
        versions: Iterable[tuple[int, ...]] = itertools.repeat((0,))
        if _VERSYM in self._tags:
            what = "the table of symbol versions"
            data = self._source.read(self._at(_VERSYM, what), 2 * count, what)
            versions = struct.iter_unpack(f"{order}H", data)
        exports = array("I")
        for (offset, info, section), (version,) in zip(
            layout.iter_unpack(table), versions, strict=False
        ):
            binding = info >> 4
            if not binding:
                continue
            need = needs.get(version & 0x7FFF)
            # A program's copy of a library's variable is defined here, yet still needs a version.
            if not section or need:
                name = self._strings.text(offset)
                dynamic.imports.append(Import(name, need, weak=binding != _STB_GLOBAL))
            else:
                exports.append(offset)
        del table
        # The names can fill 100 MB, which is read several times as fast from its start to its end.
        offsets = sorted(exports)
        for start in range(0, len(offsets), _NAMES_AT_ONCE):
            names = self._strings.raw(offsets[start : start + _NAMES_AT_ONCE])
            dynamic.export_keys.extend(map(hash, names))
            kept = (name for name in names if name.startswith(_KEPT_PREFIXES))
            dynamic.python_exports.update(name.decode(errors="backslashreplace") for name in kept)

    def _symbol_count(self, entry_size: int) -> int:
        elf, source, what = self._elf, self._source, "the symbol hash table"
        for section in elf.sections:
            if section.kind == _SHT_DYNSYM:
                return section.size // entry_size
        if _HASH in self._tags:
            word = "Q" if elf.architecture == "s390x" else "I"
            return int(source.unpack(f"{elf.order}2{word}", self._at(_HASH, what), what)[1])
        # The GNU table has no count: the symbols end with the chain of its highest bucket.
        at = self._at(_GNU_HASH, what)
        buckets, first, filter_words = source.unpack(f"{elf.order}3I", at, what)
        at += 16 + filter_words * elf.bits // 8
        starts = struct.iter_unpack(f"{elf.order}I", source.read(at, 4 * buckets, what))
        (last,) = max(starts, default=(0,))
        if last < first:
            return int(first)
        for index in range(last, last + _MAX_ENTRIES):
            if source.unpack(f"{elf.order}I", at + 4 * (buckets + index - first), what)[0] & 1:
                return index + 1
        raise CorruptError(f"{what} has a chain with no end")
