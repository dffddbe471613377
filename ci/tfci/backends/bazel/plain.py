"""`any` in the modes that select no tests: `bazel build` and `bazel run`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.invoke import explain_failure, run_bazel
from tfci.base.errors import CheckError
from tfci.base.text import count
from tfci.engine.command import Command
from tfci.engine.step import Work


@dataclass(frozen=True)
class BuildOrRun(BazelStep[None]):
    verb: str
    command: Command

    def commands(self) -> Sequence[Command]:
        return [self.command]

    def run(self, work: Work) -> None:
        status, build = run_bazel(work, self.command)
        if status != 0 and self.verb == "run" and build.succeeded:
            work.check_disk()
            raise CheckError(f"The program exited with status {status}.")
        if status != 0:
            raise explain_failure(work, status, build)
        built = [target for target in build.targets.values() if target.built]
        if not built:
            raise CheckError("No target matched, so nothing was built.", hint="Check the targets.")
        work.account.note = f"{count(len(built), 'target')} built"
