"""Runs plans of small steps through the real scheduler and store, with no runner."""

import contextlib
import io
import itertools
from collections.abc import Callable
from dataclasses import dataclass

from tfci.base.secrets import Masker
from tfci.engine.record import RunRecord
from tfci.engine.scheduler import Capacity, Scheduler, enter_steps
from tfci.engine.shared import Shared
from tfci.engine.step import Needs, Reuse, Step
from tfci.engine.store import Store
from tfci.report.live import Live

GIB = 1 << 30
_ACTIONS: dict[int, Callable] = {}
_numbers = itertools.count()


def doing(action, *, needs=None, **inputs):
    """Return a step that is never reused, and calls `action(work)`. `inputs` are its edges."""
    number = next(_numbers)
    _ACTIONS[number] = action

    @dataclass(frozen=True)
    class Doing(Step):
        reuse = Reuse.NEVER
        number: int
        inputs: dict

        def run(self, work):
            return _ACTIONS[self.number](work)

    Doing.needs = needs or Needs()
    return Doing(number, inputs)


def make_shared(folder, **options):
    (folder / "run" / "logs").mkdir(parents=True, exist_ok=True)
    return Shared(
        record=RunRecord(id="1", pipeline="test"),
        folder=folder / "run",
        scratch=folder / "scratch",
        store=Store(folder / "store"),
        mask=Masker(["planted-token"]),
        observer=Live({}, verbose=False),
        resources=contextlib.ExitStack(),
        **options,
    )


@dataclass
class Done:
    status: int
    shared: Shared
    script: str

    @property
    def steps(self):
        return {step.name: step.status for step in self.shared.record.steps}


def run(plan, folder, *, cpus=4, memory=64 * GIB, **options):
    shared, script = make_shared(folder, **options), io.BytesIO()
    enter_steps(plan, shared)
    scheduler = Scheduler(plan, shared, script)
    status = scheduler.set_up() or scheduler.run(Capacity(cpus, memory))
    return Done(status, shared, script.getvalue().decode())
