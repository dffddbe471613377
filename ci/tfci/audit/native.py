"""Reads a member that is a program or a library."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from tfci.audit import cuda, fast_math, spill
from tfci.audit.binary import INIT_PREFIXES, PYTHON_PREFIXES, CorruptError, Source
from tfci.audit.dynamic import read_dynamic
from tfci.audit.elf import ARCHITECTURES, ET_EXEC, MAGIC, read_elf, unloaded_part
from tfci.audit.member import LINUX, MACOS, WINDOWS, Binary, Member
from tfci.base.errors import UsageError
from tfci.base.text import one_line

_LIBRARY_NAME = re.compile(r"\.so(\.[0-9][\w.]*)?$")
_MACH_O = (
    *(bytes([first]) + b"\xfa\xed\xfe" for first in (0xCE, 0xCF)),
    *(b"\xfe\xed\xfa" + bytes([last]) for last in (0xCE, 0xCF)),
    # A Java class starts like a universal file, but has 45 or more in place of the count of slices.
    *(b"\xca\xfe\xba" + bytes([last, 0, 0, 0, n]) for last in (0xBE, 0xBF) for n in range(1, 9)),
)
_LOADING_CALLS = (b"RTLD_", b"DLL(", b"LoadLibrary", b"load_library(", b"dlopen")
_QUOTED_WORD = re.compile(rb"""(?<=["'/])[\w+-]{2,80}(?=["'.{%])""")
_DLL_PATH_CALLS = (b"add_dll_directory", b"DllDirectory")


def note_python(member: Member, source: bytes) -> None:
    """Note in `member` what this Python code, or this block of it, does with native files."""
    if any(call in source for call in _LOADING_CALLS):
        member.loads_libraries = True
        member.loader_words |= {word.decode().lower() for word in _QUOTED_WORD.findall(source)}
    member.extends_dll_path |= any(call in source for call in _DLL_PATH_CALLS)
    member.changes_modes |= b"chmod" in source


def is_native(first_block: bytes) -> bool:
    return bool(system_of(first_block))


def system_of(first_block: bytes) -> str:
    """Return the system whose format the file has, or "" for any other file."""
    if first_block.startswith(MAGIC):
        return LINUX
    if first_block.startswith(_MACH_O):
        return MACOS
    if first_block.startswith(b"MZ"):
        header = int.from_bytes(first_block[60:64], "little")
        if first_block[header : header + 4] == b"PE\0\0":
            return WINDOWS
    return ""


def read_native(
    member: Member,
    blocks: Iterator[bytes],
    again: Callable[[], Iterator[bytes]],
    *,
    wheel_file: str,
) -> None:
    """Take all of `blocks`, and note in `member` what they hold. `again` gives them once more."""
    first = next(blocks)
    system = system_of(first)
    unused = unloaded_part(first) if system == LINUX else range(0)
    try:
        try:
            _store_and_read(member, system, itertools.chain([first], blocks), unused)
        except spill.NotKeptError:
            _store_and_read(member, system, again(), range(0))
    except CorruptError as error:
        member.corrupt = str(error)
        if system == LINUX and _is_meant_to_load(member.name):
            raise UsageError(
                one_line(f"{wheel_file}: {member.name} is a corrupt ELF file: {error}."),
                hint="Build it again, and check the steps that copy, strip or patch it.",
            ) from error


def _is_meant_to_load(name: str) -> bool:
    return bool(_LIBRARY_NAME.search(name)) or ".data/scripts/" in name


def _store_and_read(member: Member, system: str, blocks: Iterable[bytes], unused: range) -> None:
    with spill.stored(member.name, member.size, blocks, unused=unused) as source:
        _read(member, system, source)


def _read(member: Member, system: str, source: Source) -> None:
    # macholib and pefile are slow to import, and most wheels need neither.
    if system == MACOS:
        from tfci.audit.macos.reader import read_mach_o

        member.code = read_mach_o(member.name, source)
    elif system == WINDOWS:
        from tfci.audit.windows.reader import read_pe

        member.code = read_pe(member.name, source)
    else:
        member.binary = read_binary(member.name, source)
        if member.binary.elf.is_host_code and not _is_firmware(member.binary):
            member.code = member.binary


def _is_firmware(binary: Binary) -> bool:
    """A tool for microcontrollers carries their programs as data."""
    is_foreign = binary.elf.architecture not in ARCHITECTURES
    is_static = binary.is_program and not binary.dynamic.needed
    return is_static and (is_foreign or binary.path.lower().endswith((".elf", ".axf")))


def read_binary(path: str, source: Source) -> Binary:
    """Read an ELF file, or raise `CorruptError`."""
    elf = read_elf(source)
    binary = Binary(path=path, system=LINUX, cpus=[elf.architecture], elf=elf)
    if not elf.is_host_code:
        return binary
    try:
        binary.dynamic = read_dynamic(source, elf)
        binary.flushes_to_zero = fast_math.in_elf(source, elf, binary.dynamic)
    except CorruptError:
        # Misaligned segments displace every table. That cause is reported, not its effect.
        if not elf.misaligned:
            raise
    _summarize(binary)
    for section in elf.sections:
        if section.name == cuda.SECTION:
            try:
                binary.gpu_targets = cuda.read_targets(source, section)
            except CorruptError as error:
                binary.gpu_fault = str(error)
            break
    return binary


def _summarize(binary: Binary) -> None:
    elf, dynamic = binary.elf, binary.dynamic
    # Old linkers set no PIE flag. A few libraries, such as libcap, name an interpreter too.
    is_old_pie = bool(elf.interpreter) and not _LIBRARY_NAME.search(binary.path)
    binary.is_program = elf.kind == ET_EXEC or dynamic.is_pie or is_old_pie
    binary.library_names = [name.rpartition("/")[2] for name in dynamic.needed]
    binary.search_path = dynamic.runpath or dynamic.rpath
    binary.python_exports = dynamic.python_exports
    binary.init_functions = sorted(n for n in dynamic.python_exports if n.startswith(INIT_PREFIXES))
    binary.python_imports = {
        item.name
        for item in dynamic.imports
        if item.name.startswith(PYTHON_PREFIXES) and not item.weak
    }
