"""Finds the test files that a plain `pytest` in the project's root would find."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path, PurePosixPath

from tfci.backends import checkout
from tfci.backends.testing import pytest_config

# pytest's defaults: https://docs.pytest.org/en/stable/reference/reference.html#ini-options-ref
_PYTHON_FILES = ["test_*.py", "*_test.py"]
_NORECURSEDIRS = ["*.egg", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]


def find_tests(root: Path, files: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """Unless `testpaths` names them, the tests of examples and of other projects are left out."""
    settings = pytest_config.read(root)
    patterns = pytest_config.words(settings.get("python_files")) or _PYTHON_FILES
    closed = pytest_config.words(settings.get("norecursedirs")) or _NORECURSEDIRS
    wanted = [str(PurePosixPath(path)) for path in pytest_config.words(settings.get("testpaths"))]
    options = " ".join(pytest_config.words(settings.get("addopts"))).replace("=", " ").split()
    ignored = [
        str(PurePosixPath(value))
        for option, value in pairwise(options)
        if option in ("--ignore", "--ignore-glob")
    ]

    def lies_in(file: PurePosixPath, places: list[str]) -> bool:
        return any(fnmatchcase(str(p), place) for p in (file, *file.parents) for place in places)

    return [
        file
        for file in files
        if file.suffix == ".py"
        and any(map(file.match, patterns))
        and not any(folder.match(name) for folder in file.parents[:-1] for name in closed)
        and (lies_in(file, wanted) if wanted else not checkout.is_aside(root, file))
        and not lies_in(file, ignored)
        and not _is_ignored_by_conftest(root, file)
    ]


def _is_ignored_by_conftest(root: Path, file: PurePosixPath) -> bool:
    """Only pytest can run a conftest.py, so it is enough that `collect_ignore` has the name."""
    for folder in file.parents:
        conftest = root / folder / "conftest.py"
        text = conftest.read_text("utf-8", "replace") if conftest.is_file() else ""
        quoted = text.partition("collect_ignore")[2].replace("'", '"').split('"')[1::2]
        inner = file.relative_to(folder)
        paths = [str(path) for path in (inner, *inner.parents[:-1])]
        if any(fnmatchcase(path, pattern.rstrip("/")) for path in paths for pattern in quoted):
            return True
    return False
