"""The files to check, as paths from the project's root."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfci._errors import MachineError, UsageError
from tfci._git import git
from tfci._settings import Settings

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


def project_files(settings: Settings, environ: Mapping[str, str]) -> list[str]:
    """Return what git tracks or would add; in a plain folder, everything but tfci's own."""
    root = settings.root
    ours = [f for f in (settings.output_dir, settings.cache.root) if not root.is_relative_to(f)]
    try:
        names = set(git(root, environ, *_UNTRACKED, "--cached").split("\0")) - {""}
    except MachineError:
        names = set()
    return sorted(
        name
        for name in names or _walk(root, ours)
        if (root / name).is_file()
        and not (root / name).is_symlink()
        and not any((root / name).is_relative_to(folder) for folder in ours)
    )


def _walk(root: Path, ours: list[Path]) -> Iterator[str]:
    for folder, children, names in os.walk(root):
        children[:] = [c for c in children if c[0] != "." and Path(folder, c) not in ours]
        yield from (str(Path(folder, name).relative_to(root)) for name in names)


def changed_files(root: Path, environ: Mapping[str, str], ref: str) -> set[str]:
    """Return what differs from where the branch left `ref`, be it committed, deleted or new."""
    for candidate in [ref] if ref else _MAIN_BRANCHES:
        try:
            base = git(root, environ, "merge-base", "--end-of-options", candidate, "HEAD").strip()
        except MachineError:
            continue
        differing = git(
            root, environ, "diff", "-z", "--name-only", "--no-renames", "--relative", base, "--"
        )
        return set((differing + git(root, environ, *_UNTRACKED)).split("\0")) - {""}
    raise UsageError(
        f"--changed: git finds no commit that HEAD shares with {ref or 'a main branch'}.",
        hint="Name a branch or a commit after --changed. In a shallow clone, fetch more history.",
    )
