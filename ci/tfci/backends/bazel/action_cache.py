"""Keeps each Python's results, in a checkout that builds for several.

Bazel has one place for each output and each test's result, so one Python's build replaces the last
one's. With a disk cache it gets them back by the hash of their inputs, and is still always asked.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel.remote import configured
from tfci.backends.bazel.workspace import Workspace
from tfci.base.files import remove_tree, write_text
from tfci.engine.record import TargetRecord
from tfci.runner.layout import Layout

SIZE_LIMIT = 2 << 30
_OWN_CACHE = ("--disk_cache", "--remote_cache", "--remote_executor")


def root(layout: Layout) -> Path:
    return layout.work / "actions"


def is_wanted(workspace: Workspace) -> bool:
    """With one Python it would only cost time, and a cache of the user's does the same job."""
    settings = workspace.layout.settings
    if not workspace.switches_python or configured(settings):
        return False
    words = [*settings.bazel.common_args, *settings.wheel.base_args, *workspace.arguments]
    words += workspace.rc_words
    return not any(word.startswith(_OWN_CACHE) for word in words)


@dataclass(frozen=True)
class ActionCache:
    folder: Path

    @classmethod
    def of_builds(cls, layout: Layout) -> ActionCache:
        return cls(root(layout) / "builds")

    @classmethod
    def of_tests(cls, layout: Layout, python: str) -> ActionCache:
        return cls(root(layout) / f"tests-{python}")

    @property
    def options(self) -> list[str]:
        # Every output is really there, so Bazel never counts on a file that we have deleted.
        return [f"--disk_cache={self.folder}", "--remote_download_outputs=all"]

    @contextlib.contextmanager
    def testing(self, tests: Sequence[TargetRecord]) -> Iterator[None]:
        """Let the cache outlast this run of tests only if each of them passes at its first try.

        Or an earlier pass would come back for a test that has since failed, and the retry of a
        flaky test would come back as a plain pass. The block fills `tests`.
        """
        doubt = self.folder.with_name(f"{self.folder.name}.doubt")
        if doubt.exists():
            remove_tree(self.folder)
        write_text(doubt, "")
        yield
        if all(test.status == "passed" for test in tests):
            doubt.unlink()


def trim(folder: Path, limit: int = SIZE_LIMIT) -> None:
    """Delete the least recently used entries past `limit`. Bazel dates each that it uses."""
    entries = [(file.stat(), file) for file in folder.glob("*/*/*/*") if file.is_file()]
    for found, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        limit -= found.st_size
        if limit < 0:
            os.unlink(file)
