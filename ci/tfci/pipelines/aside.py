"""Runs steps that only answer a question. They leave no record, which could pass for a test run."""

from __future__ import annotations

import contextlib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tfci.base.errors import TfciError
from tfci.base.files import locked
from tfci.base.text import printable
from tfci.cli.context import Context
from tfci.engine import RUN_FOLDER, Step
from tfci.engine.job import Job, Run
from tfci.engine.log import StepLog
from tfci.engine.output import create_output_dir
from tfci.engine.record import RunRecord, StepRecord
from tfci.pipelines.preflight import first_steps
from tfci.report.live import Live
from tfci.runner.layout import Layout


def run_aside(steps: Sequence[Step], layout: Layout, context: Context) -> None:
    settings = layout.settings

    def tell(text: str) -> None:
        print(printable(text), file=sys.stderr)

    with contextlib.ExitStack() as stack:
        settings.cache.create()
        create_output_dir(settings.output_dir)
        waiting = f"Waiting for another tfci run in {settings.root}..."
        lock = settings.cache.lock_file(layout.work, "run")
        stack.enter_context(locked(lock, on_wait=lambda: tell(waiting)))
        stack.callback(layout.toolchain.close)
        layout.work.mkdir(parents=True, exist_ok=True)
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=layout.work))
        record, live = RunRecord(id="", pipeline=""), Live({}, verbose=False)
        run = Run(context, layout, record, Path(folder), False, live, stack, {RUN_FOLDER: folder})
        for step in [*first_steps(layout), *steps]:
            job = Job(run, step, StepRecord(name=step.title), StepLog([], settings.mask))
            try:
                step.action(job)
            except TfciError:
                if excerpt := job.excerpt or job.log.last_lines():
                    tell(excerpt)
                raise
