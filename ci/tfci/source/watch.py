"""Follows the source through a run, so that "clean" means that every input was the commit's."""

from __future__ import annotations

import contextlib
import itertools
import os
import stat
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tfci.base.errors import MachineError
from tfci.base.git import Source
from tfci.source import compare
from tfci.source.commit import FILE, LINK, SUBMODULE, Commit, checked_out

_MOST_REASONS = 10


class _Stamp(NamedTuple):
    mode: int
    inode: int
    size: int
    written: int
    changed: int


class Watch:
    """Make it before a step reads the source. `source` then says what is known so far."""

    def __init__(
        self,
        root: Path,
        environ: Mapping[str, str],
        *,
        ours: Sequence[Path],
        is_export: bool = False,
    ) -> None:
        """`ours` are tfci's own folders, which may lie in the checkout."""
        self.source = Source()
        self._root, self._ours, self._lock = root, ours, threading.Lock()
        self._commit: Commit | None = None
        self._files: dict[Path, str] = {}
        """The commit's, each with its mode."""
        self._stamps: dict[Path, _Stamp | None] = {}
        with contextlib.suppress(MachineError):
            self._start(checked_out(root, environ), is_export=is_export)

    def _start(self, commit: Commit, *, is_export: bool) -> None:
        for each in commit.with_submodules():
            self._files |= {each.top / name: entry.mode for name, entry in each.entries.items()}
        # The stamps come first, so that no edit falls between them and the comparison.
        self._stamps = {p: _stamp(p) for p, mode in self._files.items() if mode != SUBMODULE}
        differing = [] if is_export else compare.differing(commit)
        changed = list(itertools.islice(differing, _MOST_REASONS))
        new = [path for path in compare.others(commit, with_ignored=False) if self._matters(path)]
        staged = [] if changed or is_export else self._changed_besides_content(commit)
        timestamp = commit.git("log", "-1", "--no-show-signature", "--format=%ct", commit.id)
        self._commit = commit
        self.source = Source(commit=commit.id, dirty=False, timestamp=int(timestamp))
        self.note(changed, "differs from the commit")
        self.note([*new, *(commit.top / name for name in staged)], "is not in the commit")

    def _changed_besides_content(self, commit: Commit) -> list[str]:
        """In a fresh clone `git status` hashes every file again, so it is asked only if need be."""
        plain = (self._stamps[path] for path, mode in self._files.items() if mode == FILE)
        # Only git knows whether this file system's right to run a file means anything.
        has_new_program = any(stamp and stamp.mode & stat.S_IXUSR for stamp in plain)
        if has_new_program or SUBMODULE in self._files.values():
            return compare.uncommitted(commit, self._root)
        return compare.staged(commit, self._root)

    def note(self, paths: Iterable[Path], fault: str) -> None:
        """Call the source dirty for these paths, if there are any."""
        for path in paths:
            self.call_dirty(f"{os.path.relpath(path, self._root)} {fault}")

    def call_dirty(self, reason: str) -> None:
        with self._lock:
            self.source.dirty = True
            if len(self.source.reasons) < _MOST_REASONS and reason not in self.source.reasons:
                self.source.reasons.append(reason)

    def holds(self, path: Path) -> bool:
        """Whether the file is the commit's, and so is all that it leads to if it is a link."""
        is_tracked = path in self._files or any(self._files.get(p) == LINK for p in path.parents)
        target = Path(os.path.realpath(path))
        if not is_tracked or target in self._files or not target.exists():
            return is_tracked
        return target.is_dir() and any(file.is_relative_to(target) for file in self._files)

    def strays(self) -> list[Path]:
        """Return the ways by which a build in the checkout could read what the commit lacks."""
        if self._commit is None:
            return []
        found = [*compare.others(self._commit, with_ignored=True)]
        found += [p for p, mode in self._files.items() if mode == LINK and not self.holds(p)]
        return [path for path in found if self._matters(path)]

    def used(self, paths: Iterable[Path]) -> None:
        """Take note of files that a build reads."""
        if self._commit is not None:
            foreign = (path for path in paths if not self.holds(path))
            self.note(foreign, "is an input, and is not in the commit")

    def follow(self, path: Path) -> None:
        """Watch a file that is not the commit's as well."""
        with self._lock:
            self._stamps.setdefault(path, _stamp(path))

    def look_again(self) -> None:
        """Take note of each file that was written since the start, even if that was undone."""
        with self._lock:
            changed = [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]
        self.note(changed, "changed during the run")

    def _matters(self, path: Path) -> bool:
        if not path.is_relative_to(self._root):
            return False
        # A build tool leaves links into its state, which tfci keeps in the cache.
        is_build_link = path.parent == self._root and path.name.startswith("bazel-")
        if is_build_link and path.is_symlink():
            return False
        return not any(path.is_relative_to(folder) for folder in self._ours)


def _stamp(path: Path) -> _Stamp | None:
    """Unlike the date of a file's content, that of its last change cannot be set back."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    return _Stamp(found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
