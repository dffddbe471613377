"""Finds a project's `Requires-Python` without running its build."""

from __future__ import annotations

import ast
import configparser
from collections.abc import Iterable
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tfci.base.errors import UsageError
from tfci.base.toml import read_toml
from tfci.platforms.pythons import minor

# A range such as ">=3.10.2" rules out the first releases of a Python, but not that Python.
_PATCH_RELEASES = range(30)


def allowed(root: Path, pythons: Iterable[str]) -> list[str]:
    """Return those of `pythons` that the project supports: all, if it does not say."""
    file, text = _find(root)
    return within(text, pythons, file=file)


def within(text: str, pythons: Iterable[str], *, file: str) -> list[str]:
    """Return those of `pythons` that lie in the range `text`, which `file` gives."""
    try:
        versions = SpecifierSet(text)
    except InvalidSpecifier as error:
        raise UsageError(
            f"{file} requires Python {text!r}, which is not a version range.",
            hint='Write it like ">=3.10".',
        ) from error
    return [
        python
        for python in pythons
        if any(f"3.{minor(python)}.{patch}" in versions for patch in _PATCH_RELEASES)
    ]


def _find(root: Path) -> tuple[str, str]:
    """Return the file that gives the range, and the range."""
    for file, read in (
        ("pyproject.toml", _of_pyproject),
        ("setup.cfg", _of_setup_cfg),
        ("setup.py", _of_setup_py),
    ):
        if (root / file).is_file() and (text := read(root / file)):
            return file, text
    return "", ""


def _of_pyproject(path: Path) -> str:
    project = read_toml(path).get("project")
    return str(project.get("requires-python", "")) if isinstance(project, dict) else ""


def _of_setup_cfg(path: Path) -> str:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError) as error:
        raise UsageError(f"setup.cfg cannot be read: {error}", hint="Correct the file.") from error
    return parser.get("options", "python_requires", fallback="")


def _of_setup_py(path: Path) -> str:
    """Only a plain text is found. A computed range shows when the wheel is installed."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return ""  # It may be for a newer Python than tfci's. If it is broken, the build says so.
    for node in ast.walk(tree):
        match node:
            case ast.keyword(arg="python_requires", value=ast.Constant(value=str(text))):
                return text
    return ""
