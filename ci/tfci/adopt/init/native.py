"""Finds a project's pybind11 modules, and the sources and headers that they need."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tfci.adopt.init.tree import Tree, is_aside

SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tcc")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)|(\"(?:\\.|[^\"\\\n])*\")", re.DOTALL)
_MODULE = re.compile(r"^[ \t]*PYBIND11_(?:MODULE|PLUGIN)\s*\(\s*(\w+)", re.MULTILINE)
_MAIN = re.compile(r"^[ \t]*(?:int|auto)\s+main\s*\(", re.MULTILINE)
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)[>"]', re.MULTILINE)


@dataclass
class Native:
    modules: dict[str, str] = field(default_factory=dict)
    """The argument of each PYBIND11_MODULE, with its source."""
    sources: list[str] = field(default_factory=list)
    """What the modules share."""
    included: list[str] = field(default_factory=list)
    include_folders: list[str] = field(default_factory=list)
    version_macro: str = ""
    """How the sources want VERSION_INFO defined, if they use it."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_cuda(self) -> bool:
        return any(path.endswith(".cu") for path in (*self.sources, *self.modules.values()))


def _code(tree: Tree, path: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or " ", tree.read(path))


def find_native(tree: Tree) -> Native:
    native = Native()
    code = {path: _code(tree, path) for path in tree.ending(*SOURCES) if not is_aside(path)}
    others = []
    for path, text in code.items():
        if found := _MODULE.search(text):
            if native.modules.setdefault(found[1], path) != path:
                native.notes.append(f"{path} is left out: it defines {found[1]} a second time.")
        elif not _MAIN.search(text):
            others.append(path)
    if not native.modules:
        return native
    _follow_includes(tree, native, [*native.modules.values(), *others])
    native.sources = [path for path in others if path not in native.included]
    text = "\n".join(code[path] for path in (*native.modules.values(), *native.sources))
    if re.search(r"\bVERSION_INFO\b", text):
        bare = re.search(r"STR\w*\s*\(\s*VERSION_INFO\b", text)
        native.version_macro = "{version}" if bare else '"{version}"'
    return native


def _follow_includes(tree: Tree, native: Native, sources: Iterable[str]) -> None:
    by_name: dict[str, list[str]] = {}
    for path in tree.files:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    queue, included, folders = list(sources), set(), set()
    for path in queue:
        for bracket, name in _INCLUDE.findall(_code(tree, path)):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if bracket == "<" or target not in tree:
                candidates = by_name.get(posixpath.basename(name), [])
                target = _search(name, bracket, candidates, path)
                if not target:
                    continue
                folders.add(target.removesuffix(name).rstrip("/") or ".")
            if target not in included:
                included.add(target)
                queue.append(target)
    native.included, native.include_folders = sorted(included), sorted(folders)


def _search(name: str, bracket: str, candidates: list[str], includer: str) -> str:
    """Return the file that an include folder would give for `name`, or ""."""
    found = [path for path in candidates if f"/{path}".endswith(f"/{name}")]
    if bracket == "<" and "/" not in name:
        # <math.h> means the system's, even if some folder of the project has a math.h.
        found = [p for p in found if posixpath.basename(posixpath.dirname(p)) in ("include", "inc")]
    found.sort(key=lambda p: (is_aside(p), -len(posixpath.commonprefix([p, includer])), len(p)))
    return found[0] if found else ""


def header_globs(included: Iterable[str]) -> list[str]:
    """Return patterns for the included files that also take in later headers beside them."""
    patterns = set()
    for path in included:
        stem, suffix = posixpath.splitext(path)
        patterns.add(
            posixpath.join(posixpath.dirname(stem), f"*{suffix}") if suffix in HEADERS else path
        )
    return sorted(patterns)
