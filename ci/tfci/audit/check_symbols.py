"""Rules about symbols and symbol versions that nothing provides. auditwheel sees neither."""

from __future__ import annotations

import ctypes
import functools
from collections import defaultdict
from collections.abc import Iterator

from tfci.audit.dynamic import symbol_key
from tfci.audit.linkage import IN_PYTHON, Linkage, Load
from tfci.audit.member import Binary
from tfci.audit.modules import is_module
from tfci.audit.platforms import is_loader
from tfci.audit.rules import finding, some
from tfci.base.diagnostics import demangle
from tfci.base.findings import Finding

# The system libraries whose symbol names can be looked up on this machine without side effects.
_KNOWN = frozenset({*IN_PYTHON, "librt.so.1", "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1"})
# Python's own API, and names reserved to the C library, which differ between processors.
_NOT_JUDGED = ("Py", "_Py", "PY_", "_PY", "__")


def check_versions(linkage: Linkage) -> Iterator[Finding]:
    """musl ignores symbol versions, so this is for glibc."""
    found = {}
    for load in linkage.loads:
        present = {*IN_PYTHON, *load.excluded, *(name for _, name in load.outside)}
        present |= {binary.dynamic.soname for binary in load.binaries}
        if "libstdc++.so.6" in present:
            present.add("libgcc_s.so.1")
        for binary in load.binaries:
            for library, version, weak in binary.dynamic.version_needs:
                provider = load.found.get(library)
                if provider:
                    defined = provider.dynamic.versions_defined
                    if defined and version not in defined and not weak:
                        found[binary, library, version] = finding(
                            "undefined-symbol",
                            binary.path,
                            f"It needs version {version}, which {provider.path} does not define, so it "
                            "does not load.",
                            "Ship the library that it was linked with.",
                        )
                elif library not in present and not is_loader(library):
                    found[binary, library, ""] = finding(
                        "unloadable",
                        binary.path,
                        f"It needs version {version} of {library}, which no NEEDED entry loads, so "
                        "the loader aborts.",
                        "Link it again, or rename the library with a recent patchelf.",
                        severity="warning" if load.excluded else "error",
                    )
    yield from found.values()


def check_undefined(linkage: Linkage, *, others_may_provide: bool) -> Iterator[Finding]:
    """Python binds every symbol of a module and its libraries at import, so one missing is fatal.

    `others_may_provide` says that a library could have been opened with RTLD_GLOBAL before.
    """
    loads = [load for load in linkage.loads if is_module(load.root) and _is_closed(load)]
    involved = {binary for load in loads for binary in load.binaries}
    wanted = {binary: _wanted(binary, linkage) for binary in involved}
    every = set().union(*wanted.values())
    provided = {b: every.intersection(b.dynamic.export_keys) for b in linkage.binaries if every}
    anywhere = set().union(*provided.values())
    openers = {b for b in linkage.binaries if any(i.name == "dlopen" for i in b.dynamic.imports)}
    missing: dict[Binary, set[str]] = defaultdict(set)
    unsure = set()
    for load in loads if every else ():
        system = sorted({*IN_PYTHON, *(name for _, name in load.outside if not is_loader(name))})
        for binary in load.binaries:
            # Another module may have loaded a shared library first, and given it more to see.
            scopes = [provided[b] for b in load.binaries] if binary is load.root else [anywhere]
            keys = set(wanted[binary]).difference(*scopes)
            for name in (wanted[binary][key] for key in keys):
                if not any(_system_has(library, name) for library in system):
                    missing[binary].add(name)
                    if others_may_provide or openers.difference(load.binaries):
                        unsure.add(binary)
    for binary, names in missing.items():
        yield finding(
            "undefined-symbol",
            binary.path,
            f"Nothing that it is linked with defines {demangle(some(sorted(names)))}, so the import fails"
            + (" unless a library opened with RTLD_GLOBAL does." if binary in unsure else "."),
            "Link with the library or source file that defines it.",
            severity="warning" if binary in unsure else "error",
        )


def can_look_up_symbols() -> bool:
    return _system_library("libc.so.6") is not None


def _is_closed(load: Load) -> bool:
    """Whether the symbols of every library in the load are known."""
    return not load.excluded and all(
        is_loader(name) or (name in _KNOWN and _system_library(name)) for _, name in load.outside
    )


def _wanted(binary: Binary, linkage: Linkage) -> dict[int, str]:
    """A symbol with a system library's version was seen by the linker, so it needs no check."""
    return {
        symbol_key(item.name): item.name
        for item in binary.dynamic.imports
        if item.name
        and not item.weak
        and not item.name.startswith(_NOT_JUDGED)
        and (not item.need or item.need.library in linkage.by_name)
    }


@functools.cache
def _system_library(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name)
    except OSError:
        return None


def _system_has(library: str, symbol: str) -> bool:
    handle = _system_library(library)
    try:
        return handle is not None and handle[symbol] is not None
    except (AttributeError, ValueError):
        return False
