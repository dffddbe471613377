"""Finds each needed library inside the wheel as the dynamic loader would (see `man ld.so`).

The machine that runs the audit plays no part.
"""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from tfci.audit.member import Binary
from tfci.audit.modules import is_module
from tfci.audit.wheel import installed_path

ORIGIN = re.compile(r"\$(?:ORIGIN\b|\{ORIGIN\})")
# Python is linked with these, so they are loaded before any module is.
IN_PYTHON = ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "libutil.so.1")
_PYTHON_FOLDER = re.compile(r"/python3\.[0-9]+t?(?=/|$)")
# Deeper than any `..` chain in use, so that a path that leaves the environment stays outside.
_ROOT = "/env" * 16


@dataclass(kw_only=True)
class Load:
    """What happens when `root` is opened in a process that has loaded nothing of the wheel."""

    root: Binary
    found: dict[str, Binary] = field(default_factory=dict)
    """By the name that it was asked for."""
    outside: list[tuple[Binary, str]] = field(default_factory=list)
    """Who needs which library from outside the wheel. Excluded libraries are left out."""
    borrowed: list[tuple[Binary, str]] = field(default_factory=list)
    """Found only through the root's RUNPATH, which auditwheel passes down and glibc does not."""
    excluded: set[str] = field(default_factory=set)

    @property
    def binaries(self) -> list[Binary]:
        return list(dict.fromkeys([self.root, *self.found.values()]))


class Linkage:
    def __init__(self, binaries: list[Binary], *, exclude: Sequence[str], is_musl: bool) -> None:
        self.binaries = binaries
        self.is_musl = is_musl
        self._exclude = exclude
        self._by_path = {place(binary.path): binary for binary in binaries}
        self.by_name = {b.dynamic.soname: b for b in binaries if b.dynamic.soname}
        self.by_name |= {binary.basename: binary for binary in binaries}
        self._rpaths = {b: _folders(b, b.dynamic.rpath) for b in binaries}
        self._runpaths = {b: _folders(b, b.dynamic.runpath) for b in binaries}
        self.needed_names = {name for binary in binaries for name in binary.dynamic.needed}
        self.loads = [
            self._load(binary)
            for binary in binaries
            if is_module(binary) or binary.basename not in self.needed_names
        ]
        self.dependencies = {found for load in self.loads for found in load.found.values()}
        seen = self.dependencies | {load.root for load in self.loads}
        self.strays = [self._load(binary) for binary in binaries if binary not in seen]
        """Libraries that something needs by name, but that nothing reaches."""

    def _load(self, root: Binary) -> Load:
        load = Load(root=root)
        loaded = {root.dynamic.soname: root}
        queue: deque[tuple[Binary, list[str]]] = deque([(root, [])])
        visited = {root}
        while queue:
            binary, inherited = queue.popleft()
            runpath = self._runpaths[binary]
            has_runpath = bool(binary.dynamic.runpath)
            if self.is_musl:
                passed_on = searched = (runpath or self._rpaths[binary]) + inherited
            else:
                passed_on = inherited if has_runpath else self._rpaths[binary] + inherited
                searched = runpath if has_runpath else passed_on
            for name in binary.dynamic.needed:
                library = loaded.get(name) or self._find(binary, name, searched)
                if not library and any(fnmatch.fnmatchcase(name, e) for e in self._exclude):
                    load.excluded.add(name)
                    continue
                if not library:
                    library = self._find(binary, name, self._runpaths[root] + self._rpaths[root])
                    (load.borrowed if library else load.outside).append((binary, name))
                if library:
                    load.found[name] = loaded[name] = library
                    loaded.setdefault(library.dynamic.soname, library)
                    if library not in visited:
                        visited.add(library)
                        queue.append((library, list(dict.fromkeys(passed_on))))
        return load

    def tried_outside(self, binary: Binary, name: str) -> list[str]:
        """Return the entries of its search path that lie outside the wheel and are tried for `name`."""
        if "/" in name:
            return []
        entries = binary.dynamic.runpath or binary.dynamic.rpath
        inside = iter(self._runpaths[binary] if binary.dynamic.runpath else self._rpaths[binary])
        tried = []
        for entry in entries:
            if not ORIGIN.match(entry):
                tried.append(entry)
            elif f"{next(inside)}/{name}" in self._by_path:
                break
        return tried

    def _find(self, binary: Binary, name: str, folders: list[str]) -> Binary | None:
        paths = _folders(binary, [name]) if "/" in name else [f"{f}/{name}" for f in folders]
        return next((self._by_path[path] for path in paths if path in self._by_path), None)


def place(path: str) -> str:
    """Return where a member is installed, in a form that relative paths can be joined to."""
    return _PYTHON_FOLDER.sub("/python", posixpath.normpath(_ROOT + installed_path(path)))


def _folders(binary: Binary, entries: list[str]) -> list[str]:
    origin = posixpath.dirname(place(binary.path))
    return [
        _PYTHON_FOLDER.sub("/python", posixpath.normpath(origin + entry[match.end() :]))
        for entry in entries
        if (match := ORIGIN.match(entry))
    ]
