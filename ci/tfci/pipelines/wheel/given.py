"""`--from FILE`: a wheel that was built elsewhere takes the place of the build."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import Built, WheelJob
from tfci.base.errors import UsageError
from tfci.base.files import copy_file, remove_tree
from tfci.engine.graph import Output
from tfci.engine.step import Reuse, Step, Work
from tfci.platforms.pythons import abi_tag
from tfci.runner.layout import Layout


def check(path: Path, pythons: Sequence[str]) -> None:
    if not path.is_file() or not re.fullmatch(r"[^-]+(-[^-]+){4,5}\.whl", path.name):
        raise UsageError(
            f"--from {path} is not a wheel.", hint="Give a file named NAME-VERSION-TAGS.whl."
        )
    abi = path.name.split("-")[-2]
    for version in pythons:
        if abi.startswith("cp") and abi != abi_tag(version):
            raise UsageError(
                f"{path.name} is not for Python {version}.",
                hint=f"Put py{abi.removeprefix('cp')} in TFCI.",
            )


def _copy_of(path: Path, layout: Layout) -> Path:
    return layout.work / "given" / path.name


def set_aside(path: Path, layout: Layout) -> None:
    """Copy it before any step: it may lie in the output folder, which is cleared."""
    copy = _copy_of(path, layout)
    remove_tree(copy.parent)
    copy_file(path, copy)


def add_take(job: WheelJob, path: Path) -> Output[Built]:
    return job.lane.add("take", f"take {path}", TakeWheel(_copy_of(path, job.layout), path))


@dataclass(frozen=True)
class TakeWheel(Step[Built]):
    reuse = Reuse.NEVER

    copy: Path
    original: Path

    def run(self, work: Work) -> Built:
        work.account.note = f"not built here: {self.original}"
        return Built(work.keep(self.copy))
