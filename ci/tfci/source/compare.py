"""Compares a checkout with its commit by content.

`git status` can be told to overlook a file, trusts dates, and sees a file only through its filters.
"""

from __future__ import annotations

import hashlib
import os
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tfci.source.commit import LINK, PROGRAM, SUBMODULE, Commit, Entry, names


def differing(commit: Commit) -> Iterator[Path]:
    """Yield the commit's files that the checkout lacks, or has with other content."""
    for name, entry in commit.entries.items():
        if entry.mode != SUBMODULE and not _is_same(commit, name, entry):
            yield commit.top / name
    for name, submodule in commit.submodules():
        folder = commit.top / name
        if submodule and submodule.git("rev-parse", "HEAD").strip() == submodule.id:
            yield from differing(submodule)
        elif submodule or (folder.is_dir() and any(folder.iterdir())):
            yield folder  # One that was never fetched is empty, and so gives no input.


def uncommitted(commit: Commit, root: Path) -> list[str]:
    """Return the changes to the project's tracked files that `git status` shows."""
    options = ["--untracked-files=no", "--ignore-submodules=untracked", "--no-renames"]
    status = commit.git("status", "--porcelain", "-z", *options, "--", f":(literal){root}")
    return [line[3:] for line in names(status)]


def staged(commit: Commit, root: Path) -> list[str]:
    """Return the project's files that the index has otherwise than the commit."""
    options = ["--cached", "--name-only", "--no-renames"]
    return names(commit.git("diff-index", "-z", *options, commit.id, "--", f":(literal){root}"))


def others(commit: Commit, *, with_ignored: bool) -> Iterator[Path]:
    """Yield what git does not track. A folder stands for all that is in it."""
    options = ["--others", "--directory", "--no-empty-directory"]
    if not with_ignored:
        options.append("--exclude-standard")
    for each in commit.with_submodules():
        listed = each.git("ls-files", "-z", *options)
        yield from (each.top / name for name in names(listed))


def checked_out_content(commit: Commit, name: str) -> bytes | None:
    """Return the file as its attributes make it, such as a filter's. None if the filter fails."""
    plain = ["-c", "core.autocrlf=false", "-c", "core.eol=lf"]
    argv = ["git", *plain, "cat-file", "--filters", f"{commit.id}:{name}"]
    done = subprocess.run(argv, cwd=commit.top, env=commit.environ, capture_output=True)
    return None if done.returncode else done.stdout


def _is_same(commit: Commit, name: str, entry: Entry) -> bool:
    path = f"{commit.top}/{name}"  # For a small file, pathlib would take longer than the hashing.
    try:
        mode = os.lstat(path).st_mode
        if entry.mode == LINK:
            return _object_id(os.fsencode(os.readlink(path)), entry) == entry.id
        # Some file systems call every file a program, so only a lost right to run counts.
        if not stat.S_ISREG(mode) or (entry.mode == PROGRAM and not mode & stat.S_IXUSR):
            return False
        with open(path, "rb", buffering=0) as stream:
            content = stream.readall()
    except OSError:
        return False
    return _object_id(content, entry) == entry.id or content == checked_out_content(commit, name)


def _object_id(content: bytes, like: Entry) -> str:
    digest = hashlib.new("sha256" if len(like.id) == 64 else "sha1", b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest()
