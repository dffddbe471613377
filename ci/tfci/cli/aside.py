"""Runs steps that only answer a question. They leave no record, which could pass for a test run."""

from __future__ import annotations

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tfci.backends import Backend
from tfci.base.errors import EXIT_INTERRUPTED, CheckError, MachineError, UsageError
from tfci.base.files import locked
from tfci.base.text import printable
from tfci.engine import facts
from tfci.engine.output import create_output_dir
from tfci.engine.record import RunRecord, StepRecord
from tfci.engine.scheduler import Scheduler, enter_steps
from tfci.engine.shared import Shared
from tfci.engine.store import Store
from tfci.pipelines.start import Pipeline

_ERRORS = {error.exit_code: error for error in (CheckError, UsageError, MachineError)}


class _Quiet:
    """Shows only what a step says to the user."""

    def begin(self, title: str) -> None: ...
    def output(self, title: str, text: str) -> None: ...
    def end(self, record: StepRecord) -> None: ...

    def say(self, text: str) -> None:
        print(text)

    def paused(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextlib.contextmanager
def run_aside(pipeline: Pipeline[Backend]) -> Iterator[Shared]:
    """Yield the run once its steps have passed, while its runner is still there."""
    layout, settings, cache = (
        pipeline.layout,
        pipeline.layout.settings,
        pipeline.layout.settings.cache,
    )
    with contextlib.ExitStack() as stack:
        cache.create()
        create_output_dir(settings.output_dir)
        if pipeline.plan.nodes:  # The set-up alone does not disturb another run.
            waiting = f"Waiting for another tfci run in {settings.root}..."
            lock = cache.lock_file(layout.work, "run")
            stack.enter_context(locked(lock, on_wait=lambda: _tell(waiting)))
        stack.callback(layout.toolchain.close)
        stack.enter_context(cache.using(layout.work))
        layout.work.mkdir(parents=True, exist_ok=True)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=layout.work)))
        (folder / "logs").mkdir()
        shared = Shared(
            record=RunRecord(id="", pipeline=pipeline.plan.name),
            folder=folder,
            scratch=folder / "scratch",
            store=Store(cache.store),
            mask=settings.mask,
            observer=_Quiet(),
            resources=stack,
            time_limit=settings.general.step_timeout,
        )
        enter_steps(pipeline.plan, shared)
        scheduler = Scheduler(pipeline.plan, shared, io.BytesIO())
        with cache.using(cache.store):
            status = scheduler.set_up() or scheduler.run()
        if status == EXIT_INTERRUPTED:
            raise KeyboardInterrupt
        for step in facts.stopped_steps(shared.record):
            assert step.failure is not None
            if step.failure.excerpt:
                _tell(step.failure.excerpt)
            raise _ERRORS[status](step.failure.cause, hint=step.failure.fix)
        yield shared
