"""Rules about files that should be programs or libraries, but cannot serve as such."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from tfci.audit.member import LINUX, MACOS, WINDOWS, Member
from tfci.audit.modules import is_named_as_module, module_name
from tfci.audit.native import system_of
from tfci.audit.rules import finding
from tfci.audit.usage import Usage, is_sample
from tfci.audit.wheel import scheme_of
from tfci.base.findings import Finding, Severity

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LARGEST_POINTER = 1024
_NATIVE_NAMES = {
    LINUX: re.compile(r"\.so(\.[0-9][\w.]*)?$"),
    MACOS: re.compile(r"\.(so|dylib)$"),
    WINDOWS: re.compile(r"\.(pyd|dll|exe)$", re.IGNORECASE),
}
_PLAIN_TEXT = (".py", ".pyi", ".h", ".hpp", ".inc", ".json")  # Most of a large wheel's files.
_FETCH = "Run `git lfs pull` before the build. With actions/checkout, set `lfs: true`."


def check_stand_ins(members: list[Member], system: str, usage: Usage) -> Iterator[Finding]:
    """Report what is named like native code and is none. `system` is "" for a pure wheel."""
    for member in members:
        if member.code or (member.name.endswith(_PLAIN_TEXT) and not _is_lfs_pointer(member)):
            continue
        name = member.name
        systems = [key for key, pattern in _NATIVE_NAMES.items() if pattern.search(name)]
        file = posixpath.basename(name)
        file = file.lower() if system == WINDOWS else file
        is_needed = file in usage.needed_names and file not in usage.by_name
        is_ours = (system in systems or (bool(systems) and not system)) and not is_sample(name)
        is_opened = is_needed or (is_ours and is_named_as_module(name))
        if _is_lfs_pointer(member):
            yield _lfs_pointer(name, is_code=is_ours or is_needed)
        elif member.corrupt:
            is_script = scheme_of(name) == "scripts"
            yield _corrupt(member, "error" if is_opened or is_ours or is_script else "warning")
        elif is_opened or (is_ours and _is_suspect(member, system)):
            is_library = not member.size and usage.loads_by_hand and not file.endswith(".exe")
            yield finding(
                "unloadable",
                name,
                f"It is {_kind(member, system or systems[0])}, so the loader refuses it.",
                "Put the real file there, not an object, a link or a placeholder.",
                severity="error" if is_opened or is_library else "warning",
            )


def _is_lfs_pointer(member: Member) -> bool:
    return member.size <= _LARGEST_POINTER and member.head.startswith(_LFS_POINTER)


def _is_suspect(member: Member, system: str) -> bool:
    """On Linux, libNAME.so may be a linker script, which is text."""
    name = module_name(member.name)
    is_linker_script = member.head.lstrip().startswith((b"INPUT", b"GROUP", b"OUTPUT", b"/*"))
    if member.binary:  # GPU code is often named like a library.
        return bool(system and name and not name.name.startswith("lib"))
    return not is_linker_script and not system_of(member.head)


def _kind(member: Member, system: str) -> str:
    if not member.size:
        return "an empty file"
    if member.binary:
        return "an ELF file, but no shared library"
    return {LINUX: "no ELF file", MACOS: "no Mach-O library", WINDOWS: "no PE file"}[system]


def _lfs_pointer(name: str, *, is_code: bool) -> Finding:
    if is_code:
        return finding(
            "unloadable", name, "It is a Git LFS pointer, which is text, so it cannot load.", _FETCH
        )
    return finding(
        "lfs-pointer",
        name,
        "It is a Git LFS pointer, so whatever reads it gets three lines of text, not the file.",
        _FETCH,
        severity="warning" if is_sample(name) else "error",
    )


def _corrupt(member: Member, severity: Severity) -> Finding:
    return finding(
        "unloadable",
        member.name,
        f"It starts like a program or a library, but cannot be loaded or checked: {member.corrupt}.",
        "If it is meant to run, build it again, and check the steps that copy, strip or patch it.",
        severity=severity,
    )


def check_exec_bits(members: list[Member], system: str, usage: Usage) -> Iterator[Finding]:
    """pip gives a file its exec bit only if the archive has it, even among the scripts."""
    if system == WINDOWS:
        return
    own = set(usage.own)
    menders = {posixpath.dirname(member.name) for member in members if member.changes_modes}
    for member in members:
        if member.mode & 0o111:
            continue
        code = member.code
        is_program = bool(code and code.is_program and code.system != WINDOWS)
        if scheme_of(member.name) == "scripts":
            if is_program or member.head.startswith(b"#!"):
                yield _not_executable(member, "error")
        elif is_program and code in own and not is_sample(member.name):
            may_be_mended = not menders.isdisjoint(_folders_above(member.name))
            if not may_be_mended:
                yield _not_executable(member, "warning")


def _folders_above(path: str) -> Iterator[str]:
    while "/" in path:
        path = path.rpartition("/")[0]
        yield path


def _not_executable(member: Member, severity: Severity) -> Finding:
    return finding(
        "exec-bit",
        member.name,
        'It is a program without its exec bit, so running it fails with "Permission denied".',
        "Run `chmod +x` on it before the wheel is packed, and pack it on Linux or macOS. Copies "
        "made by `shutil.copyfile` or actions/upload-artifact lose the bit.",
        severity=severity,
    )
