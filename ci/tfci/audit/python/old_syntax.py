"""Finds the commonest syntax that Pythons before 3.7 lack, as ruff knows none of them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from tfci.audit.python.ruff import Complaint
from tfci.audit.python.statements import split
from tfci.audit.python.targets import Python

# For each Python, the text without which no statement is worth parsing.
_SIGNS: list[tuple[Python, re.Pattern[str]]] = [
    ((3, 7), re.compile(r"__future__")),
    ((3, 6), re.compile(r"""[fF][rR]?["']|\w: [\w.\[\], ]{1,80}(?:=|\n)""")),
    ((3, 5), re.compile(r"async\s|->|yield from|nonlocal|\*,| from \w+\n")),
]


def first_too_new(source: str, python: Python) -> Complaint | None:
    signs = [sign for needs, sign in _SIGNS if needs > python and sign.search(source)]
    for statement in split(source) if signs else ():
        if any(sign.search(statement.text) for sign in signs):
            for line, what, needs in _features(statement.parse() or []):
                if needs > python:
                    return Complaint(statement.line + line - 1, f"Cannot use {what}", needs)
    return None


def _features(body: list[ast.stmt]) -> Iterator[tuple[int, str, Python]]:
    for node in ast.walk(ast.Module(body, [])):
        match node:
            case ast.ImportFrom(module="__future__", names=names):
                if any(alias.name == "annotations" for alias in names):
                    yield node.lineno, "`from __future__ import annotations`", (3, 7)
            case ast.JoinedStr():
                yield node.lineno, "an f-string", (3, 6)
            case ast.AnnAssign():
                yield node.lineno, "a variable annotation", (3, 6)
            case ast.AsyncFunctionDef():
                yield node.lineno, "`async def`", (3, 5)
            case ast.YieldFrom():
                yield node.lineno, "`yield from`", (3, 3)
            case ast.Nonlocal():
                yield node.lineno, "`nonlocal`", (3, 0)
            case ast.Raise(cause=ast.expr()):
                yield node.lineno, "`raise ... from`", (3, 0)
            case ast.FunctionDef(returns=ast.expr()) | ast.arg(annotation=ast.expr()):
                yield node.lineno, "a function annotation", (3, 0)
            case ast.FunctionDef(args=ast.arguments(kwonlyargs=[_, *_])):
                yield node.lineno, "a keyword-only parameter", (3, 0)
