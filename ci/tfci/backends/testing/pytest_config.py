"""Reads the project's pytest settings, and finds the plugins without which pytest refuses them."""

from __future__ import annotations

import configparser
import re
from collections.abc import Mapping
from pathlib import Path

from tfci.base.toml import read_toml

COVERAGE = "pytest-cov"

# A fixed list: a name that was guessed from an option might be anybody's package on the index.
_PLUGINS = {
    COVERAGE: r"--cov(-[\w-]+)?|--no-cov|pytest_cov",
    "pytest-xdist": r"-n(\d*|auto|logical)|--numprocesses|--dist",
    "pytest-timeout": r"--timeout(-\w+)?",
    "pytest-benchmark": r"--benchmark-[\w-]+",
    "pytest-asyncio": r"--asyncio-mode|asyncio_mode",
}
FILES = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest.ini_options tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
"""In the order in which pytest tries them, each with the sections that may hold its settings."""


def needed_plugins(root: Path) -> list[str]:
    settings = read(root)
    options = [word.partition("=")[0] for word in words(settings.get("addopts"))]
    named = [
        plugin
        for plugin, pattern in _PLUGINS.items()
        if any(re.fullmatch(pattern, word) for word in [*options, *settings])
    ]
    return [*words(settings.get("required_plugins")), *named]


def read(root: Path) -> Mapping[str, object]:
    for name, sections in FILES.items():
        for section in sections.split():
            parse = _from_toml if name.endswith(".toml") else _from_ini
            if found := parse(root / name, section):
                return found
        if "pytest" in name and (root / name).is_file():  # These count even if they are empty.
            break
    return {}


def _from_toml(path: Path, section: str) -> Mapping[str, object]:
    table: object = read_toml(path)
    for key in section.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _from_ini(path: Path, section: str) -> Mapping[str, object]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read(path, encoding="utf-8-sig")
    except (configparser.Error, UnicodeDecodeError):
        return {}  # pytest will say what is wrong with the file, if it needs it.
    return dict(parser[section]) if parser.has_section(section) else {}


def words(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value or ""]
    return [word for item in items for word in str(item).split()]
