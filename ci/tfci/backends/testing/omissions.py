"""Finds the tests of a project that a run has no case for.

A command can leave tests out in countless ways, so this looks at what ran, not at the command.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tfci.backends import checkout
from tfci.backends.testing import discovery, pytest_config

_SELECTING_OPTION = re.compile(r"-[km].*|--deselect(=.*)?")


def omitted(root: Path, environ: Mapping[str, str], cases: Iterable[str]) -> list[str]:
    """Return the test files and functions that none of the cases' names accounts for."""
    cases = list(cases)
    # pytest says `folder/file.py::Class::function[1]`, and unittest `folder.file.Class.function`.
    words = {word for case in cases for word in re.findall(r"\w+", case.partition("[")[0])}
    skipped_files = {Path(case).name for case in cases if case.endswith(".py")}
    options = pytest_config.words(pytest_config.read(root).get("addopts"))
    # Which functions the project's own settings leave out, only pytest could say.
    selects_itself = any(map(_SELECTING_OPTION.fullmatch, " ".join(options).split()))

    found = []
    files = discovery.find_tests(root, checkout.walk(root))
    for file in checkout.not_ignored(root, environ, files):
        functions = list(_test_functions(root / file))
        missing = [name for name in functions if name not in words]
        if not functions or file.name in skipped_files:
            continue
        is_named = words.issuperset(re.findall(r"\w+", file.stem))
        # A base class's tests run under the name of the file that inherits them.
        if missing == functions and not is_named:
            found.append(str(file))
        elif not selects_itself:
            found += [f"{file}::{name}" for name in missing]
    return found


def _test_functions(file: Path) -> Iterator[str]:
    """Yield those that are sure to be collected, so none that is defined under a condition."""
    try:
        statements = list(ast.parse(file.read_bytes()).body)
    except (OSError, SyntaxError, ValueError):  # It may be written for a newer Python.
        return
    for node in statements:
        if isinstance(node, ast.ClassDef) and _is_test_class(node):
            statements += node.body
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            is_fixture = any("fixture" in ast.unparse(each) for each in node.decorator_list)
            if node.name.startswith("test") and not is_fixture:
                yield node.name


def _is_test_class(node: ast.ClassDef) -> bool:
    bases = map(ast.unparse, node.bases)
    return node.name.startswith("Test") or any(base.endswith("TestCase") for base in bases)
