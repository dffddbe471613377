"""What git knows about the checkout. A folder that is no checkout counts as dirty."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import MachineError, TfciError
from tfci.base.process import capture


@dataclass(kw_only=True)
class Source:
    commit: str = ""
    """Empty outside a git checkout."""
    dirty: bool = True
    timestamp: int = 0
    reasons: list[str] = field(default_factory=list)
    """Some of the files that make it dirty, each with its fault."""


def git(
    root: Path,
    environ: Mapping[str, str],
    *arguments: str,
    error: type[TfciError] = MachineError,
    hint: str = "",
    hooks: bool = True,
) -> str:
    config = [] if hooks else ["-c", "core.hooksPath=/dev/null"]
    argv = ["git", "--no-optional-locks", *config, *arguments]
    return capture(
        argv, what=f"git {arguments[0]}", cwd=root, env=environ, timeout=600, error=error, hint=hint
    )


def describe_source(root: Path, environ: Mapping[str, str], *, output_dir: Path) -> Source:
    ours = [":(exclude,glob)bazel-*"]
    if output_dir.is_relative_to(root):
        ours.append(f":(exclude,literal){output_dir.relative_to(root)}")
    try:
        commit, timestamp = git(
            root, environ, "log", "-1", "--no-show-signature", "--format=%H %ct"
        ).split()
        changes = git(
            root, environ, "status", "--porcelain", "--untracked-files=normal", "--", ".", *ours
        )
    except MachineError:
        return Source()
    return Source(commit=commit, dirty=bool(changes), timestamp=int(timestamp))
