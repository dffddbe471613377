"""Reads a Mach-O file with macholib's structures (see Apple's <mach-o/loader.h>).

macholib's own loader reads every section into memory, and trusts each count and size. So the
walk over the load commands is here, and every read of it is checked.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from macholib import mach_o
from macholib.ptypes import sizeof

from tfci.audit import fast_math
from tfci.audit.binary import INIT_PREFIXES, CorruptError, Source
from tfci.audit.macos import signature, symbols
from tfci.audit.macos.image import MachO, Slice
from tfci.audit.member import MACOS

_CPUS = {7: "i386", 0x1000007: "x86_64", 0x100000C: "arm64", 18: "ppc", 0x1000012: "ppc64"}
_SUBTYPE_MASK, _ARM64E = 0xFFFFFF, 2
_PLATFORMS = {1: "macOS", 2: "iOS", 3: "tvOS", 4: "watchOS", 6: "Mac Catalyst", 7: "iOS Simulator"}
_OLD_MINIMUMS = {mach_o.LC_VERSION_MIN_MACOSX: "macOS", mach_o.LC_VERSION_MIN_IPHONEOS: "iOS"}
_NEEDS = (mach_o.LC_LOAD_DYLIB, mach_o.LC_REEXPORT_DYLIB, mach_o.LC_LOAD_UPWARD_DYLIB)
_LOADABLE = (mach_o.MH_EXECUTE, mach_o.MH_DYLIB, mach_o.MH_BUNDLE)
_HEADERS = {
    mach_o.MH_MAGIC: (mach_o.mach_header, ">"),
    mach_o.MH_CIGAM: (mach_o.mach_header, "<"),
    mach_o.MH_MAGIC_64: (mach_o.mach_header_64, ">"),
    mach_o.MH_CIGAM_64: (mach_o.mach_header_64, "<"),
}
_SECTIONS = {mach_o.LC_SEGMENT: mach_o.section, mach_o.LC_SEGMENT_64: mach_o.section_64}
_CONSTRUCTOR_LAYOUTS = {0x9: "<Q", 0x16: "<I"}  # S_MOD_INIT_FUNC_POINTERS, S_INIT_FUNC_OFFSETS
_HAS_INSTRUCTIONS = 0x80000400
_FIXUP_TARGET = (1 << 36) - 1  # A chained fixup keeps its link to the next in the upper bits.
_MAX_COMMANDS, _MAX_SECTIONS, _MAX_PATH = 4096, 255, 4096


def read_mach_o(path: str, source: Source) -> MachO | None:
    """Return None for an object, an archive or a debug file. Raise `CorruptError`."""
    slices: dict[str, Slice] = {}
    for part in _parts(source):
        if part.read(0, 4, "the Mach-O header") == b"!<ar":
            return None
        if found := _SliceReader(part).read():
            # dyld falls back on the plain slice where a second one is for newer processors.
            slices.setdefault(found.cpu, found)
    if not slices:
        return None
    every = list(slices.values())
    exports = set.intersection(*(item.python_exports for item in every))
    needed = (name.rpartition("/")[2] for item in every for name in item.needed)
    return MachO(
        path=path,
        system=MACOS,
        cpus=list(slices),
        slices=slices,
        is_program=every[0].is_program,
        library_names=list(dict.fromkeys(needed)),
        search_path=every[0].rpaths,
        init_functions=sorted(name for name in exports if name.startswith(INIT_PREFIXES)),
        python_imports={name for item in every for name in item.python_imports},
        python_exports=exports,
        flushes_to_zero=any(item.flushes_to_zero for item in every),
    )


def _structure(source: Source, kind: Any, offset: int, what: str, order: str = ">") -> Any:
    return kind.from_str(source.read(offset, sizeof(kind), what), _endian_=order)


def _parts(source: Source) -> Iterator[Source]:
    header = _structure(source, mach_o.fat_header, 0, "the Mach-O header")
    kind = {mach_o.FAT_MAGIC: mach_o.fat_arch, mach_o.FAT_MAGIC_64: mach_o.fat_arch64}.get(
        header.magic
    )
    if not kind:
        yield source
        return
    for index in range(header.nfat_arch):
        at = sizeof(mach_o.fat_header) + index * sizeof(kind)
        entry = _structure(source, kind, at, "the list of slices")
        yield source.part(entry.offset, entry.size, "a slice")


class _SliceReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        (magic,) = source.unpack(">I", 0, "the Mach-O header")
        if magic not in _HEADERS:
            raise CorruptError("a slice has no Mach-O header")
        self._header_kind, self._order = _HEADERS[magic]
        self._header = _structure(source, self._header_kind, 0, "the Mach-O header", self._order)
        self._slice = Slice(cpu=self._cpu(), is_program=self._header.filetype == mach_o.MH_EXECUTE)
        self._sections: list[Any] = []
        self._last: dict[int, Any] = {}

    def read(self) -> Slice | None:
        if self._header.filetype not in _LOADABLE:
            return None
        for number, command, body in self._commands():
            self._note(number, command, body)
            self._last[number] = command
        result = self._slice
        result.has_machine_code = any(
            s.size and s.flags & _HAS_INSTRUCTIONS for s in self._sections
        )
        result.flushes_to_zero = fast_math.starts_at_any(
            self._source, self._constructors(), result.cpu
        )
        self._read_symbols()
        if blob := self._last.get(mach_o.LC_CODE_SIGNATURE):
            result.is_signed = True
            if result.cpu == "arm64":
                result.signature_fault = signature.fault(self._source, blob.dataoff, blob.datasize)
        return result

    def _cpu(self) -> str:
        name = _CPUS.get(self._header.cputype, f"Mach-O CPU type {self._header.cputype}")
        if name == "arm64" and self._header.cpusubtype & _SUBTYPE_MASK == _ARM64E:
            return "arm64e"  # Only Apple's own programs may use it.
        return name

    def _commands(self) -> Iterator[tuple[int, Any, Source]]:
        """Yield the number, the structure and the bytes of each command that macholib knows."""
        what = "a load command"
        if self._header.ncmds > _MAX_COMMANDS:
            raise CorruptError(f"it has more than {_MAX_COMMANDS} load commands")
        table = self._source.part(sizeof(self._header_kind), self._header.sizeofcmds, what)
        at, head_size = 0, sizeof(mach_o.load_command)
        for _ in range(self._header.ncmds):
            head = _structure(table, mach_o.load_command, at, what, self._order)
            if head.cmdsize < head_size:
                raise CorruptError(f"{what} is shorter than its own header")
            body = table.part(at, head.cmdsize, what)
            if kind := mach_o.LC_REGISTRY.get(head.cmd):
                yield head.cmd, _structure(body, kind, head_size, what, self._order), body
            at += head.cmdsize

    def _note(self, number: int, command: Any, body: Source) -> None:
        result = self._slice
        if number in _SECTIONS:
            self._note_segment(command, body, _SECTIONS[number])
        elif number in _NEEDS:
            result.needed.append(_text(body, command.name))
        elif number == mach_o.LC_ID_DYLIB:
            result.install_name = _text(body, command.name)
        elif number == mach_o.LC_RPATH:
            result.rpaths.append(_text(body, command.path))
        elif number == mach_o.LC_BUILD_VERSION:
            platform = _PLATFORMS.get(command.platform, f"Apple platform {command.platform}")
            # A library for both macOS and Catalyst has this command twice.
            if platform == "macOS" or number not in self._last:
                result.platform, result.minimum = platform, _version(command.minos)
        elif number in _OLD_MINIMUMS:
            result.platform, result.minimum = _OLD_MINIMUMS[number], _version(command.version)

    def _note_segment(self, segment: Any, body: Source, kind: Any) -> None:
        if segment.filesize:
            self._source.require(segment.fileoff, segment.filesize, "a segment")
        if len(self._sections) + segment.nsects > _MAX_SECTIONS:
            raise CorruptError(f"it has more than {_MAX_SECTIONS} sections")
        start = sizeof(mach_o.load_command) + sizeof(segment)
        for index in range(segment.nsects):
            at = start + index * sizeof(kind)
            self._sections.append(_structure(body, kind, at, "a section header", self._order))

    def _constructors(self) -> Iterator[int]:
        """Yield their offsets. A library's code starts the file at address 0, so these agree."""
        for kind, layout in _CONSTRUCTOR_LAYOUTS.items():
            for section in [s for s in self._sections if s.flags & 0xFF == kind][:1]:
                for value in fast_math.pointers(self._source, section.offset, section.size, layout):
                    yield value & _FIXUP_TARGET

    def _read_symbols(self) -> None:
        result, last = self._slice, self._last
        table, ranges = last.get(mach_o.LC_SYMTAB), last.get(mach_o.LC_DYSYMTAB)
        info = last.get(mach_o.LC_DYLD_INFO_ONLY) or last.get(mach_o.LC_DYLD_INFO)
        trie = None
        if command := last.get(mach_o.LC_DYLD_EXPORTS_TRIE):
            trie = self._source.read(command.dataoff, command.datasize, "the table of exports")
        elif info:
            trie = self._source.read(info.export_off, info.export_size, "the table of exports")
        if trie is not None:
            result.python_exports = symbols.python_names_in_trie(trie)
        if not table:
            return
        names = symbols.Table(
            self._source,
            entries=table.symoff,
            strings=self._source.part(table.stroff, table.strsize, "the string table"),
            order=self._order,
            is_64_bit=self._header_kind is mach_o.mach_header_64,
        )
        imports = exports = (0, table.nsyms)
        if ranges:
            imports = (ranges.iundefsym, ranges.nundefsym)
            exports = (ranges.iextdefsym, ranges.nextdefsym)
        result.python_imports = names.python_names(*imports, defined=False)
        if trie is None:
            result.python_exports = names.python_names(*exports, defined=True)


def _text(body: Source, offset: int) -> str:
    data = body.read(offset, min(body.size - offset, _MAX_PATH), "a name in a load command")
    return data.partition(b"\0")[0].decode(errors="backslashreplace")


def _version(packed: int) -> tuple[int, int]:
    return packed >> 16, packed >> 8 & 0xFF
