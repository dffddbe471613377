"""Rules about the libraries that binaries need, and where they look for them."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from tfci.audit.linkage import IN_PYTHON, Linkage
from tfci.audit.member import Binary
from tfci.audit.modules import is_module
from tfci.audit.platforms import Policy, is_loader
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.audit.wheel import installed_path
from tfci.base.findings import Finding

_LIBPYTHON = re.compile(r"(?:.*/)?libpython[0-9][^/]*\.so[.0-9]*")
_DRIVER = re.compile(
    r"lib(?:cuda|nvcuvid|cudadebugger|nvoptix|nvidia-[\w-]+)(?:-[0-9a-f]{8})*\.so[.0-9]*"
)
# auditwheel leaves these behind in sound wheels. Only root could create them on a user's machine.
_BUILD_IMAGE = ("/opt/_internal/", "/opt/python/", "/opt/rh/")
_ANYONE_WRITES = re.compile(r"(?![/$])|/(?:tmp|var/tmp|dev/shm)(?:/|$)")
_SET_RPATH = "Keep only entries that start with $ORIGIN: `patchelf --set-rpath` changes them."


def is_driver(name: str) -> bool:
    return _DRIVER.fullmatch(name) is not None


def missing_libraries(linkage: Linkage, policy: Policy) -> dict[str, list[Binary]]:
    """Return who needs each library that is neither in the wheel, nor allowed, nor excluded."""
    missing: dict[str, dict[Binary, None]] = defaultdict(dict)
    for load in (*linkage.loads, *linkage.strays):
        for binary, name in load.outside:
            if name not in linkage.by_name and not policy.allows_library(name):
                missing[name][binary] = None
    return {name: list(users) for name, users in sorted(missing.items())}


def is_libpython(name: str) -> bool:
    return _LIBPYTHON.fullmatch(name) is not None


def check_reach(linkage: Linkage, policy: Policy, usage: Usage) -> Iterator[Finding]:
    unreachable = {
        (binary, name): None
        for load in linkage.loads
        for binary, name in (*load.outside, *load.borrowed)
        if name in linkage.by_name and not policy.allows_library(name)
    }
    # The loader takes a library that is already in the process, so the order of imports matters.
    reached = {
        name
        for load in linkage.loads
        for name in load.found.keys() - {name for _, name in load.borrowed}
    } | {binary.dynamic.soname for binary in linkage.binaries if is_module(binary)}
    for binary, name in unreachable:
        library = linkage.by_name[name]
        folder = posixpath.relpath(
            posixpath.dirname(installed_path(library.path)),
            posixpath.dirname(installed_path(binary.path)),
        )
        may_be_loaded = name in reached or (usage.loads_by_hand and library.dynamic.soname == name)
        fix = f"Add $ORIGIN{'' if folder == '.' else '/' + folder} to its RPATH."
        if library.basename != name:
            fix = f"Name the library's file {name}. {fix}"
        yield finding(
            "unreachable-library",
            binary.path,
            f"It needs {name}, but its search path does not lead to {library.path}."
            + (
                " It loads only if that library was loaded first."
                if may_be_loaded
                else " So it does not load."
            ),
            fix,
            severity="warning" if may_be_loaded else usage.severity(binary),
        )


def check_libpython(binary: Binary, linkage: Linkage, usage: Usage) -> Iterator[Finding]:
    dynamic = binary.dynamic
    for name in filter(is_libpython, dynamic.needed):
        # A program may embed a Python that the wheel brings along.
        if name not in linkage.by_name or is_module(binary):
            yield finding(
                "libpython",
                binary.path,
                f"It links to {name}, which many Pythons lack and which others would load twice.",
                "Link without -lpython: the interpreter provides those symbols.",
                severity=usage.severity(binary),
            )


def check_search_paths(linkage: Linkage, usage: Usage) -> Iterator[Finding]:
    """A folder of the build machine does harm only if the loader comes to look in it."""
    for binary in linkage.binaries:
        tried: dict[str, None] = {}
        names = []
        for name in binary.dynamic.needed:
            # Python has loaded the C library's parts already, so nothing looks for them.
            is_loaded = is_loader(name) or (name in IN_PYTHON and not binary.is_program)
            if not is_loaded and (folders := linkage.tried_outside(binary, name)):
                tried |= dict.fromkeys(folders)
                names.append(name)
        open_to_all = [entry for entry in tried if _ANYONE_WRITES.match(entry)]
        if open_to_all:
            yield finding(
                "absolute-rpath",
                binary.path,
                f"It looks for {some(names)} in {some(map(_folder_name, open_to_all))}, where "
                "someone else could put a library for it to run.",
                _SET_RPATH,
                severity=usage.severity(binary),
            )
        elif fixed := [entry for entry in tried if not entry.startswith(_BUILD_IMAGE)]:
            yield finding(
                "absolute-rpath",
                binary.path,
                f"It looks for {some(names)} in {some(fixed)} first, and takes whatever version a "
                "machine has there.",
                _SET_RPATH,
                severity="warning",
            )


def _folder_name(entry: str) -> str:
    if entry.startswith("/"):
        return entry
    return f"{entry} under the working folder" if entry else "the working folder (an empty entry)"


def check_driver(binary: Binary) -> Iterator[Finding]:
    if is_driver(binary.basename) or is_driver(binary.dynamic.soname):
        yield finding(
            "cuda-driver",
            binary.path,
            f"{binary.dynamic.soname or binary.basename} is part of the NVIDIA driver, and works "
            "only with the kernel module of the same version.",
            "Leave it out: pass `--exclude libcuda.so.1` or the like to `auditwheel repair`.",
        )
