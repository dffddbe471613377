"""Finds the syntax tree of a function."""

from __future__ import annotations

import ast
import copy
import functools
import linecache
import sys
import types
from collections.abc import Iterator
from typing import Any

_LIBRARIES = {"tensorflow", "keras", "numpy", "scipy", "pandas", "google", *sys.stdlib_module_names}


def is_library(function: types.FunctionType) -> bool:
    """Whether it belongs to a package whose code is never rewritten."""
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    return package in _LIBRARIES and package not in ("test", "__main__")


def _functions_in(tree: ast.Module) -> list[Any]:
    return [node for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.Lambda))]


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> list[Any]:
    return _functions_in(ast.parse(source))


def codes(code: types.CodeType) -> Iterator[types.CodeType]:
    """Yields the code, and that of each function within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes(constant)


def _essence(code: types.CodeType) -> Any:
    """What the code does, apart from where it stands."""
    constants = [_essence(x) if isinstance(x, types.CodeType) else repr(x) for x in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


@functools.lru_cache(maxsize=16)
def _compiled_lambdas(source: str) -> dict[int, Any]:
    """The essence of each lambda, by its position in `_definitions`."""
    tree = ast.parse(source)
    # A code object keeps only the line of its node, so that is where the position goes.
    for position, node in enumerate(_functions_in(tree)):
        if isinstance(node, ast.Lambda):
            node.lineno, node.end_lineno = position + 1, position + 2
    # A notebook's cell may `await` outside any function.
    module = compile(tree, "<source>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return {x.co_firstlineno - 1: _essence(x) for x in codes(module) if x.co_name == "<lambda>"}


def find(code: types.CodeType) -> Any:
    """Returns a copy of the `def` or `lambda`, or None if its source is not there."""
    source = "".join(linecache.getlines(code.co_filename))
    found = {
        position: node
        for position, node in enumerate(_definitions(source))
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(x.lineno for x in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
    }
    if len(found) > 1:  # Several lambdas share the line.
        compiled, wanted = _compiled_lambdas(source), _essence(code)
        found = {i: node for i, node in found.items() if compiled.get(i) == wanted}
    return copy.deepcopy(next(iter(found.values()), None))
