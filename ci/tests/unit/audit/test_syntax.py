"""Syntax against the oldest allowed Python, and Requires-Python against the tags."""

import ast
import pathlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzing import EDITS, SEEDED, mutate
from tfci.audit.python.statements import split

from .findings import INFO, INIT, found, only

MATCH = "match 1:\n    case _:\n        pass\n"


@pytest.mark.parametrize(
    ("code", "needs"),
    [
        ("x = f'{1}'", 6),
        ("from __future__ import annotations", 7),
        ("if (x := 1): pass", 8),
        ("def f(a: list[int]): ...", 9),
        ("def f(a: int | None): ...  # noqa", 10),
        (MATCH, 10),
        ("try: pass\nexcept* OSError: pass", 11),
        ("x = f'{'a'}'", 12),
        ("def f[T = int](): ...", 13),
        ("x = t'a'", 14),
    ],
)
def test_syntax_newer_than_requires_python(tmp_path, code, needs):
    lines = found(tmp_path, {INIT: code}, python=f">=3.{needs - 1}")
    only(lines, "error [syntax]", f"before Python 3.{needs}", f"on 3.{needs - 1}")
    assert found(tmp_path, {INIT: code}, python=f">=3.{needs}") == []


def test_the_tags_set_the_oldest_python_too(tmp_path):
    files = {INIT: MATCH}
    assert found(tmp_path, files, python=">=3.8", tag="cp310-none-any") == []
    only(found(tmp_path, files, python="", tag="py39-none-any"), "error", "on 3.9")
    only(found(tmp_path, files, python=">3.9"), "error", "on 3.9")  # It admits 3.9.1.
    only(found(tmp_path, files, python=""), "warning", "on 3.7")
    only(found(tmp_path, {INIT: "x = f''"}, python="", tag="py2.py3-none-any"), "warning", "on 2.7")
    assert found(tmp_path, {INIT: "print 1"}, python="", tag="py2-none-any") == []


def test_who_would_be_hurt_decides(tmp_path):
    def run(path, init=""):
        return found(tmp_path, {INIT: init, path: MATCH}, python=">=3.9")

    only(run("demo/api.py"), "error", "`import demo.api`")
    only(run("demo/_impl.py"), "warning")
    only(run("demo/_vendor/a.py", "from ._vendor import a"), "error", "`import demo`")
    assert (
        run("demo/api.py", "import sys\nif sys.version_info >= (3, 10):\n    from . import api")
        == []
    )
    assert run("demo/_py310.py") == run("demo/tests/data.py") == []


def test_annotations_that_are_never_evaluated(tmp_path):
    code = "def f(a: int | None): ..."
    for safe in (f"from __future__ import annotations\n{code}", f"if TYPE_CHECKING:\n    {code}"):
        assert found(tmp_path, {INIT: safe}, python=">=3.9") == []


@pytest.mark.parametrize(
    "code", [b"print 'a'", b"return 1", b"x = '\xe9'", b"# coding: nope\n", b"\0"]
)
def test_code_that_no_python_compiles(tmp_path, code):
    only(found(tmp_path, {"demo/a.py": code}), "error [syntax] demo/a.py: Line 1")
    assert found(tmp_path, {"demo/a.py": code}, not_modules=("demo/a*",)) == []


def test_a_declared_encoding_is_honoured(tmp_path):
    assert found(tmp_path, {INIT: b"# coding: latin-1\r\nx = '\xe9'\r\n"}) == []


def test_ruffs_own_settings_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "elsewhere"))
    only(
        found(tmp_path, {INIT: "# ruff: noqa\nreturn 1", "demo/ruff.toml": "exclude = ['*']"}),
        "error",
    )


def test_a_file_that_overflows_ruff_hides_no_other(tmp_path):
    lines = found(tmp_path, {"demo/deep.py": "x = " + "1+" * 300_000 + "1", "demo/a.py": "print 1"})
    assert lines[0].startswith("error [syntax] demo/a.py")
    assert all("demo/deep.py" in line for line in lines[1:])


@pytest.mark.parametrize(
    ("tag", "bad", "good"),
    [
        ("cp311-none-any", "<3.11", "==3.11.4"),
        ("cp311-none-any", ">=3.12", ">3.11.2,<3.11.4"),
        ("py312-none-any", "<=3.11", ">=3.13"),
        ("py2.py3-none-any", ">=4", ">=3.9"),
    ],
)
def test_requires_python_against_the_tag(tmp_path, tag, bad, good):
    only(found(tmp_path, python=bad, tag=tag), "error [requires-python]", bad)
    assert found(tmp_path, python=good, tag=tag) == []


@pytest.mark.parametrize("module", ["ast", "tokenize", "textwrap"])
def test_statements_start_where_pythons_parser_says(module):
    source = pathlib.Path(ast.__file__).with_name(f"{module}.py").read_text()
    starts = {statement.line for statement in split(source)}
    body = [node for node in ast.parse(source).body if not isinstance(node, ast.Expr)]
    assert starts >= {node.lineno for node in body}
    assert all(statement.parse() is not None for statement in split(source))


SOURCE = b'''# coding: utf-8
"""Text."""
import sys
from . import (a, b)
from .c import *
if sys.version_info[:2] >= (3, 9) and not sys.platform.startswith("win"):
    import other
try:
    from demo.d import e
except ImportError:
    raise
def main(x: list[int]):
    from . import f
'''
POINTS = b"[console_scripts]\ndemo = demo:main [x]\n[group]\nname = demo.a:b.c\n"


@settings(SEEDED, max_examples=20)
@given(
    edits=EDITS,
    cut=st.integers(0, len(SOURCE)),
    encoding=st.sampled_from(["utf-8"] * 3 + ["utf-16"]),
)
def test_damaged_text_gives_findings_and_no_traceback(tmp_path, edits, cut, encoding):
    files = {
        INIT: SOURCE[:cut],
        "demo/a.py": mutate(SOURCE.decode().encode(encoding), edits),
        "demo/.env": mutate(SOURCE, edits),
        f"{INFO}/entry_points.txt": mutate(POINTS, edits)[:cut],
    }
    assert all(
        line.isprintable() or not line.isascii() for line in found(tmp_path, files, python=">=3.5")
    )


@settings(SEEDED, max_examples=60)
@given(st.text("\"'\\#\n a(@", max_size=40))
def test_any_text_splits_into_its_own_lines(source):
    lines = source.split("\n")
    for statement in split(source):
        assert "\n".join(lines[statement.line - 1 :]).startswith(statement.text)
