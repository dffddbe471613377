"""Keeps what was built from a file that changed meanwhile out of later builds.

Bazel hashes a file before an action reads it. If the file is edited in between and the edit is
later undone, Bazel takes the output for that of the original. So each run leaves a note of what
changed while it lasted. If any of that is an input, the next run deletes all that it made.
"""

from __future__ import annotations

import contextlib
import json
import os
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from tfci.base.files import locked, write_json

_NO_SOURCE = (".git", "__pycache__", "node_modules")
_MARKS_OF_NO_SOURCE = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


class Edits:
    def __init__(self, root: Path, notes: Path, *, without: Collection[Path]) -> None:
        self._root, self._notes, self._without = root, notes, without

    @contextlib.contextmanager
    def noting(self) -> Iterator[None]:
        """Hold this while Bazel may run. The note is there from the start, in case we are killed."""
        lock = self._notes / f"{os.urandom(6).hex()}.lock"
        with locked(lock):
            try:
                yield
            finally:
                with contextlib.suppress(OSError):
                    if changed := self._changed_since(lock.stat().st_mtime_ns):
                        write_json(lock.with_suffix(".json"), [str(path) for path in changed])
                    else:
                        lock.unlink()

    def settle(self, output_base: Path, has_inputs: Callable[[Sequence[Path]], bool]) -> int:
        """Act on the notes of runs that have ended. Return how many outputs were deleted."""
        deleted = 0
        for lock in sorted(self._notes.glob("*.lock")):
            with contextlib.suppress(BlockingIOError), locked(lock, on_wait=_is_live):
                began, note = lock.stat().st_mtime_ns, lock.with_suffix(".json")
                if note.exists():
                    changed = [Path(name) for name in json.loads(note.read_bytes())]
                else:
                    changed = self._changed_since(began)
                if changed and has_inputs(changed):
                    deleted += _delete_outputs(output_base, since=began)
                note.unlink(missing_ok=True)
                lock.unlink()
        return deleted

    def _changed_since(self, moment: int) -> list[Path]:
        changed = []
        for folder, children, files in os.walk(self._root):
            is_marked = any(mark in files or mark in children for mark in _MARKS_OF_NO_SOURCE)
            if is_marked and Path(folder) != self._root:
                children.clear()
                continue
            children[:] = [
                name
                for name in children
                if name not in _NO_SOURCE and Path(folder, name) not in self._without
            ]
            paths = (os.path.join(folder, name) for name in files)
            changed += [Path(path) for path in paths if _last_change(path) >= moment]
        return changed


def _is_live() -> NoReturn:
    raise BlockingIOError


def _last_change(path: str) -> int:
    """For a link, that of the link or of its file."""
    try:
        found = os.lstat(path)
        is_link = stat.S_ISLNK(found.st_mode)
        return max(found.st_ctime_ns, os.stat(path).st_ctime_ns if is_link else 0)
    except OSError:
        return 0


def _delete_outputs(output_base: Path, *, since: int) -> int:
    """Bazel runs an action again if its output is gone, and a test if its result is."""
    deleted = 0
    for outputs in output_base.glob("execroot/*/bazel-out/*/*"):
        for folder, _, files in os.walk(outputs):
            for path in (Path(folder, name) for name in files):
                found = path.lstat()
                if stat.S_ISREG(found.st_mode) and found.st_ctime_ns >= since:
                    path.parent.chmod(0o755)  # Bazel makes a folder that is an output read-only.
                    path.unlink()
                    deleted += 1
    return deleted
