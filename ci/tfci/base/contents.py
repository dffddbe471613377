"""Lists what an installed folder holds, so that a later run can tell what it has lost.

Reading every folder of a toolchain would slow each run. But no file can leave a folder without
changing that folder's ctime. So the list has each ctime, and only a changed folder is read.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from tfci.base.files import write_text

MARKER = ".complete"
"""The list's name in the folder. It is written last, so it also says that the install has ended."""

_VERSION = 1
_BYTECODE = "__pycache__"
"""Python does without it, and people delete it freely."""
_UNKNOWN_TIME = 0

_Listing = dict[str, tuple[int, str]]
"""For each folder, its ctime and its children's names, which are joined with slashes."""


def record(root: Path, *, expected: Iterable[str] = ()) -> None:
    """List what `root` holds. The relative paths in `expected` count even if they are gone."""
    times: dict[str, int] = {}
    names: dict[str, set[str]] = {}
    for folder, children, files in os.walk(root):
        children[:] = [name for name in children if name != _BYTECODE]
        relative = os.path.relpath(folder, root)
        times[relative] = os.stat(folder).st_ctime_ns
        # Another run may be writing this very list.
        names[relative] = {name for name in (*children, *files) if not name.endswith(".partial")}
    for path in expected:
        if _BYTECODE not in path and not os.path.lexists(root / path):
            parent, name = os.path.split(os.path.normpath(path))
            times[parent or "."] = _UNKNOWN_TIME
            names.setdefault(parent or ".", set()).add(name)
    _write(root, {folder: (times[folder], "/".join(sorted(names[folder]))) for folder in names})


def is_unlisted(root: Path) -> bool:
    """Whether the marker is one of tfci 0.1.0, which holds only the folder's name."""
    try:
        with (root / MARKER).open("rb") as stream:
            return stream.read(300) == os.fsencode(f"{root.name}\n")
    except OSError:
        return False


def lost(root: Path) -> list[str]:
    """Return the listed paths that are gone. If the list itself is, that is the one path."""
    if is_unlisted(root):
        return []
    try:
        listing: _Listing = json.loads((root / MARKER).read_bytes())["folders"]
    except (OSError, ValueError, KeyError, TypeError):
        return [MARKER]
    gone: list[str] = []
    changed: _Listing = {}
    for folder, (listed_time, names) in listing.items():
        try:
            time = os.stat(f"{root}/{folder}").st_ctime_ns
            if time == listed_time:
                continue
            present = set(os.listdir(f"{root}/{folder}"))
        except (FileNotFoundError, NotADirectoryError):
            time, present = _UNKNOWN_TIME, set()
        changed[folder] = (time, names)
        absent = set(filter(None, names.split("/"))) - present
        gone += [os.path.normpath(f"{folder}/{name}") for name in absent]
    # A cache that was copied has new times. The top folder always has, as it holds the list.
    if not gone and changed.keys() - {"."}:
        with contextlib.suppress(OSError):
            _write(root, listing | changed)
    return sorted(gone)


def _write(root: Path, listing: _Listing) -> None:
    write_text(root / MARKER, json.dumps({"schema_version": _VERSION, "folders": listing}))
