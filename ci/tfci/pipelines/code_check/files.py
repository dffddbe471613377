"""The files to check, as paths from the project's root."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfci.base import changes
from tfci.base.errors import MachineError, UsageError
from tfci.base.git import git
from tfci.settings import Settings

_MAIN_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def project_files(settings: Settings, environ: Mapping[str, str]) -> list[str]:
    """Return what git tracks or would add; in a plain folder, everything but tfci's own."""
    root = settings.root
    ours = [f for f in (settings.output_dir, settings.cache.root) if not root.is_relative_to(f)]
    try:
        names = set(git(root, environ, *_LIST).split("\0")) - {""}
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


def changed_files(settings: Settings, environ: Mapping[str, str], ref: str) -> set[str]:
    """Return what differs from where the branch left `ref`, or else the main branch."""
    for candidate in [ref] if ref else _MAIN_BRANCHES:
        with contextlib.suppress(UsageError):
            return set(
                changes.changed_files(
                    settings.root, environ, candidate, output_dir=settings.output_dir
                )
            )
    raise UsageError(
        f"--changed: git does not know {ref or 'a main branch'} in {settings.root}.",
        hint="Name a branch or a commit after --changed. In a shallow clone, fetch it first.",
    )
