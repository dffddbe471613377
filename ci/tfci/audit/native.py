"""Reads a member that is a program or a library."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator

from tfci.audit import cuda
from tfci.audit.binary import CorruptError, Source
from tfci.audit.dynamic import read_dynamic
from tfci.audit.elf import MAGIC, read_elf
from tfci.audit.member import Binary, Member
from tfci.base.errors import MachineError, UsageError
from tfci.base.text import one_line

_IN_MEMORY = 8 * 1024**2
_LIBRARY_NAME = re.compile(r"\.so(\.[0-9][\w.]*)?$")
_LOADING_CALLS = (b"RTLD_", b"DLL(", b"LoadLibrary", b"load_library(", b"dlopen")
_DLL_PATH_CALLS = (b"add_dll_directory", b"DllDirectory")


def note_python(member: Member, source: bytes) -> None:
    """Note in `member` what this Python code, or this block of it, does with native files."""
    member.loads_libraries |= any(call in source for call in _LOADING_CALLS)
    member.extends_dll_path |= any(call in source for call in _DLL_PATH_CALLS)
    member.changes_modes |= b"chmod" in source


def is_native(first_block: bytes) -> bool:
    return first_block.startswith(MAGIC)


def read_native(member: Member, blocks: Iterator[bytes], *, wheel_file: str) -> None:
    """Take all of `blocks`, and note in `member` what they hold."""
    try:
        member.binary = _read_blocks(member, blocks)
    except CorruptError as error:
        member.corrupt = str(error)
        if _is_meant_to_load(member.name):
            raise UsageError(
                one_line(f"{wheel_file}: {member.name} is a corrupt ELF file: {error}."),
                hint="Build it again, and check the steps that copy, strip or patch it.",
            ) from error


def _is_meant_to_load(name: str) -> bool:
    return bool(_LIBRARY_NAME.search(name)) or ".data/scripts/" in name


def _read_blocks(member: Member, blocks: Iterator[bytes]) -> Binary:
    if member.size <= _IN_MEMORY:
        return read_binary(member.name, Source.of_bytes(b"".join(blocks)))
    try:
        with tempfile.TemporaryFile(prefix="tfci-audit-") as spill:
            spill.writelines(blocks)
            spill.flush()
            return read_binary(member.name, Source.of_file(spill.fileno()))
    except OSError as error:
        raise MachineError(
            one_line(f"{member.name} cannot be put in a temporary file: {error.strerror}."),
            hint="Free some space, or set TMPDIR to a folder on a larger disk.",
        ) from error


def read_binary(path: str, source: Source) -> Binary:
    """Read an ELF file, or raise `CorruptError`."""
    binary = Binary(path=path, elf=read_elf(source))
    if not binary.elf.is_host_code:
        return binary
    try:
        binary.dynamic = read_dynamic(source, binary.elf)
    except CorruptError:
        # Misaligned segments displace every table. That cause is reported, not its effect.
        if not binary.elf.misaligned:
            raise
    for section in binary.elf.sections:
        if section.name == cuda.SECTION:
            try:
                binary.gpu_targets = cuda.read_targets(source, section)
            except CorruptError as error:
                binary.gpu_fault = str(error)
            break
    return binary
