"""Between text and bytes."""

from __future__ import annotations

import os
from typing import Any


def as_bytes(bytes_or_text: Any, encoding: str = "utf-8") -> bytes:
    """Returns bytes as they are, and text encoded."""
    if isinstance(bytes_or_text, str):
        return bytes_or_text.encode(encoding)
    if isinstance(bytes_or_text, (bytes, bytearray)):
        return bytes(bytes_or_text)
    raise TypeError(f"Expected bytes or text, not {type(bytes_or_text).__name__}.")


def as_text(bytes_or_text: Any, encoding: str = "utf-8") -> str:
    """Returns text as it is, and bytes decoded."""
    if isinstance(bytes_or_text, bytes):
        return bytes_or_text.decode(encoding)
    if isinstance(bytes_or_text, str):
        return bytes_or_text
    raise TypeError(f"Expected bytes or text, not {type(bytes_or_text).__name__}.")


def as_str_any(value: Any, encoding: str = "utf-8") -> str:
    """Returns bytes decoded, and `str(value)` for anything else."""
    return value.decode(encoding) if isinstance(value, bytes) else str(value)


def path_to_str(path: Any) -> Any:
    """Returns a path object as text, and anything else as it is."""
    return os.fsdecode(path) if isinstance(path, os.PathLike) else path
