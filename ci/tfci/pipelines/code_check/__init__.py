"""The linters, and the build's hygiene. Each check is a lane, so one's failure hides no other's."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfci.audit.rules import some
from tfci.backends import Backend
from tfci.backends.bazel import hygiene
from tfci.backends.bazel.wheel import Bazel
from tfci.base.findings import Finding
from tfci.base.text import count
from tfci.engine.step import Reuse, Step, Work
from tfci.pipelines.code_check import files, linters
from tfci.pipelines.start import Pipeline, Request, start


def plan_code_check(request: Request, *, changed_since: str | None) -> Pipeline[Backend]:
    """`changed_since` is "" for the main branch, and None to check every file."""
    pipeline, environ = start(request), request.toolchain.environ
    every = files.project_files(request.settings, environ)
    changed = None
    if changed_since is not None:
        changed = files.changed_files(request.settings, environ, changed_since)
    linters.add_steps(pipeline.plan, pipeline.layout, every, changed)
    does = "see that no two paths differ only by case"
    pipeline.plan.lane("case").add("hygiene", does, CheckCase(every))
    if isinstance(pipeline.backend, Bazel):
        off = "" if changed is None else "--changed leaves it to the full check"
        hygiene.add_steps(pipeline.plan, pipeline.backend.workspace, every, off=off)
    return pipeline


@dataclass(frozen=True)
class CheckCase(Step[None]):
    reuse = Reuse.NEVER  # It is quicker than its key.

    files: Sequence[str]

    def run(self, work: Work) -> None:
        work.account.note = count(len(self.files), "file")
        work.report(distinct_paths(self.files))


def distinct_paths(files: Iterable[str]) -> Iterator[Finding]:
    spellings = defaultdict(set)
    for file in map(PurePosixPath, files):
        for path in (file, *file.parents[:-1]):
            folded = unicodedata.normalize("NFD", path.name).casefold()
            spellings[path.parent, folded].add(str(path))
    for first, *others in sorted(map(sorted, spellings.values())):
        if others:
            yield Finding(
                rule="case-clash",
                path=first,
                message=f"On macOS or Windows it is the same path as {some(others)}.",
                fix="Rename one of them.",
            )
