"""The chain of steps that set a run's time."""

from __future__ import annotations

from collections.abc import Sequence

from tfci.engine.record import StepRecord

_ROUNDING = 0.002
"""A step's start and its time are each stored to the millisecond."""


def critical_path(steps: Sequence[StepRecord]) -> list[StepRecord]:
    """Return the step that ended last, preceded by the one that it waited for, and so on.

    The scheduler starts steps only when one has ended, and has left a result or a CPU. So the last
    to end before a step's start is what held that step up, whether or not it is one of its inputs.
    """
    ran = [step for step in steps if step.status not in ("off", "not run")]
    ran.sort(key=_end)
    path: list[StepRecord] = []
    for step in reversed(ran):
        if not path or _end(step) <= path[-1].start + _ROUNDING:
            path.append(step)
    return path[::-1]


def _end(step: StepRecord) -> float:
    return step.start + step.seconds
