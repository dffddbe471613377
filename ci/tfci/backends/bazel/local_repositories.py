"""Finds the inputs of a target that reach it from elsewhere on the machine, as a repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.graph import Node
from tfci.backends.bazel.query import ask, union
from tfci.base import resources
from tfci.engine.command import Command
from tfci.engine.step import Work

# What these hold belongs to the image or the toolchain, which the receipt names by itself.
_SYSTEM = ("/bin", "/etc", "/lib", "/lib64", "/nix", "/opt", "/usr")
_CACHES = ("--repository_cache=", "--repo_contents_cache=")


def foreign_inputs(
    work: Work, command: Command, target: str, build: events.Build, root: Path
) -> list[Path]:
    """Return the target's sources that lie neither in the project nor among its tools."""
    external = Path(build.execution_root).parents[1] / "external"
    tools = [work.runner.toolchain.cache.root, external.parent, resources.GLUE, *map(Path, _SYSTEM)]
    # From Bazel 9 on, a downloaded repository is a link into one of these.
    caches = [root / word.partition("=")[2] for word in build.options if word.startswith(_CACHES)]
    known = [Path(os.path.realpath(folder)) for folder in (root, *tools, *caches)]
    # Bazel is only asked if some repository, which may be long out of use, leads elsewhere.
    links = [link for repository in external.glob("*") for link in _links_of(repository)]
    if not _elsewhere(links, known):
        return []
    question = f"kind('source file', deps({union([target])}))"
    answers, _ = ask(work, command, question, build.options)
    nodes = (Node(events.label(answer["sourceFile"]["name"])) for answer in answers)
    # A repository's folder has its whole name, with the signs that Bzlmod adds.
    paths = [external / n.label.partition("//")[0][2:] / n.path for n in nodes if n.repository]
    return _elsewhere(paths, known)


def _links_of(repository: Path) -> list[Path]:
    """`local_repository` makes one link, and `new_local_repository` one for each entry."""
    if repository.is_symlink():
        return [repository]
    return [entry for entry in repository.glob("*") if entry.is_symlink()]


def _elsewhere(paths: Sequence[Path], known: Sequence[Path]) -> list[Path]:
    starts = tuple(os.path.join(folder, "") for folder in known)
    real = map(os.path.realpath, paths)
    return [Path(p) for p in real if not f"{p}/".startswith(starts) and os.path.exists(p)]
