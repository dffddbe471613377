import os

import pytest

from tfci.backends.testing.omissions import omitted

FILES = {
    "tests/test_a.py": "def test_one(): ...\nclass TestB:\n    def test_two(self): ...\n",
    "tests/b_test.py": "import unittest\nclass B(unittest.TestCase):\n    def test_three(self): ...\n",
    "tests/test_helpers.py": "@pytest.fixture\ndef test_data(): ...\nif False:\n    def test_old(): ...\n",
}
ONE, TWO = "tests/test_a.py::test_one[x-1]", "tests/test_a.py::TestB::test_two"
THREE = "tests.b_test.B.test_three"


@pytest.mark.parametrize(
    ("settings", "cases", "expected"),
    [
        ("", [ONE, TWO, THREE], []),
        ("", [ONE, TWO, "tests/b_test.py"], []),
        ("", [ONE, THREE], ["tests/test_a.py::test_two"]),
        ("", ["tests/test_a.py::test_one[test_two]", THREE], ["tests/test_a.py::test_two"]),
        ("", [ONE, TWO], ["tests/b_test.py"]),
        ("", ["the test command"], ["tests/b_test.py", "tests/test_a.py"]),
        ("addopts = -m 'not slow'", [ONE, THREE], []),
        ("addopts = -m 'not slow'", [ONE], ["tests/b_test.py"]),
    ],
)
def test_what_has_no_case_is_named(tmp_path, settings, cases, expected):
    (tmp_path / "tests").mkdir()
    for name, text in (FILES | {"pytest.ini": f"[pytest]\n{settings}\n"}).items():
        (tmp_path / name).write_text(text)
    assert omitted(tmp_path, os.environ, cases) == expected
