"""Lets a new venv start with the bytecode that Python compiled in an earlier one.

Without it, setuptools and pytest spend most of their time compiling themselves. Each
`__pycache__` of the requirements becomes a link to a folder that outlives the venv. Python still
compares each file there with its source, and compiles again if they differ.
"""

from __future__ import annotations

import contextlib
import csv
import hashlib
import os
import re
from pathlib import Path

from .request import SOURCE_DATE

_UNCHECKED_HASH, _CHECKED_HASH = b"\1\0\0\0", b"\3\0\0\0"
"""Bytes 4 to 8 of a .pyc file. See https://peps.python.org/pep-0552/."""


def share(site: Path, kept: Path, *, locked: Path | None = None, without: str = "") -> None:
    """Keep in `kept` the bytecode of the packages in `site`, but for the distribution `without`.

    `locked` is a site-packages that may have the same packages, already compiled.
    """
    modules: dict[str, str] = {}
    others = {""}  # The top folder is everybody's.
    for record in site.glob("*.dist-info/RECORD"):
        with record.open(encoding="utf-8", newline="") as stream:
            rows = [row for row in csv.reader(stream) if row and row[0].endswith(".py")]
        if _normal(record.parent.name.partition("-")[0]) == _normal(without):
            others.update(os.path.dirname(row[0]) for row in rows)
        else:
            modules |= {row[0]: row[1] for row in rows if not row[0].startswith(("/", "../"))}

    # Python goes by a source's date and size. So the dates are fixed, and the folder is named
    # after the sources' hashes. A later edit gives a file another date.
    home = kept / hashlib.sha256(ascii((site, sorted(modules.items()))).encode()).hexdigest()[:20]
    for module in modules:
        os.utime(f"{site}/{module}", (SOURCE_DATE, SOURCE_DATE))
    for folder in {os.path.dirname(module) for module in modules} - others:
        cache = home / folder / "__pycache__"
        if not cache.is_dir():
            cache.mkdir(parents=True, exist_ok=True)
            if locked:
                _copy_as_checked(locked / folder / "__pycache__", cache)
        with contextlib.suppress(FileExistsError):  # A wheel may bring its own.
            (site / folder / "__pycache__").symlink_to(cache)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _copy_as_checked(source: Path, target: Path) -> None:
    """The lock's files hold the hash of their source, which Python is now told to compare."""
    for file in source.glob("*.pyc"):
        content = file.read_bytes()
        if content[4:8] == _UNCHECKED_HASH:
            partial = target / f"{file.name}.partial"
            partial.write_bytes(content[:4] + _CHECKED_HASH + content[8:])
            partial.replace(target / file.name)
