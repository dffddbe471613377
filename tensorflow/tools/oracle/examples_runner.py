"""Runs the examples of docstrings, here or in the original TensorFlow, and judges each.

As a program: examples_runner.py DOCSTRINGS.json OUTPUT.json. Both are keyed by the public name.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import doctest
import inspect
import io
import json
import math
import os
import re
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

RIGHT, WRONG = "gives the result", "is wrong"
ABSENT = "uses a name that we do not export"  # Such as tf.keras. Its error names that.
REFUSED = "names what is not supported"

_NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.(?!\.\.)\d*|\.\d+|\d+(?=e[-+]?\d))(?:e[-+]?\d+)?(?!\w)")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")  # NumPy 1 showed np.float32(2.0) as 2.0.


def _pieces(text: str) -> tuple[str, list[float]]:
    """The text without spaces, addresses and floats, and those floats."""
    text = _SCALAR.sub(r"\1", _ADDRESS.sub("0x", text.replace("<BLANKLINE>", "")))
    return "".join(_NUMBER.sub("#", text).split()), [float(x) for x in _NUMBER.findall(text)]


def shows(stated: str, printed: str) -> bool:
    """Whether an output is the stated one, in which `...` stands for anything."""
    if not stated:
        return True  # An example may leave out what it prints.
    (wanted, numbers), (got, found) = _pieces(stated), _pieces(printed)
    match = re.fullmatch("(.*?)".join(map(re.escape, wanted.split("..."))), got)
    if match is None:
        return False
    skipped = {i for group in range(1, len(match.groups()) + 1) for i in range(*match.span(group))}
    places = [i for i, letter in enumerate(got) if letter == "#"]
    kept = [x for x, place in zip(found, places, strict=False) if place not in skipped]
    return all(
        math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) for a, b in zip(numbers, kept, strict=False)
    )


def _verdict_on(error: Exception) -> str:
    if isinstance(error, ImportError) and (error.name or "").startswith("tensorflow"):
        return ABSENT
    if isinstance(error, AttributeError) and error.name is not None:
        owner = inspect.getmodule(error.obj) or inspect.getmodule(type(error.obj))
        return ABSENT if owner is not None and owner.__name__.startswith("tensorflow") else WRONG
    if isinstance(error, (NotImplementedError, tf.errors.UnimplementedError)):
        return REFUSED
    return REFUSED if "not supported" in str(error) else WRONG


def _judge(example: doctest.Example, names: dict[str, Any]) -> tuple[str, str]:
    """Returns the verdict, and what the example printed or raised."""
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            exec(compile(example.source, _source_file(example), "single"), names)
    except Exception as error:
        text = "".join(traceback.format_exception_only(error))
        if example.exc_msg is not None:
            stated = re.split(r"[:\s]", example.exc_msg)[0].rpartition(".")[2]
            if stated in ("", *(kind.__name__ for kind in type(error).__mro__)):
                return RIGHT, text
        return _verdict_on(error), text
    is_right = example.exc_msg is None and shows(example.want, printed.getvalue())
    return RIGHT if is_right else WRONG, printed.getvalue()


def _source_file(example: doctest.Example) -> str:
    """AutoGraph reads the source of the functions that it converts."""
    with tempfile.NamedTemporaryFile("w", suffix=".py", dir=os.getcwd(), delete=False) as file:
        file.write(example.source)
    return file.name


def _nodes(example: doctest.Example) -> list[ast.AST]:
    with contextlib.suppress(SyntaxError):  # Some fail in the original too.
        return list(ast.walk(ast.parse(example.source)))
    return []


def _used(example: doctest.Example) -> set[str]:
    names = [node for node in _nodes(example) if isinstance(node, ast.Name)]
    parameters = {node.arg for node in _nodes(example) if isinstance(node, ast.arg)}
    return {node.id for node in names if isinstance(node.ctx, ast.Load)} - parameters


def _assigned(example: doctest.Example) -> set[str]:
    found = set()
    for node in _nodes(example):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            found.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
    return found


def _starting_names(path: str) -> dict[str, Any]:
    """An example may also use what it describes, and the class of that, with no prefix."""
    names: dict[str, Any] = {"tf": tf, "np": np, "os": os, "__name__": "__main__"}
    value = tf
    for part in path.split(".")[1:]:
        value = getattr(value, part)
        if callable(value) and not hasattr(builtins, part):
            names[part] = value
    return names


def run(path: str, docstring: str) -> list[dict[str, str]]:
    """Judges each `>>>` statement. One that needs what a failed one was to make shares its verdict."""
    names = _starting_names(path)
    tf.random.set_seed(None)
    missing: dict[str, str] = {}
    outcomes = []
    for example in doctest.DocTestParser().get_examples(docstring):
        if example.options.get(doctest.SKIP):
            continue
        if causes := sorted(_used(example) & missing.keys()):
            verdict, got = missing[causes[0]], f"`{causes[0]}` could not be made."
        else:
            verdict, got = _judge(example, names)
        for name in _assigned(example):
            missing.pop(name, None)
            if verdict in (ABSENT, REFUSED) or (verdict == WRONG and name not in names):
                missing[name] = verdict
        outcomes.append(
            {"source": example.source, "stated": example.want, "got": got, "verdict": verdict}
        )
    return outcomes


if __name__ == "__main__":
    docstrings = json.loads(Path(sys.argv[1]).read_text())
    output = Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        output.write_text(json.dumps({name: run(name, text) for name, text in docstrings.items()}))
