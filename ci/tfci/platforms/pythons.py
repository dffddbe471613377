"""How a CPython is named: "3.12", or "3.14t" for the build without a GIL (PEP 703)."""

from __future__ import annotations

import re
from collections.abc import Iterable

PATTERN = r"3\.[0-9]{1,2}t?"
FIRST_FREE_THREADED = 13


def is_free_threaded(python: str) -> bool:
    return python.endswith("t")


def minor(python: str) -> int:
    return int(python.removeprefix("3.").removesuffix("t"))


def interpreter_tag(python: str) -> str:
    """Return the first part of a wheel's tag, which is the same with and without the GIL."""
    return f"cp3{minor(python)}"


def abi_tag(python: str) -> str:
    return f"cp{python.replace('.', '')}"


def named_by(names: Iterable[str], suffix: str = "") -> list[str]:
    """Return the Pythons that env files or groups such as `py312` stand for, the oldest first."""
    matches = (re.fullmatch(rf"py3([0-9]+t?){suffix}", name) for name in names)
    found = {f"3.{match[1]}" for match in matches if match}
    return sorted(found, key=lambda python: (minor(python), is_free_threaded(python)))
