"""Reads what the audit needs of an ELF file's headers (System V gABI, chapters 4 and 5).

pyelftools builds an object for each symbol, which takes minutes on a large library.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from tfci.audit.binary import CorruptError, Source, Strings

MAGIC = b"\x7fELF"
ET_EXEC, ET_DYN = 2, 3
PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_NOTE, PT_TLS = 1, 2, 3, 4, 7
PT_GNU_STACK = 0x6474E551
PF_X = 1
PAGE = 4096
_SHT_NOBITS = 8
_NT_GNU_PROPERTY, _X86_ISA_NEEDED = 5, 0xC0008002
_MAX_NOTE = 64 * 1024
_MAX_SEGMENTS = 1024

_ARCHITECTURES = {
    (3, 32, "<"): "i686",
    (21, 64, "<"): "ppc64le",
    (21, 64, ">"): "ppc64",
    (22, 64, ">"): "s390x",
    (40, 32, "<"): "armv7l",
    (62, 64, "<"): "x86_64",
    (183, 64, "<"): "aarch64",
    (243, 64, "<"): "riscv64",
    (258, 64, "<"): "loongarch64",
}
ARCHITECTURES = frozenset(_ARCHITECTURES.values())
# Xtensa, Hexagon, CUDA, Intel graphics, AMD GPUs and BPF: a host program ships these as data.
_DEVICE_MACHINES = frozenset({94, 164, 190, 205, 224, 247})
_ARM_ABI_MASK, _ARM_SOFT_FLOAT = 0x600, 0x200


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    file_size: int
    memory_size: int
    alignment: int


class Section(NamedTuple):
    name: str
    kind: int
    address: int
    offset: int
    size: int


@dataclass(kw_only=True)
class Elf:
    ident: bytes
    bits: int
    order: str
    """The byte order, as `struct` spells it."""
    kind: int
    machine: int
    version: int
    flags: int
    segments: list[Segment] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    interpreter: str = ""
    x86_level: int = 1
    """The x86-64 level that the file says it needs: 1 is the baseline, 3 has AVX2."""

    @property
    def architecture(self) -> str:
        name = _ARCHITECTURES.get((self.machine, self.bits, self.order))
        if name == "armv7l" and self.flags & _ARM_ABI_MASK == _ARM_SOFT_FLOAT:
            return "soft-float Arm"
        return name or f"{self.bits}-bit ELF machine {self.machine}"

    @property
    def is_host_code(self) -> bool:
        """Whether this is a program or a library, not an object, GPU code or a debug file."""
        detached_debug = any(s.name == ".text" and s.kind == _SHT_NOBITS for s in self.sections)
        return (
            self.kind in (ET_EXEC, ET_DYN)
            and self.machine not in _DEVICE_MACHINES
            and not detached_debug
        )

    @property
    def misaligned(self) -> list[Segment]:
        return [load for load in self.of_kind(PT_LOAD) if (load.address - load.offset) % PAGE]

    def of_kind(self, kind: int) -> list[Segment]:
        return [segment for segment in self.segments if segment.kind == kind]

    def offset_of(self, address: int, what: str) -> int:
        # A later segment is mapped over an earlier one.
        for load in reversed(self.of_kind(PT_LOAD)):
            if load.address <= address < load.address + load.file_size:
                return address - load.address + load.offset
        raise CorruptError(f"{what} lies in no loaded segment")


class _Table(NamedTuple):
    offset: int
    entry_size: int
    entries: int


def read_elf(source: Source) -> Elf:
    elf, segments, sections, names_index = _read_header(source)
    if sections.offset and sections.entries:
        word = "Q" if elf.bits == 64 else "I"
        rows = _rows(source, f"{elf.order}II4{word}II2{word}", sections, "section header")
        elf.sections = _sections(source, rows, names_index)
    if not elf.is_host_code:
        return elf
    elf.segments = _segments(source, elf, segments)
    for load in elf.of_kind(PT_LOAD):
        if load.file_size:
            source.require(load.offset, load.file_size, "a LOAD segment")
    for segment in elf.of_kind(PT_INTERP)[:1]:
        name = source.read(segment.offset, min(segment.file_size, PAGE), "the interpreter's name")
        elf.interpreter = name.partition(b"\0")[0].decode(errors="backslashreplace")
    if elf.architecture == "x86_64":
        elf.x86_level = _x86_level(source, elf)
    return elf


def unloaded_part(start: bytes) -> range:
    """Return the offsets from the last segment to the section headers, given a file's start."""
    source = Source.of_bytes(start)
    try:
        elf, segments, sections, _ = _read_header(source)
        ends = [each.offset + each.file_size for each in _segments(source, elf, segments)]
    except CorruptError:
        return range(0)
    return range(max([len(start), *ends]), sections.offset)


