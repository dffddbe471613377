"""Reads a PE file with pefile (see Microsoft's "PE Format").

pefile builds an object for each symbol, and silently stops at 8,192 of them. So it reads the
headers and the names of the DLLs, and the few symbols that concern Python are picked out here.
"""

from __future__ import annotations

import bisect
import itertools
import re
import struct
from collections.abc import Iterator
from typing import Any

import pefile

from tfci.audit import fast_math
from tfci.audit.binary import INIT_PREFIXES, CorruptError, Source
from tfci.audit.member import WINDOWS, Code

_CPUS = {0x14C: "x86", 0x8664: "amd64", 0xAA64: "arm64", 0x1C4: "arm32", 0x200: "ia64"}
_EXPORTS, _IMPORTS, _DOTNET = 0, 1, 14
_IL_ONLY = 0x1
_PYTHON_DLL = re.compile(r"python[23][0-9]*t?(?:_d)?\.dll")
_MAX_READS = 50_000
_MAX_READ = 16 * 1024**2
_MAX_DLLS = 1024
_LONGEST_NAME = 256
_GNU_LINKER = 2
_CONSTRUCTORS_TAIL = 64 * 1024


class _Bytes:
    """Looks like the file's bytes to pefile, but reads on demand, and only so often."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._reads = itertools.count()

    def __len__(self) -> int:
        return self._source.size

    def __getitem__(self, wanted: slice) -> bytes:
        if next(self._reads) > _MAX_READS:
            raise CorruptError("one of its tables has no end")
        start, stop, _ = wanted.indices(len(self))
        return self._source.read(start, max(0, min(stop - start, _MAX_READ)), "a table")


def read_pe(path: str, source: Source) -> Code:
    """Raise `CorruptError` for a file that Windows would not load."""
    try:
        pe = pefile.PE(data=_Bytes(source), fast_load=True)
        return _Reader(source, pe).read(path)
    except pefile.PEFormatError as error:
        raise CorruptError(f"it breaks the PE format ({str(error.value).rstrip('.')})") from error


class _Reader:
    def __init__(self, source: Source, pe: Any) -> None:
        self._source, self._pe = source, pe

    def read(self, path: str) -> Code:
        pe, header = self._pe, self._pe.FILE_HEADER
        if pe.PE_TYPE is None or len(pe.sections) != header.NumberOfSections:
            raise CorruptError("its headers are damaged or cut short")
        for section in pe.sections:
            if section.SizeOfRawData:
                self._source.require(section.PointerToRawData, section.SizeOfRawData, "a section")
        cpu = _CPUS.get(header.Machine, f"PE machine {header.Machine:#x}")
        code = Code(
            path=path,
            system=WINDOWS,
            cpus=[] if self._fits_every_cpu(cpu) else [cpu],
            is_program=not header.IMAGE_FILE_DLL,
            init_functions=sorted(self._init_functions()),
            flushes_to_zero=fast_math.starts_at_any(self._source, self._constructors(), cpu),
        )
        for entry in self._imported_dlls():
            name = entry.dll.decode(errors="backslashreplace").lower()
            if name not in code.library_names:
                code.library_names.append(name)
            if _PYTHON_DLL.fullmatch(name):
                code.python_dll = name
                code.python_imports.update(self._imported_names(entry.struct))
        return code

    def _directory(self, index: int) -> int:
        entries = self._pe.OPTIONAL_HEADER.DATA_DIRECTORY
        return int(entries[index].VirtualAddress) if index < len(entries) else 0

    def _unpack(self, layout: str, address: int, what: str) -> tuple[Any, ...]:
        return self._source.unpack(layout, self._pe.get_offset_from_rva(address), what)

    def _name(self, address: int) -> str:
        data = self._pe.get_data(address, _LONGEST_NAME)
        return str(data.partition(b"\0")[0].decode(errors="backslashreplace"))

    def _fits_every_cpu(self, cpu: str) -> bool:
        """A .NET assembly says x86 whatever it runs on, and a DLL of resources has no code."""
        if cpu == "x86" and (address := self._directory(_DOTNET)):
            return bool(self._unpack("<16xI", address, "the .NET header")[0] & _IL_ONLY)
        return not any(section.IMAGE_SCN_MEM_EXECUTE for section in self._pe.sections)

    def _imported_dlls(self) -> list[Any]:
        """Those that are loaded with the file. One that is loaded on demand may be absent."""
        address = self._directory(_IMPORTS)
        if not address:
            return []
        self._unpack("<20x", address, "the table of imports")  # pefile would only warn.
        entries: list[Any] = self._pe.parse_import_directory(address, 0, dllnames_only=True)
        if len(entries) > _MAX_DLLS or any(entry.dll == b"*invalid*" for entry in entries):
            raise CorruptError("the table of imports is damaged")
        return entries

    def _imported_names(self, descriptor: Any) -> Iterator[str]:
        layout = "<Q" if self._pe.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS else "<I"
        width = struct.calcsize(layout)
        by_number = 1 << 8 * width - 1
        start = descriptor.OriginalFirstThunk or descriptor.FirstThunk
        for address in range(start, start + width * _MAX_READS, width):
            (entry,) = self._unpack(layout, address, "the table of imports")
            if not entry:
                return
            if not entry & by_number:
                yield self._name(entry + 2)  # A hint of two bytes comes first.
        raise CorruptError("the table of imports has no end")

    def _init_functions(self) -> Iterator[str]:
        """The names are sorted, and Windows too finds one by bisection."""
        what = "the table of exports"
        address = self._directory(_EXPORTS)
        if not address:
            return
        count, table = self._unpack("<24xI4xI", address, what)

        def name(index: int) -> str:
            return self._name(self._unpack("<I", table + 4 * index, what)[0])

        for prefix in INIT_PREFIXES:
            following = map(name, range(bisect.bisect_left(range(count), prefix, key=name), count))
            for found in following:
                if not found.startswith(prefix):
                    break
                yield found

    def _constructors(self) -> Iterator[int]:
        """Yield the offsets of the constructors of a file that MinGW's GCC has linked.

        No header names their list. It starts with -1, and ends .text or, of late, .rdata.
        """
        pe = self._pe
        if pe.OPTIONAL_HEADER.MajorLinkerVersion != _GNU_LINKER:
            return
        base = pe.OPTIONAL_HEADER.ImageBase
        by_name = {section.Name.rstrip(b"\0"): section for section in pe.sections}
        text = by_name.get(b".text")
        for section in (text, by_name.get(b".rdata")):
            if not text or not section:
                continue
            size = min(section.SizeOfRawData, _CONSTRUCTORS_TAIL)
            start = section.PointerToRawData + section.SizeOfRawData - size
            in_list = False
            for value in fast_math.pointers(self._source, start, size):
                inside = value - base - text.VirtualAddress
                if in_list and 0 <= inside < text.SizeOfRawData:
                    yield text.PointerToRawData + inside
                else:
                    in_list = value == 2**64 - 1
