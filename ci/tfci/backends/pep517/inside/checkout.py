"""Unpacks the source into the build folder, as a git checkout if the original is one."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .folder import Folder
from .request import Request


def unpack(folder: Folder, request: Request) -> None:
    folder.tree.mkdir()
    with open(request.archive, "rb") as archive:
        tar = [str(folder.programs / "tar"), "--extract", "--no-same-owner"]
        subprocess.run(tar, stdin=archive, cwd=folder.tree, check=True)
    # Submodules first, as a checkout compares them with the commits that it expects.
    for repository in reversed(request.repositories):
        _restore(folder, repository)


def _restore(folder: Folder, repository: dict[str, Any]) -> None:
    """`repository` is a `history.Repository`, with the path of a file as its pack."""
    top = folder.tree / repository["path"]
    top.mkdir(parents=True, exist_ok=True)

    def git(*arguments: str, feed: bytes = b"") -> bytes:
        argv = [str(folder.programs / "git"), *arguments]
        done = subprocess.run(argv, cwd=top, env={}, input=feed, stdout=subprocess.PIPE, check=True)
        return done.stdout

    commit, branch = repository["commit"], repository["branch"]
    hashing = "sha256" if len(commit) == 64 else "sha1"
    git("init", "--quiet", "--template=", f"--object-format={hashing}", "--initial-branch=main")
    if commit:
        if repository["shallow"]:
            (top / ".git" / "shallow").write_text(repository["shallow"])
        git("index-pack", "--stdin", feed=Path(repository["pack"]).read_bytes())
        (top / ".git" / "packed-refs").write_bytes(_joined(repository["tags"], b"\n"))
        git("update-ref", "--no-deref", "HEAD", commit)
        if branch:
            git("update-ref", f"refs/heads/{branch}", commit)
            git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        git("read-tree", "HEAD")
    adding = ["--add", "--remove", "--replace", "-z", "--stdin"]
    git("update-index", *adding, feed=_joined(repository["added"]))

    # What the original calls clean must stay so. Line endings, filters and a sparse checkout make
    # files differ from the commit, and builds rewrite tracked files before they ask for the version.
    tracked = set(map(os.fsdecode, git("ls-files", "-z").split(b"\0")[:-1]))
    clean = tracked - set(repository["changed"])
    git("update-index", "--assume-unchanged", "-z", "--stdin", feed=_joined(clean))


def _joined(names: Iterable[str], end: bytes = b"\0") -> bytes:
    return b"".join(os.fsencode(name) + end for name in names)
