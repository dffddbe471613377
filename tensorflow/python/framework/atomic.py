"""Replacing a local file in one step."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable


def write(path: str, parts: Iterable[bytes]) -> None:
    """Afterwards, even after a crash, the file is either as it was or complete."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    temporary = f"{path}.tempstate{os.urandom(16).hex()}"
    try:
        with open(temporary, "wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(temporary)
