"""A step that has Bazel build one file, and tells the run which of its inputs the commit lacks."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tfci.backends.bazel import events
from tfci.backends.bazel.client import BazelStep, Client
from tfci.backends.bazel.inputs import inputs_among
from tfci.backends.bazel.invoke import explain_failure, run_bazel
from tfci.backends.bazel.local_repositories import foreign_inputs
from tfci.backends.bazel.query import query_command
from tfci.base.errors import UsageError
from tfci.base.text import count
from tfci.engine.command import Command
from tfci.engine.step import Work
from tfci.engine.store import Blob

_T_co = TypeVar("_T_co", covariant=True)
_MOST_LISTED = 2000
"""To list more ignored files than this would take about as long as to ask Bazel."""


@dataclass(frozen=True)
class _NoneIsAnInput:
    pass


@dataclass(frozen=True, kw_only=True)
class BuildArtifact(BazelStep[_T_co]):
    client: Client
    command: Command
    target: str

    def commands(self) -> Sequence[Command]:
        return [self.command, self._query]

    @property
    def _query(self) -> Command:
        when = "if a clean checkout has ignored files, or a repository elsewhere"
        return query_command(self.client, env=self.command.env, when=when)

    def build(self, work: Work, suffix: str, setting: str) -> Blob:
        """Keep the one output that ends in `suffix`. `setting` names the target."""
        watch = work.run.watch
        strays = watch.strays() if watch and not watch.source.dirty else []
        status, build = run_bazel(work, self.command)
        if status != 0:
            raise explain_failure(work, status, build)
        work.account.note = _work_done(build)
        artifact = work.keep(self._one_file(work, build, suffix, setting))
        if watch and strays:
            gone = [path for path in strays if not os.path.lexists(path)]
            watch.note(gone, "was there when the build began, and is not in the commit")
            watch.used(self._inputs_among(work, strays, build, artifact))
        if watch and not watch.source.dirty:
            watch.used(foreign_inputs(work, self._query, self.target, build, self.client.root))
        return artifact

    def _inputs_among(
        self, work: Work, strays: Sequence[Path], build: events.Build, artifact: Blob
    ) -> list[Path]:
        """Nearly every checkout has ignored files, such as bytecode, and a query takes its time.

        So a "none" holds while the commit, the names of those files and the artifact stay the same.
        """
        names = sorted(itertools.islice(_names_in(strays), _MOST_LISTED))
        options = [word for word in build.options if not word.startswith("--profile=")]
        question = (self._query, work.run.record.source.commit, options, names, artifact)
        known = work.hint(question, _NoneIsAnInput)
        if known is not None and len(names) < _MOST_LISTED:
            return []
        found = inputs_among(work, self._query, self.client.root, strays, build.options)
        if not found:
            work.leave_hint(question, _NoneIsAnInput())
        return found

    def _one_file(self, work: Work, build: events.Build, suffix: str, setting: str) -> Path:
        outputs = [file for target in build.targets.values() for file in build.outputs(target)]
        files = [
            found for file in outputs for found in ([*file.iterdir()] if file.is_dir() else [file])
        ]
        matches = sorted({file for file in files if file.name.endswith(suffix)})
        if len(matches) != 1:
            names = ", ".join(file.name for file in (matches or files)[:10]) or "nothing"
            work.log.forget_tail()
            raise UsageError(
                f"{self.target} must give one {suffix} file, but gave {names}.",
                hint=f"Set {setting} to the target that builds it.",
            )
        return matches[0]


def _names_in(paths: Sequence[Path]) -> Iterator[str]:
    for path in paths:
        yield str(path)
        for folder, children, files in os.walk(path):
            yield from (os.path.join(folder, name) for name in [*children, *files])


def _work_done(build: events.Build) -> str:
    parts = [
        (build.executed, f"{count(build.executed, 'action')} ran"),
        (build.remote_executed, f"{build.remote_executed:,} of them remotely"),
        (build.disk_hits, f"{build.disk_hits:,} from the disk cache"),
        (build.remote_hits, count(build.remote_hits, "remote cache hit")),
    ]
    return ", ".join(text for number, text in parts if number) or "up to date"
