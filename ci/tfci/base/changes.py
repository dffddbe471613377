"""The files that differ from a commit."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.base.git import git


def resolve_ref(root: Path, environ: Mapping[str, str], ref: str) -> str:
    """Return the commit at which HEAD's history left `ref`; in a shallow clone, `ref` itself."""
    verify = ["rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"]
    try:
        commit = git(root, environ, *verify).strip()
    except MachineError as error:
        raise UsageError(
            f"--changed-since {ref}: git knows no such commit in {root}.",
            hint="Give a commit, branch or tag; in a shallow clone, fetch it first.",
        ) from error
    try:
        return git(root, environ, "merge-base", commit, "HEAD").strip()
    except MachineError:
        return commit


def changed_files(
    root: Path, environ: Mapping[str, str], ref: str, *, output_dir: Path
) -> list[str]:
    """Return what differs in the working tree, relative to the root, untracked files included."""
    base = resolve_ref(root, environ, ref)
    prefix = git(root, environ, "rev-parse", "--show-prefix").removesuffix("\n")
    diff = ["diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none"]
    names = git(root, environ, *diff, "-z", base, "--")
    names += git(root, environ, "ls-files", "--others", "--exclude-standard", "--full-name", "-z")
    files = {
        name.removeprefix(prefix) if name.startswith(prefix) else f":/{name}"
        for name in names.split("\0")
        if name
    }

    def is_ours(file: str) -> bool:
        is_link = re.fullmatch(r"bazel-[^/]*", file) and (root / file).is_symlink()
        return bool(is_link) or (root / file).is_relative_to(output_dir)

    return sorted(file for file in files if not is_ours(file))
