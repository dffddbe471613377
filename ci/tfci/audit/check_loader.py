"""Rules about one binary by itself: what the loader refuses, and what only wastes or clashes."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from tfci.audit import elf as abi
from tfci.audit.dynamic import symbol_key
from tfci.audit.member import Binary
from tfci.audit.rules import finding, some
from tfci.base.findings import Finding, Severity
from tfci.base.sizes import format_size

_REBUILD = "Link it again as an ordinary shared library, with -shared -fPIC."
_LAYOUT = "Strip before patchelf, not after it, and use a recent patchelf."
_DEBUG_SECTIONS = (".debug_", ".zdebug_")
_DEBUG_WORTH_SAYING = 1024**2
_SPARE_STATIC_TLS = 1664
_LARGE_PAGE = 64 * 1024
_STACK_EXECUTES_BY_DEFAULT = ("x86_64", "i686", "armv7l", "s390x")
_INTERPRETER = re.compile(r"/lib(?:64)?/(?:ld-linux[\w-]*|ld64|ld-musl-\w+)\.so\.[0-9]")
_RUNTIME_LIBRARY = re.compile(r"lib(?:stdc\+\+|c\+\+|gcc_s|unwind)")
# The runtime alone defines these, unlike the templates of std that any C++ library instantiates.
_RUNTIME_SYMBOLS = (
    "__cxa_throw",
    "__cxa_begin_catch",
    "__cxa_guard_acquire",
    "__gxx_personality_v0",
    "__dynamic_cast",
    "_Unwind_Resume",
    "_ZSt9terminatev",
    "_ZNSt6localeC1Ev",
    "_ZNSt8ios_base4InitC1Ev",
    "_ZTVN10__cxxabiv117__class_type_infoE",
)


def check_loadable(binary: Binary, *, is_opened: bool, is_musl: bool) -> Iterator[Finding]:
    """`is_opened` says that the file is loaded into another program, so it must be a library."""
    for message, fix in (*_header_faults(binary.elf), *_segment_faults(binary.elf)):
        yield finding(
            "unloadable", binary.path, f"{message} The loader refuses it or crashes.", fix
        )
    elf, dynamic = binary.elf, binary.dynamic
    is_program = elf.kind == abi.ET_EXEC or dynamic.is_pie

    def fault(message: str, fix: str = _REBUILD, severity: Severity = "error") -> Finding:
        return finding("unloadable", binary.path, message, fix, severity=severity)

    if is_opened and is_program:
        yield fault("It is a program (ET_EXEC or PIE), which cannot be loaded as a library.")
    elif is_opened and not any(s.file_size for s in elf.of_kind(abi.PT_DYNAMIC)):
        yield fault("It has no dynamic segment, so dlopen refuses it.")
    if is_opened and dynamic.forbids_dlopen:
        yield fault("It is marked DF_1_NOOPEN, so dlopen refuses it.", "Drop `-z nodlopen`.")
    if is_program and elf.interpreter and not _INTERPRETER.fullmatch(elf.interpreter):
        yield fault(
            f"Its loader is {elf.interpreter}, which other machines lack.",
            "Set the system's own with `patchelf --set-interpreter`.",
        )
    versions = {need.version for need in dynamic.version_needs}
    if (
        dynamic.packed_relocations
        and "libc.so.6" in dynamic.needed
        and "GLIBC_ABI_DT_RELR" not in versions
    ):
        yield fault(
            "It has DT_RELR relocations without GLIBC_ABI_DT_RELR: glibc before 2.36 crashes on "
            "it, and later ones refuse it.",
            "Link without --pack-dyn-relocs.",
        )
    if dynamic.text_relocations:
        yield fault(
            "It has text relocations, which musl and SELinux do not allow.",
            "Compile all of it with -fPIC.",
            "error" if is_musl else "warning",
        )
    tls = sum(segment.memory_size for segment in elf.of_kind(abi.PT_TLS))
    if dynamic.static_tls and tls > _SPARE_STATIC_TLS and not is_program:
        yield fault(
            f"It uses static TLS and has {tls} bytes of thread-local data; dlopen can find room "
            f"for about {_SPARE_STATIC_TLS}.",
            "Compile without -ftls-model=initial-exec.",
            "warning",  # The flag may be due to another library's variable.
        )
    fits_large_pages = not any(
        (s.address - s.offset) % _LARGE_PAGE for s in elf.of_kind(abi.PT_LOAD)
    )
    if elf.architecture in ("aarch64", "ppc64le") and not fits_large_pages:
        yield fault(
            "Its segments are not aligned for kernels with 64 KiB pages, such as RHEL 8's.",
            "Link with -z max-page-size=65536, and give patchelf --page-size 65536.",
            "warning",
        )


def _header_faults(elf: abi.Elf) -> Iterator[tuple[str, str]]:
    os_abi, abi_version = elf.ident[7], elf.ident[8]
    if os_abi not in (0, 3) and not (elf.architecture == "armv7l" and os_abi == 64):
        yield f"Its OS ABI is {os_abi}, not System V or GNU.", "Build it for Linux."
    elif abi_version > (3 if os_abi == 3 else 0):
        yield f"Its ABI version is {abi_version}, which glibc does not know.", _REBUILD
    if elf.ident[6] != 1 or elf.version != 1:
        yield "Its ELF version is not 1.", _REBUILD
    if any(elf.ident[9:]):
        yield "The padding of its ELF header is not zero.", _REBUILD


def _segment_faults(elf: abi.Elf) -> Iterator[tuple[str, str]]:
    loads = elf.of_kind(abi.PT_LOAD)
    if not loads:
        yield "It has no LOAD segment.", _REBUILD
    # Before 2.35 glibc demands a segment's own alignment, not only the page's.
    for load in loads:
        if (load.address - load.offset) % max(load.alignment, abi.PAGE):
            yield (
                f"The LOAD segment at offset {load.offset:#x} is not aligned with its address "
                f"{load.address:#x}.",
                _LAYOUT,
            )
        if load.file_size > load.memory_size:
            yield f"The LOAD segment at {load.address:#x} is larger than its memory.", _LAYOUT
    for low, high in itertools.pairwise(load for load in loads if load.memory_size):
        if high.address < low.address + low.memory_size:
            yield (
                f"The LOAD segments at {low.address:#x} and {high.address:#x} overlap or are out "
                "of order.",
                _LAYOUT,
            )


def check_stack(binary: Binary, *, is_opened: bool) -> Iterator[Finding]:
    """`is_opened` says that Python may load it. A program and its libraries may have such a stack."""
    elf = binary.elf
    stacks = elf.of_kind(abi.PT_GNU_STACK)
    if any(stack.flags & abi.PF_X for stack in stacks):
        cause = "Its GNU_STACK segment asks for an executable stack"
    elif not stacks and elf.architecture in _STACK_EXECUTES_BY_DEFAULT:
        cause = "It has no GNU_STACK segment, which means an executable stack"
    else:
        return
    harm = "glibc 2.41 and later refuse to dlopen it" if is_opened else "SELinux may refuse it"
    yield finding(
        "executable-stack",
        binary.path,
        f"{cause}; {harm}.",
        "Link with -Wl,-z,noexecstack. The usual cause is an assembly file.",
        severity="error" if is_opened else "warning",
    )


def check_debug(binaries: list[Binary]) -> Iterator[Finding]:
    sizes = {
        binary.path: sum(s.size for s in binary.elf.sections if s.name.startswith(_DEBUG_SECTIONS))
        for binary in binaries
    }
    total = sum(sizes.values())
    if total >= _DEBUG_WORTH_SAYING:
        first, *others = sorted(filter(sizes.get, sizes), key=lambda path: -sizes[path])
        in_all = (
            f" With {some(others, most=3)}, it comes to {format_size(total)}." if others else ""
        )
        yield finding(
            "debug-sections",
            first,
            f"It has {format_size(sizes[first])} of debug sections, which every user downloads and "
            f"stores.{in_all}",
            "Remove them with `strip --strip-debug`, before the wheel is repaired.",
            severity="warning",
        )


def check_runtime_exports(binary: Binary) -> Iterator[Finding]:
    if _RUNTIME_LIBRARY.match(binary.basename) or binary.elf.interpreter:
        return
    names = {symbol_key(name): name for name in _RUNTIME_SYMBOLS}
    if exported := sorted(
        names[key] for key in set(names).intersection(binary.dynamic.export_keys)
    ):
        yield finding(
            "cxx-runtime-exports",
            binary.path,
            f"It exports its own copy of the C++ runtime ({some(exported)}), which can "
            "get mixed with another wheel's.",
            "Link with -Wl,--exclude-libs,ALL, or with a version script.",
            severity="warning",
        )


def check_gpu_code(binary: Binary) -> Iterator[Finding]:
    targets = binary.gpu_targets
    if binary.gpu_fault:
        yield finding(
            "cuda-coverage",
            binary.path,
            f"Its GPU code was not listed, because .nv_fatbin cannot be read: {binary.gpu_fault}.",
            "Check it with `cuobjdump -lelf -lptx`.",
            severity="warning",
        )
    elif targets and not any(target.is_ptx and not target.suffix for target in targets):
        newest = max(target.capability for target in targets)
        yield finding(
            "cuda-coverage",
            binary.path,
            f"It has {some(map(str, sorted(targets)), most=12)} and no portable PTX, so it will "
            "not run on later GPU generations.",
            f"Add `-gencode arch=compute_{newest},code=compute_{newest}`.",
            severity="warning",
        )
