"""Finds a function's source, and makes its rewritten twin."""

from __future__ import annotations
import __future__

import ast
import copy
import functools
import linecache
import sys
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import rewrite

_LIBRARIES = {"tensorflow", "numpy", "scipy", "pandas", "google", *sys.stdlib_module_names}


def do_not_convert(func: Any = None) -> Any:
    """Decorates a function whose control flow `tf.function` must leave as it is."""
    if func is None:
        return do_not_convert

    @functools.wraps(func)
    def unconverted(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **kwargs)

    return unconverted


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> list[Any]:
    nodes = ast.walk(ast.parse(source))
    return [node for node in nodes if isinstance(node, (ast.FunctionDef, ast.Lambda))]


def _find(code: types.CodeType) -> Any:
    found = [
        node
        for node in _definitions("".join(linecache.getlines(code.co_filename)))
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(x.lineno for x in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
    ]
    if len(found) != 1 or not rewrite.is_supported(found[0]):
        return None
    return copy.deepcopy(found[0])


@functools.lru_cache(maxsize=1024)
def _rewritten(code: types.CodeType, _file: str) -> types.CodeType | None:
    """None if the source is missing or cannot be rewritten."""
    try:
        if (node := _find(code)) is None:
            return None
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        node.decorator_list = []
        # An outer function makes the same variables free, and gives the name no new meaning.
        scope = "" if code.co_name in (*code.co_freevars, "<lambda>") else f"global {code.co_name}"
        tree: Any = ast.parse(
            f"def outer(_ag_, {', '.join(code.co_freevars)}):\n  {scope or 'pass'}"
        )
        node = rewrite.rewrite(node)
        tree.body[0].body.append(ast.Expr(node) if isinstance(node, ast.Lambda) else node)
        flags = code.co_flags & __future__.annotations.compiler_flag
        inner: types.CodeType = compile(
            ast.fix_missing_locations(tree), code.co_filename, "exec", flags, True
        )
    except (SyntaxError, RecursionError):
        return None
    for name in "outer", code.co_name:
        inner = next(x for x in inner.co_consts if getattr(x, "co_name", None) == name)
    return inner


def convert(function: Any) -> Callable[..., Any]:
    """Returns `function` with its control flow rewritten, or as it is if that is not possible."""
    from tensorflow.python.autograph import statements

    if isinstance(function, types.MethodType):
        return types.MethodType(convert(function.__func__), function.__self__)
    if type(function) is functools.partial:
        return functools.partial(convert(function.func), *function.args, **function.keywords)
    if not isinstance(function, types.FunctionType):
        call = next(
            (vars(x)["__call__"] for x in type(function).__mro__ if "__call__" in vars(x)), None
        )
        is_plain = isinstance(call, types.FunctionType)
        return types.MethodType(convert(call), function) if is_plain else function
    original = function.__code__
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    is_library = package in _LIBRARIES and package not in ("test", "__main__")
    if is_library or "_ag_" in original.co_freevars:
        return function
    if (code := _rewritten(original, original.co_filename)) is None:
        return function
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells["_ag_"] = types.CellType(statements)
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = types.FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
