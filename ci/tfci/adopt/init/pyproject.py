"""Reads pyproject.toml, and writes TOML values."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from tfci.base.errors import UsageError
from tfci.base.toml import read_toml

Table = dict[str, Any]


def read_pyproject(root: Path) -> Table:
    """Return the document, which is empty if there is no such file."""
    document = read_toml(root / "pyproject.toml")
    if not isinstance(document.get("project", {}), dict):
        raise UsageError("In pyproject.toml, `project` is not a table.", hint="Write [project].")
    return document


def value_at(table: Any, path: str) -> Any:
    """Return the value at a dotted path such as tool.pytest, or None."""
    for key in path.split("."):
        if not isinstance(table, dict):
            return None
        table = table.get(key)
    return table


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml_value(k)} = {toml_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(str(value), ensure_ascii=False).replace("\x7f", "\\u007f")