def _read_header(source: Source) -> tuple[Elf, _Table, _Table, int]:
    """Also return where the segments and the sections are listed, and which section has names."""
    ident = source.read(0, 16, "the ELF header")
    if ident[:4] != MAGIC or ident[4] not in (1, 2) or ident[5] not in (1, 2):
        raise CorruptError("the ELF header names no known word size and byte order")
    bits, order = 32 * ident[4], "<>"[ident[5] - 1]
    word = "Q" if bits == 64 else "I"
    header = source.unpack(f"{order}HHI3{word}I6H", 16, "the ELF header")
    kind, machine, version, _, segments_at, sections_at, flags, _ = header[:8]
    segment_size, segment_count, section_size, section_count, names_index = header[8:]
    elf = Elf(
        ident=ident,
        bits=bits,
        order=order,
        kind=kind,
        machine=machine,
        version=version,
        flags=flags,
    )
    segments = _Table(segments_at, segment_size, segment_count)
    return elf, segments, _Table(sections_at, section_size, section_count), names_index


def _segments(source: Source, elf: Elf, table: _Table) -> list[Segment]:
    if table.entries > _MAX_SEGMENTS:
        raise CorruptError(f"it has {table.entries} segments; the limit is {_MAX_SEGMENTS}")
    layout = f"{elf.order}II6Q" if elf.bits == 64 else f"{elf.order}8I"
    fields = (0, 1, 2, 3, 5, 6, 7) if elf.bits == 64 else (0, 6, 1, 2, 4, 5, 7)
    rows = _rows(source, layout, table, "program header")
    return [Segment(*(row[index] for index in fields)) for row in rows]


def _rows(source: Source, layout: str, table: _Table, what: str) -> list[tuple[int, ...]]:
    offset, entry_size, count = table
    if count and entry_size != struct.calcsize(layout):
        raise CorruptError(f"a {what} is {entry_size} bytes, not {struct.calcsize(layout)}")
    data = source.read(offset, entry_size * count, f"the {what} table")
    return list(struct.iter_unpack(layout, data))


def _sections(source: Source, rows: list[tuple[int, ...]], names_index: int) -> list[Section]:
    if names_index >= len(rows):
        raise CorruptError("the table of section names does not exist")
    if not names_index:
        return [Section("", row[1], *row[3:6]) for row in rows]
    offset, size = rows[names_index][4:6]
    names = Strings(source.read(offset, size, "the table of section names"))
    return [Section(names.text(row[0]), row[1], *row[3:6]) for row in rows]


def _x86_level(source: Source, elf: Elf) -> int:
    for section in elf.sections:
        if section.name == ".note.gnu.property" and 16 <= section.size <= _MAX_NOTE:
            note = source.read(section.offset, section.size, "the GNU property note")
            _, size, kind = struct.unpack_from("<III", note)
            at, end = 16, min(len(note), 16 + size)
            while kind == _NT_GNU_PROPERTY and at + 12 <= end:
                key, length, value = struct.unpack_from("<III", note, at)
                if key == _X86_ISA_NEEDED:
                    return max(1, int(value & 0xF).bit_length())
                at += 8 + (length + 7) // 8 * 8
            break
    return 1
