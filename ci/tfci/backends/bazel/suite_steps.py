"""The steps of `pycpp` and `any`: choose the tests, then run them."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from tfci.backends.bazel.changes import Changes
from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.failures import Failures
from tfci.backends.bazel.results import nothing_matched
from tfci.backends.bazel.suite import Selection, Suite, leave_nothing, record_left_out
from tfci.base.errors import TfciError
from tfci.base.text import count, one_line
from tfci.engine.command import Command
from tfci.engine.graph import Output
from tfci.engine.step import Work


@dataclass(frozen=True)
class Chosen:
    selection: Selection
    emptied_by: str
    """What to say if no test is left."""


@dataclass(frozen=True, kw_only=True)
class SelectTests(BazelStep[Chosen]):
    suite: Suite
    shard: tuple[int, int] | None
    only_failed: Failures | None
    changes: Changes | None
    show: bool
    """Whether to print each test as selected or left out."""

    def commands(self) -> Sequence[Command]:
        return [*self.suite.selecting, *(self.changes.commands if self.changes else [])]

    def run(self, work: Work) -> Chosen:
        survey = ["//..."] if self.show and self.suite.config else []
        selection = self.suite.select(work, survey=survey)
        whole, emptied_by = selection.selected, ""
        # First, so that a test's shard does not depend on what else a machine is asked.
        if self.shard:
            index, total = self.shard
            selection.keep(whole[index - 1 :: total], f"--shard {index}/{total}")
            emptied_by = f"Shard {index}/{total} holds none"
        if self.only_failed and selection.selected:
            selection.keep(self.only_failed.load(), "--failed")
            emptied_by = "--failed knows no failure among any"
        if self.changes and selection.selected:
            self.changes.narrow(work, selection)
            emptied_by = f"The changes since {self.changes.ref} affect none"
        record_left_out(work, selection)
        work.account.note = (
            f"{len(selection.selected)} selected, {len(selection.left_out)} left out"
        )
        if self.show:
            work.run.observer.say(work.mask(_listing(work, selection)))
        work.log.forget_tail()
        if not whole:
            raise nothing_matched()
        return Chosen(selection, f"{emptied_by} of the suite's {count(len(whole), 'test')}.")


def _listing(work: Work, selection: Selection) -> str:
    lines = [f"selected  {label}" for label in selection.selected]
    lines += [f"left out  {each.label}  {each.reason}" for each in work.left_out]
    return "\n".join(map(one_line, [*lines, *work.account.remarks, work.account.note]))


@dataclass(frozen=True, kw_only=True)
class RunSelection(BazelStep[None]):
    suite: Suite
    chosen: Output[Chosen]
    failures: Failures

    def commands(self) -> Sequence[Command]:
        return self.suite.running

    def run(self, work: Work) -> None:
        chosen = work[self.chosen]
        selected, options = chosen.selection.selected, chosen.selection.options
        if not selected:
            leave_nothing(work, chosen.emptied_by)
            return
        try:
            self.suite.run(work, chosen.selection)
        except (TfciError, KeyboardInterrupt):
            good = ["passed"] if self.suite.client.flaky_is_fatal else ["passed", "flaky"]
            fine = {test.label for test in work.account.tests if test.status in good}
            fine |= {each.label for each in work.left_out}
            # A verdict on the whole, such as that all was skipped, counts against each test.
            failed = set(selected) - fine or set(selected)
            with contextlib.suppress(OSError):
                self.failures.update(selected, work.account.tests, failed=failed, options=options)
            raise
        self.failures.update(selected, work.account.tests, failed=(), options=options)


@dataclass(frozen=True)
class RunWholeSuite(BazelStep[None]):
    suite: Suite

    def commands(self) -> Sequence[Command]:
        return [*self.suite.selecting, *self.suite.running]

    def run(self, work: Work) -> None:
        self.suite.run_whole(work)
