"""Makes the rewritten twin of a function."""

from __future__ import annotations
import __future__

import ast
import functools
import types
from collections.abc import Callable
from typing import Any

from tensorflow.python.autograph import analysis, rewrite, source, tracing


@functools.lru_cache(maxsize=1024)
def _rewritten(code: types.CodeType, _file: str) -> types.CodeType | None:
    """None if the source is missing or cannot be rewritten."""
    try:
        node = source.find(code)
        if node is None or not analysis.is_supported(node):
            return None
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        node.decorator_list, node.type_params = [], []
        # An outer function makes the same variables free, and gives the name no new meaning.
        scope = "" if code.co_name in (*code.co_freevars, "<lambda>") else f"global {code.co_name}"
        tree: Any = ast.parse(
            f"def outer(_ag_, {', '.join(code.co_freevars)}):\n  {scope or 'pass'}"
        )
        node = rewrite.rewrite(node, code.co_freevars)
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


def convert(function: Any, runtime: types.ModuleType) -> Callable[..., Any]:
    """Returns the twin that calls `runtime`, or `function` itself if it cannot have one."""
    if isinstance(function, types.MethodType):
        return types.MethodType(convert(function.__func__, runtime), function.__self__)
    if type(function) is functools.partial:
        return functools.partial(
            convert(function.func, runtime), *function.args, **function.keywords
        )
    if isinstance(function, types.FunctionType):
        return _convert_function(function, runtime)
    call = next(
        (vars(x)["__call__"] for x in type(function).__mro__ if "__call__" in vars(x)), None
    )
    is_plain = isinstance(call, types.FunctionType)
    return types.MethodType(convert(call, runtime), function) if is_plain else function


def _convert_function(
    function: types.FunctionType, runtime: types.ModuleType
) -> Callable[..., Any]:
    original = function.__code__
    if source.is_library(function) or "_ag_" in original.co_freevars:
        return function
    if (code := _rewritten(original, original.co_filename)) is None:
        if (reads := tracing.current().reads) is not None:
            reads.note_code(function)
        return function
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells["_ag_"] = types.CellType(runtime)
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = types.FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
