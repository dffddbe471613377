"""`any` in the modes that select no tests: `bazel build` and `bazel run`."""

from __future__ import annotations

from collections.abc import Sequence

from tfci.backends.bazel.invoke import bazel_command, explain_failure, run_bazel
from tfci.base.errors import CheckError
from tfci.base.text import count
from tfci.engine import Step
from tfci.engine.job import Job
from tfci.settings import Settings


def step(settings: Settings, verb: str, arguments: Sequence[str]) -> Step:
    command = bazel_command(settings, verb, arguments)

    def action(job: Job) -> None:
        status, build = run_bazel(job, command)
        if status != 0 and verb == "run" and build.succeeded:
            job.check_disk()
            raise CheckError(f"The program exited with status {status}.")
        if status != 0:
            raise explain_failure(job, status, build)
        built = [target for target in build.targets.values() if target.built]
        if not built:
            raise CheckError("No target matched, so nothing was built.", hint="Check the targets.")
        job.record.note = f"{count(len(built), 'target')} built"

    return Step(name=verb, does=f"{verb} the targets", commands=[command], action=action)
