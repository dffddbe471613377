"""Follows each install name as dyld would (see `man dyld`), and reports those that lead nowhere."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator

from tfci.audit.check_external import check_external
from tfci.audit.linkage import place
from tfci.audit.macos.image import MachO
from tfci.audit.modules import is_module
from tfci.audit.rules import finding
from tfci.audit.usage import Usage
from tfci.base.findings import Finding

_SYSTEM = ("/usr/lib/", "/System/Library/", "/System/iOSSupport/")
# dyld's last try is /usr/lib, which has these on every Mac.
_IN_USR_LIB = re.compile(
    r"lib(?:System\.B|c\+\+\.1|c\+\+abi|z\.1|objc\.A|iconv\.2|swift\w+)\.dylib"
)
_PYTHON = re.compile(r"libpython[23][^/]*\.dylib|Python[3T]?")


def check_install_names(files: list[MachO], cpu: str, usage: Usage) -> Iterator[Finding]:
    loader = _Loader(files, cpu)
    for file in files:
        if is_module(file) or file.library_name not in usage.needed_names:
            loader.load(file)
    missing: dict[str, list[MachO]] = defaultdict(list)
    for file, name in loader.unmet:
        leaf = posixpath.basename(name)
        if usage.is_excluded(leaf) or usage.is_excluded(name):
            continue
        if _PYTHON.fullmatch(leaf) and leaf not in usage.by_name:
            yield _links_python(file, name, usage)
        elif any(cpu in copy.cpus for copy in usage.by_name.get(leaf, [])):
            yield _unreachable(file, name, loader, usage)
        elif name.startswith("/") or not _IN_USR_LIB.fullmatch(leaf):
            missing[name].append(file)
    yield from check_external(missing, usage)


class _Loader:
    def __init__(self, files: list[MachO], cpu: str) -> None:
        self._cpu = cpu
        # The usual file system of a Mac ignores case.
        self._by_path = {place(file.path).casefold(): file for file in files}
        self.install_names = {file.slices[cpu].install_name: file for file in files}
        self.unmet: dict[tuple[MachO, str], None] = {}
        self.reached = {file for file in files if is_module(file)}

    def load(self, root: MachO) -> None:
        """Note what would be missing in a process that has loaded nothing else of the wheel."""
        program = posixpath.dirname(place(root.path)) if root.is_program else "/python"
        loaded = {root.slices[self._cpu].install_name: root}
        queue: deque[tuple[MachO, list[str]]] = deque([(root, [])])
        visited = {root}
        while queue:
            file, inherited = queue.popleft()
            part = file.slices[self._cpu]
            here = posixpath.dirname(place(file.path))
            own = [_expand(entry, here, program) for entry in part.rpaths]
            rpaths = list(dict.fromkeys([*own, *inherited]))
            for name in part.needed:
                paths = [_expand(name, here, program)]
                if name.startswith("@rpath/"):
                    paths = [folder + name.removeprefix("@rpath") for folder in rpaths]
                library = loaded.get(name) or self._find(paths)
                if library:
                    loaded.setdefault(library.slices[self._cpu].install_name, library)
                    self.reached.add(library)
                    if library not in visited:
                        visited.add(library)
                        queue.append((library, rpaths))
                elif not name.startswith(_SYSTEM):
                    self.unmet[file, name] = None

    def _find(self, paths: list[str]) -> MachO | None:
        found = (self._by_path.get(posixpath.normpath(path).casefold()) for path in paths)
        return next(filter(None, found), None)


def _expand(path: str, loader: str, program: str) -> str:
    for word, folder in (("@loader_path", loader), ("@executable_path", program)):
        if path.startswith(word):
            return folder + path.removeprefix(word)
    return path


def _links_python(file: MachO, name: str, usage: Usage) -> Finding:
    return finding(
        "libpython",
        file.path,
        f"It links to {name}, so any other Python fails to load it, or crashes with two copies.",
        "Link with `-undefined dynamic_lookup` in its place.",
        severity=usage.severity(file),
    )


def _unreachable(file: MachO, name: str, loader: _Loader, usage: Usage) -> Finding:
    library = usage.by_name[posixpath.basename(name)][0]
    # dyld takes a library that is in the process already, if its own install name is this one.
    same_name = loader.install_names.get(name)
    may_be_loaded = same_name is not None and (usage.loads_by_hand or same_name in loader.reached)
    relative = posixpath.relpath(place(library.path), posixpath.dirname(place(file.path)))
    harm = "It loads only if that was loaded first." if may_be_loaded else "So it does not load."
    return finding(
        "unreachable-library",
        file.path,
        f"It needs {name}, which does not lead to {library.path}. {harm}",
        f"Run `install_name_tool -change {name} @loader_path/{relative}` on it, and sign it again.",
        severity="warning" if may_be_loaded else usage.severity(file),
    )
