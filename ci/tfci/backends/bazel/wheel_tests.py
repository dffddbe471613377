"""Bazel's tests of the installed wheel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tfci.backends import Installed
from tfci.backends.bazel.action_cache import ActionCache
from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.results import GPU_TAG
from tfci.backends.bazel.suite import Suite
from tfci.base.errors import CheckError
from tfci.base.findings import Finding
from tfci.engine.command import Command
from tfci.engine.graph import Output
from tfci.engine.step import Work

WHEEL_TEST_TAG = "wheel_test"


@dataclass(frozen=True, kw_only=True)
class TestWheel(BazelStep[None]):
    suite: Suite
    installed: Output[Installed]
    on_gpu: bool
    copy_to: str
    """A folder of the checkout in which its tests look for the wheel, if they do."""
    cache: ActionCache

    def commands(self) -> Sequence[Command]:
        return [*self.suite.selecting, *self.suite.running]

    def run(self, work: Work) -> None:
        if self.copy_to:
            work.take(work[self.installed].wheel, self.suite.client.root / self.copy_to)
        with self.cache.testing(work.account.tests):
            records, build = self.suite.run_whole(work)
        proven = [r for r in records if WHEEL_TEST_TAG in build.targets[r.label].tags]
        if self.on_gpu:
            proven = [r for r in proven if any(map(GPU_TAG.fullmatch, build.targets[r.label].tags))]
        if any(case.status == "passed" for record in proven for case in record.cases):
            return
        if self.on_gpu:
            raise CheckError(
                "No test that is tagged for a GPU ran against the installed wheel.",
                hint=f"Give a pytest_test the tag gpu, and let {self.suite.config} select it.",
            )
        if self.suite.client.uses_glue:
            raise CheckError(
                "Tests passed, but none of them ran against the installed wheel.",
                hint=f"Declare them with pytest_test, and let the config select the tag {WHEEL_TEST_TAG}.",
            )
        message = (
            "This workspace's own tests passed; tfci cannot tell that they used the final wheel."
        )
        fix = "TFCI_WHL_TEST_COMMAND runs tests in the venv that holds it."
        work.report([Finding(rule="tests-unproven", severity="warning", message=message, fix=fix)])
