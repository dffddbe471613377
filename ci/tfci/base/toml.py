"""Reads a TOML file of the user's, as editors really save it."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from tfci.base.errors import UsageError


def read_toml(path: Path) -> dict[str, Any]:
    """Return the file's tables, or none if there is no such file. Python 3.10 needs tomli for it."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    if not path.is_file():
        return {}
    try:
        return tomllib.loads(path.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UsageError(f"{path.name} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path.name} is not valid TOML: {error}.", hint="Correct that place in the file."
        ) from error
