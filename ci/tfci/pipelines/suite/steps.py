"""The steps of `pycpp` and `any`: choose the tests, then run them."""

from __future__ import annotations

import argparse
import contextlib

from tfci.backends.bazel.results import nothing_matched
from tfci.backends.bazel.suite import Selection, Suite, leave_nothing, record_left_out
from tfci.base.errors import TfciError
from tfci.base.text import count, one_line
from tfci.engine import Step
from tfci.engine.job import Job
from tfci.pipelines.suite.changes import Changes
from tfci.pipelines.suite.failures import Failures

_FLAKY_FATAL = "TFCI_TEST_FLAKY_FATAL_ENABLE"


class SuiteSteps:
    _selection: Selection

    def __init__(self, suite: Suite, args: argparse.Namespace) -> None:
        self._suite, self._args, self._failures = suite, args, Failures(suite)
        self._changes = Changes(suite, args.changed_since) if args.changed_since else None
        self._emptied_by = ""
        commands = [*suite.selecting, *(self._changes.commands if self._changes else [])]
        self.select = Step(
            name="select",
            does="find the tests, and apply each filter",
            commands=commands,
            action=self._select,
        )
        builds = suite.verb == "build"
        self.run = Step(
            name="build tests" if builds else "tests",
            does="build the selected tests, and run none" if builds else "run the selected tests",
            commands=suite.running,
            action=self._run,
        )

    def _select(self, job: Job) -> None:
        args = self._args
        survey = ["//..."] if args.list and self._suite.config else []
        selection = self._selection = self._suite.select(job, survey=survey)
        whole = selection.selected
        # First, so that a test's shard does not depend on what else a machine is asked.
        if args.shard:
            index, total = args.shard
            selection.keep(whole[index - 1 :: total], f"--shard {index}/{total}")
            self._emptied_by = f"Shard {index}/{total} holds none"
        if args.failed and selection.selected:
            selection.keep(self._failures.load(), "--failed")
            self._emptied_by = "--failed knows no failure among any"
        if self._changes and selection.selected:
            self._changes.narrow(job, selection)
            self._emptied_by = f"The changes since {args.changed_since} affect none"
        self._emptied_by += f" of the suite's {count(len(whole), 'test')}."
        record_left_out(job, selection)
        job.record.note = f"{len(selection.selected)} selected, {len(selection.left_out)} left out"
        if args.list:
            job.run.live.say(job.run.settings.mask(self._listing(job)))
        job.log.forget_tail()
        if not whole:
            raise nothing_matched()

    def _listing(self, job: Job) -> str:
        selection = self._selection
        lines = [f"selected  {label}" for label in selection.selected]
        lines += [f"left out  {each.label}  {each.reason}" for each in job.run.record.left_out]
        return "\n".join(map(one_line, [*lines, *job.run.record.notes, job.record.note]))

    def _run(self, job: Job) -> None:
        selected = self._selection.selected
        if not selected:
            leave_nothing(job, self._emptied_by)
            return
        try:
            self._suite.run(job, self._selection)
        except (TfciError, KeyboardInterrupt):
            record = job.run.record
            good = ["passed", *([] if job.run.settings.on(_FLAKY_FATAL) else ["flaky"])]
            fine = {test.label for test in record.tests if test.status in good}
            fine |= {each.label for each in record.left_out}
            # A verdict on the whole, such as that all was skipped, counts against each test.
            failed = set(selected) - fine or set(selected)
            with contextlib.suppress(OSError):
                self._failures.update(passed=selected, failed=failed)
            raise
        self._failures.update(passed=selected)
