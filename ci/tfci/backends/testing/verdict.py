"""Turns a test command's exit status, and the cases that it ran, into the record of its tests."""

from __future__ import annotations

from dataclasses import dataclass

from tfci.backends.testing.watch import Seen
from tfci.base.text import count, one_line
from tfci.engine.record import CaseRecord, TestStatus

_WHOLE_COMMAND = "the test command"


@dataclass(frozen=True)
class Verdict:
    status: TestStatus
    cases: list[CaseRecord]
    summary: str
    """One line. If the tests did not pass, it is the cause."""


def judge(seen: Seen, exit_status: int, seconds: float, *, must_import: bool) -> Verdict:
    """The tests pass only if the command succeeded, no case failed, and at least one passed.

    With `must_import`, a command that uses no framework must at least have imported the wheel.
    """
    cases = list(seen.cases)
    failed = [case for case in cases if case.status == "failed"]
    passed = sum(case.status == "passed" for case in cases)
    if failed:
        cause = one_line(failed[0].message.partition("\n")[0], limit=200)
        summary = (
            f"{len(failed):,} of {count(len(cases), 'test')} failed. {failed[0].name}: {cause}"
        )
        if exit_status == 0:
            summary += " (The command hid that with exit status 0.)"
        return Verdict("failed", cases, summary)
    # pytest, and unittest since Python 3.12, exit with 5 when they find nothing to run.
    if seen.sessions and not passed and exit_status in (0, 5):
        if cases:
            return Verdict("no cases", cases, f"Every test was skipped ({len(cases):,}).")
        return Verdict("no cases", cases, "The test command ran no test.")
    if exit_status != 0:
        summary = f"The test command failed with exit status {exit_status}."
        cases.append(CaseRecord(name=_WHOLE_COMMAND, status="failed", message=summary))
        return Verdict("failed", cases, summary)
    if not seen.sessions and must_import and not seen.used_wheel:
        summary = "The test command ran no test, and imported nothing of the installed wheel."
        return Verdict("no cases", cases, summary)
    if not seen.sessions:
        whole = CaseRecord(name=_WHOLE_COMMAND, status="passed", seconds=seconds)
        return Verdict("passed", [whole], "the command passed")
    skipped = len(cases) - passed
    summary = f"{passed:,} passed" + (f", {skipped:,} skipped" if skipped else "")
    return Verdict("flaky" if seen.retries else "passed", cases, summary)
