"""Reads pyproject.toml, and writes TOML values."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from tfci.adopt.init.tree import read_text
from tfci.base.errors import UsageError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Table = dict[str, Any]


def read_pyproject(root: Path) -> Table:
    """Return the document, which is empty if there is no such file."""
    try:
        document = tomllib.loads(read_text(root / "pyproject.toml"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"pyproject.toml is not valid TOML: {error}", hint="Correct it, and run again."
        ) from error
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
