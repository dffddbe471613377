"""Asks Bazel which of some files are inputs of its targets."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from tfci.backends.bazel import events
from tfci.backends.bazel.query import ask, union
from tfci.engine.command import Command
from tfci.engine.step import Work

_BUILD_FILES = ("BUILD", "BUILD.bazel")
# Bazel or pytest may read these though no rule names them.
_READ_UNASKED = (
    *(*_BUILD_FILES, "*.bzl", "WORKSPACE*", ".bazelignore", "MODULE.bazel", "*.MODULE.bazel"),
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "setup.cfg"),
    "pyproject.toml",
)


def inputs_among(
    work: Work, command: Command, root: Path, paths: Sequence[Path], options: Sequence[str]
) -> list[Path]:
    """Return the inputs that are among `paths` or lie in them. If Bazel cannot tell, all are."""
    found = [path for path in paths if _is_read_unasked(path)]
    packages = {_package_of(path, root) for path in paths} - {None}
    if not packages:
        return found
    patterns = sorted(f"//{package}:*" for package in packages)
    answers, is_whole = ask(work, command, f"kind('source file', {union(patterns)})", options)
    if not is_whole:
        return list(paths)
    labels = (events.label(answer["sourceFile"]["name"]) for answer in answers)
    sources = [root / label.removeprefix("//").replace(":", "/", 1).lstrip("/") for label in labels]
    wanted = set(paths)
    found += [source for source in sources if not wanted.isdisjoint([source, *source.parents])]
    # A rule may also name a whole folder.
    named = set(sources)
    return found + [path for path in paths if not named.isdisjoint(path.parents)]


def _is_read_unasked(path: Path) -> bool:
    return any(map(path.match, _READ_UNASKED)) or _is_package(path)


def _is_package(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in _BUILD_FILES)


def _package_of(path: Path, root: Path) -> str | None:
    for folder in path.relative_to(root).parents:
        if _is_package(root / folder):
            return "" if folder == Path() else str(folder)
    return None
