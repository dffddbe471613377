"""What a script's exit status and its run's record say about a commit."""

from __future__ import annotations

import signal
from dataclasses import dataclass
from typing import Literal

from tfci.base.errors import MachineError, UsageError
from tfci.engine import facts
from tfci.engine.record import RunRecord

_SKIP, _CANNOT_RUN = 125, (126, 127)
# These come from outside. Any other signal is a crash, and so a failure like any other.
_KILLED = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)


@dataclass(frozen=True)
class Verdict:
    kind: Literal["good", "bad", "does not build", "cannot be tested", "machine"]
    cause: str = ""


def judge(status: int, record: RunRecord | None, last_line: str) -> Verdict:
    """`record` is that of the last tfci run that the script made, if any."""
    if status == 0:
        return Verdict("good")
    ending = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    cause = (record and _cause(record)) or f"The script {ending}. {last_line}".strip()
    # A script of the user's may turn tfci's status into another, or outlive a killed tfci.
    statuses = (status, record.exit_code if record else None)
    was_killed = -status in _KILLED or status - 128 in _KILLED
    if MachineError.exit_code in statuses or was_killed or (record and record.verdict == "running"):
        return Verdict("machine", cause)
    if UsageError.exit_code in statuses or status in (_SKIP, *_CANNOT_RUN):
        return Verdict("cannot be tested", cause)
    return Verdict("does not build" if record and _only_unbuilt(record) else "bad", cause)


def _only_unbuilt(record: RunRecord) -> bool:
    """A test that ran and failed makes a commit bad, even if another did not build."""
    if statuses := {target.status for target in facts.failed_targets(record)}:
        return statuses == {"not built"}
    steps = facts.stopped_steps(record)
    return bool(steps) and all(step.failure and step.failure.unbuilt for step in steps)


def _cause(record: RunRecord) -> str:
    lines = []
    for target in facts.failed_targets(record)[:5]:
        cases = ", ".join(case.name for case in facts.failed_cases(target)[:3])
        lines.append(f"{target.label}: {target.status}" + (f" ({cases})" if cases else ""))
    for step in facts.stopped_steps(record):
        found = [str(finding) for finding in facts.step_errors(step)[:5]]
        lines += found or [f"{step.name}: {facts.cause(step)}"]
    return "\n".join(lines)
