"""What the wheel's own Python code says about a module that does not import."""

from __future__ import annotations

import ast
import functools
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path


class Sources:
    """Reads the installed files only when asked, which most verifications never do."""

    def __init__(self, site: Path, files: Iterable[str]) -> None:
        self._paths = [site / file for file in files if file.endswith(".py")]

    @functools.cached_property
    def load_libraries(self) -> bool:
        return any(self._having("ctypes")) or any(self._having("cffi"))

    def only_try(self, module: str) -> bool:
        """Whether they import the module, and always within a `try` that has an `except`."""
        name = module.rpartition(".")[2]
        guards = [
            is_guarded
            for source in self._having(name)
            for node, is_guarded in _walk(_parse(source), is_guarded=False)
            if name in _imported(node)
        ]
        return bool(guards) and all(guards)

    def _having(self, word: str) -> Iterator[bytes]:
        sources = (path.read_bytes() for path in self._paths if path.is_file())
        return (source for source in sources if word.encode() in source)


def tries_to_define(path: Path, name: str) -> bool:
    """Whether the file binds the name within a `try`, and so may well be left without it."""
    if path.suffix != ".py" or not path.is_file():
        return False
    nodes = _walk(_parse(path.read_bytes()), is_guarded=False)
    return any(is_guarded and _bound(node) == name for node, is_guarded in nodes)


def imported_projects(path: Path) -> set[str]:
    """Return the top-level names in the file's absolute imports."""
    names = []
    for node in ast.walk(_parse(path.read_bytes())) if path.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _parse(source: bytes) -> ast.AST:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of escapes in other people's strings.
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])  # It may be written for a newer Python than tfci's own.


def _walk(node: ast.AST, *, is_guarded: bool) -> Iterator[tuple[ast.AST, bool]]:
    """Yield each statement and its direct parts, and whether an `except` can make up for it."""
    yield node, is_guarded
    if not isinstance(node, ast.expr):
        tried = node.body + node.orelse if isinstance(node, ast.Try) and node.handlers else []
        for child in ast.iter_child_nodes(node):
            yield from _walk(child, is_guarded=is_guarded or child in tried)


def _imported(node: ast.AST) -> list[str]:
    """Return the last part of each dotted name in an import statement."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
    return [name.rpartition(".")[2] for name in dotted]


def _bound(node: ast.AST) -> str:
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    return node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else ""
