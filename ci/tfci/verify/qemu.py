"""Finds the emulator for the old-CPU check. The lock has a qemu only for Arm programs."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping

_NAMES = ("qemu-x86_64-static", "qemu-x86_64")
NOT_FOUND = f"{_NAMES[0]} is not on PATH"
FIX = "install the package qemu-user-static"


def find_qemu(environ: Mapping[str, str]) -> str | None:
    for name in _NAMES:
        if program := shutil.which(name, path=environ.get("PATH", "")):
            return os.path.abspath(program)
    return None
