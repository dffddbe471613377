"""Reads what a MODULE.bazel depends on. Its language is a part of Python's, so `ast` parses it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

COMPUTED = "a computed value"
"""Stands for an argument that is no literal. Only Bazel knows its value."""


@dataclass
class ModuleFile:
    name: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    """Each dependency's version, which may be empty."""
    folders: dict[str, str] = field(default_factory=dict)
    """The path of each `local_path_override`."""
    downloads: set[str] = field(default_factory=set)
    """The modules with any other override."""


def read(folder: Path, *, is_root: bool) -> ModuleFile:
    found = ModuleFile()
    for function, given in _calls(folder, folder / "MODULE.bazel", seen=set()):
        if function == "module":
            found.name = given.get("name", "")
        elif function == "bazel_dep":
            if is_root or given.get("dev_dependency") != "True":
                found.versions[given.get("name", COMPUTED)] = given.get("version", "")
        elif function == "local_path_override":
            found.folders[given.get("module_name", COMPUTED)] = given.get("path", COMPUTED)
        elif function.endswith("_override"):
            found.downloads.add(given.get("module_name", COMPUTED))
    return found


def _calls(root: Path, file: Path, *, seen: set[Path]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each function that is called, with its keyword arguments, also in included files."""
    if file in seen or not file.is_file():
        return
    seen.add(file)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(file.read_text("utf-8-sig", errors="replace"))
    except (SyntaxError, ValueError):
        return  # Bazel reports it, and better.
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
            continue
        if node.func.id == "include" and node.args:
            path = _text(node.args[0]).removeprefix("//").replace(":", "/").lstrip("/")
            yield from _calls(root, root / path, seen=seen)
        else:
            yield node.func.id, {each.arg or "": _text(each.value) for each in node.keywords}


def _text(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else COMPUTED
