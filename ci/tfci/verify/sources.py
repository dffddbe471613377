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
        guards = []
        for source in self._having(name):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # Of escapes in other people's strings.
                    guards += _imports(ast.parse(source), name, is_guarded=False)
            except (SyntaxError, ValueError, RecursionError):
                continue
        return bool(guards) and all(guards)

    def _having(self, word: str) -> Iterator[bytes]:
        sources = (path.read_bytes() for path in self._paths if path.is_file())
        return (source for source in sources if word.encode() in source)


def _imports(node: ast.AST, name: str, *, is_guarded: bool) -> Iterator[bool]:
    """For each import of a module of that name, yield whether it is guarded."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        dotted = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
        if any(item.rpartition(".")[2] == name for item in dotted):
            yield is_guarded
    tried = node.body if isinstance(node, ast.Try) and node.handlers else []
    for child in ast.iter_child_nodes(node):
        yield from _imports(child, name, is_guarded=is_guarded or child in tried)
