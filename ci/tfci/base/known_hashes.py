"""Remembers the hashes of a large folder's files, so that only those that were touched are read.

No file can be written without changing its ctime, and unlike its mtime that cannot be set back.
"""

from __future__ import annotations

import contextlib
import json
import os
from pathlib import Path

from tfci.base.files import hash_tree, replacing, sha256_file


def hash_large_tree(folder: Path, notes: Path) -> str:
    """Return `hash_tree` of the folder, not following links. `notes` may be deleted at any time."""
    known: dict[str, str] = {}
    with contextlib.suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(notes.read_bytes()))
    seen: dict[str, str] = {}
    with replacing(notes) as partial:
        partial.touch()
        began = partial.stat().st_ctime_ns  # By the file system's clock, which moves in steps.

        def hash_file(path: str) -> str:
            found = os.stat(path)
            stamp = f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
            digest = known.get(stamp) or sha256_file(path)
            # A file of this very step of the clock could be written again and keep its ctime.
            if found.st_ctime_ns < began:
                seen[stamp] = digest
            return digest

        tree = hash_tree(folder, follow_links=False, hash_file=hash_file)
        partial.write_text(json.dumps(seen))
    return tree
