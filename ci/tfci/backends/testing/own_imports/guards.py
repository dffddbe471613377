"""Tells from the wheel's source whether it would cope with the absence of a package."""

from __future__ import annotations

import ast
import functools
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from types import FrameType

_FOR_IMPORTS = {"ImportError", "ModuleNotFoundError"}
_FOR_ANYTHING = {"Exception", "BaseException"}
_IMPORTERS = ("import_module", "__import__")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_open = open  # Tests may replace it with a fake.
_behind_guard: set[tuple[str, str]] = set()
"""Each file that imports a package at its top, and was itself imported under a guard."""


def is_excused(package: str, stack: Sequence[FrameType], files: Collection[str]) -> bool:
    """`stack` has the wheel's frames, the one that imports first. `files` are the wheel's."""
    places = [(frame.f_code.co_filename, frame.f_lineno) for frame in stack]
    file, line = places[0]
    is_statement = any(package in _imported(node) for node in _around(file, line))
    if not is_statement and not _asks_by_name(package, stack):
        return True
    if (file, package) in _behind_guard:
        return True
    # A handler for any error, far up the stack, is a program's last resort and no guard.
    for index, place in enumerate(places):
        path = _around(*place)
        is_import = index == 0 or any(isinstance(n, (ast.Import, ast.ImportFrom)) for n in path)
        is_caught = _is_caught(path, _FOR_IMPORTS | _FOR_ANYTHING if is_import else _FOR_IMPORTS)
        if is_caught or (_is_conditional(path) and _is_looked_for(package, frozenset(files))):
            if index and stack[0].f_code.co_name == "<module>":
                _behind_guard.add((file, package))
            return True
    return False


def _asks_by_name(package: str, stack: Sequence[FrameType]) -> bool:
    """A name that the wheel's code does not hold came from its caller, as with a plugin."""
    path = _around(stack[0].f_code.co_filename, stack[0].f_lineno)
    statement = next((node for node in reversed(path) if isinstance(node, ast.stmt)), None)
    if statement is None or not any(map(_calls_importer, ast.walk(statement))):
        return False  # Native code made the import, such as pickle's.
    trees = (_parse(frame.f_code.co_filename) for frame in stack)
    return any(_names(node, package) for tree in trees for node in ast.walk(tree))


@functools.cache
def _read(file: str) -> bytes:
    with _open(file, "rb") as stream:
        return stream.read()


@functools.cache
def _parse(file: str) -> ast.AST:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(_read(file))


def _around(file: str, line: int) -> list[ast.AST]:
    """Return the nodes that hold the line, the outermost first."""
    path = [_parse(file)]
    while inner := [node for node in _children(path[-1]) if _holds(node, line)]:
        path.append(inner[-1])
    return path


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        # Such as a case of `match`, which has no lines of its own.
        yield from [child] if hasattr(child, "lineno") else _children(child)


def _holds(node: ast.AST, line: int) -> bool:
    return getattr(node, "lineno", 0) <= line <= getattr(node, "end_lineno", 0)


def _steps(path: Sequence[ast.AST]) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield each node with its child on the path, from the innermost up to its function."""
    for index in range(len(path) - 2, -1, -1):
        yield path[index], path[index + 1]
        if isinstance(path[index], _FUNCTIONS):
            return


def _is_caught(path: Sequence[ast.AST], errors: set[str]) -> bool:
    for node, child in _steps(path):
        if _catches(node, errors) and child in [*getattr(node, "body", []), *_else_of(node)]:
            return True
    return False


def _else_of(node: ast.AST) -> list[ast.stmt]:
    """What follows a guarded import that succeeded is guarded too."""
    return node.orelse if isinstance(node, ast.Try) and any(map(_imported, node.body)) else []


def _catches(node: ast.AST, errors: set[str]) -> bool:
    if isinstance(node, ast.Try):
        kinds = [handler.type or ast.Name("BaseException") for handler in node.handlers]
    elif isinstance(node, ast.With):
        kinds = [i.context_expr for i in node.items if "suppress" in _words(i.context_expr)]
    else:
        return False
    return any(_words(kind) & errors for kind in kinds)


def _words(node: ast.AST) -> set[str]:
    return {getattr(part, "id", "") or getattr(part, "attr", "") for part in ast.walk(node)}


def _is_conditional(path: Sequence[ast.AST]) -> bool:
    """Whether the code lies in a branch, or follows what may have left its function."""
    for node, child in _steps(path):
        if isinstance(node, (ast.If, ast.IfExp)):
            return True
        body = getattr(node, "body", None)
        for earlier in (
            body[: body.index(child)] if isinstance(body, list) and child in body else []
        ):
            leaves = any(isinstance(part, (ast.Raise, ast.Return)) for part in ast.walk(earlier))
            if leaves and isinstance(earlier, (ast.If, ast.Try)):
                return True
            # Such as `require_numpy()`.
            is_call = isinstance(earlier, ast.Expr) and isinstance(earlier.value, ast.Call)
            if is_call and re.search("requir|check|ensure|need|assert", str(_words(earlier))):
                return True
    return False


@functools.cache
def _is_looked_for(package: str, files: frozenset[str]) -> bool:
    """Whether the wheel tries to import the package somewhere, or asks for it by its name."""
    for file in files:
        if package.encode() not in _read(file):
            continue
        for node in ast.walk(_parse(file)):
            if _catches(node, _FOR_IMPORTS | _FOR_ANYTHING):
                inside = (part for line in getattr(node, "body", []) for part in ast.walk(line))
                if any(package in _imported(part) or _names(part, package) for part in inside):
                    return True
            is_question = isinstance(node, (ast.Call, ast.Compare)) and not _calls_importer(node)
            if is_question and any(_names(part, package) for part in ast.iter_child_nodes(node)):
                return True
    return False


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module.partition(".")[0]]
    return []


def _calls_importer(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and not _words(node.func).isdisjoint(_IMPORTERS)


def _names(node: ast.AST, package: str) -> bool:
    return isinstance(node, ast.Constant) and str(node.value).partition(".")[0] == package
