"""Works out an `if` that asks for the Python version or the system, without running it."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from tfci.audit.python.targets import Target

_SYSTEM_NAMES = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}


class _UnknownError(Exception):
    pass


def holds(test: ast.expr, target: Target) -> bool | None:
    """Return None if only a run could tell."""
    if isinstance(test, ast.BoolOp):
        results = [holds(part, target) for part in test.values]
        decisive = isinstance(test.op, ast.Or)
        if decisive in results:
            return decisive
        return None if None in results else not decisive
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        result = holds(test.operand, target)
        return None if result is None else not result
    try:
        return bool(_value(test, target))
    except (_UnknownError, TypeError, LookupError):
        return None


def _value(node: ast.expr | None, target: Target) -> Any:
    match node:
        case None:
            return None
        case ast.Constant(value=value):
            return value
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return tuple(_value(item, target) for item in items)
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.Name(id="__name__"):
            return "a module that is imported"
        case (
            ast.Name(id="version_info") | ast.Attribute(attr="version_info", value=ast.Name("sys"))
        ):
            return (*target.python, 99)  # The last release of that Python.
        case ast.Attribute(attr="major" | "minor" as part, value=version):
            return _value(version, target)[part == "minor"]
        case ast.Subscript(value=whole, slice=ast.Slice(lower=lower, upper=upper, step=None)):
            return _value(whole, target)[_value(lower, target) : _value(upper, target)]
        case ast.Subscript(value=whole, slice=index):
            return _value(whole, target)[_value(index, target)]
        case ast.Compare(left=left, ops=[kind], comparators=[right]) if type(kind) in _COMPARISONS:
            return _COMPARISONS[type(kind)](_value(left, target), _value(right, target))
        case ast.Call(func=ast.Attribute(attr="startswith", value=text), args=[start]):
            return str.startswith(_value(text, target), _value(start, target))
    return _system_value(node, target.system)


def _system_value(node: ast.expr, system: str) -> str:
    match node:
        case ast.Attribute(attr="platform", value=ast.Name("sys")) if system:
            return system
        case ast.Attribute(attr="name", value=ast.Name("os")) if system:
            return "nt" if system == "win32" else "posix"
        case ast.Call(func=ast.Attribute(attr="system", value=ast.Name("platform"))) if system:
            return _SYSTEM_NAMES[system]
    raise _UnknownError
