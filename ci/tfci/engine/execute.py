"""Runs a plan, and leaves a true record of it however it ends."""

from __future__ import annotations

import contextlib
import datetime
import re
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

from tfci import __version__
from tfci.base.errors import EXIT_INTERRUPTED, BuildError, CheckError, MachineError, TfciError
from tfci.base.files import locked
from tfci.base.git import describe_source
from tfci.cli.context import Context
from tfci.engine import RUN_FOLDER, Step, output
from tfci.engine.finish import finish
from tfci.engine.job import Job, Run
from tfci.engine.log import StepLog
from tfci.engine.record import Failure, RunRecord, StepRecord
from tfci.engine.step_cache import StepCache
from tfci.housekeeping import limits
from tfci.report.live import Live
from tfci.runner.layout import Layout


def execute(
    pipeline: str,
    steps: Sequence[Step],
    layout: Layout,
    context: Context,
    *,
    force: bool = False,
    verbose: bool = False,
    prepare: Callable[[Run], None] = lambda _: None,
) -> int:
    """Return the exit status. `prepare` runs first, once the output folder is ours."""
    settings = layout.settings
    out = settings.output_dir
    with contextlib.ExitStack() as stack:
        live = stack.enter_context(Live(context.environ, verbose=verbose))
        settings.cache.create()
        output.create_output_dir(out)
        waiting = f"Waiting for another tfci run in {settings.root}..."
        for lock in (out / output.LOCK, settings.cache.lock_file(layout.work, "run")):
            stack.enter_context(locked(lock, on_wait=lambda: live.say(waiting)))
        stack.callback(layout.toolchain.close)
        began, now = time.monotonic(), datetime.datetime.now(datetime.timezone.utc)
        record = RunRecord(
            id=f"{now:%Y%m%dT%H%M%S.%f}-{pipeline}",
            pipeline=pipeline,
            tfci_version=__version__,
            started=now.isoformat(timespec="seconds"),
            settings=settings.shown(),
            notes=list(settings.warnings),
            steps=[
                StepRecord(name=s.title, status=s.off_as if s.off else "not run", note=s.off)
                for s in steps
            ],
        )
        folder = output.begin_run(out, record.id)
        force = force or settings.on("TFCI_RELEASE_ENABLE")
        run = Run(context, layout, record, folder, force, live, stack, {RUN_FOLDER: str(folder)})
        record.command = run.tfci_line(*context.command_line)
        status = EXIT_INTERRUPTED
        script = (folder / "script.log").open("wb", buffering=0)
        with script, contextlib.suppress(KeyboardInterrupt):
            try:
                _open_log(run, script)
                prepare(run)
                record.source = describe_source(settings.root, context.environ, output_dir=out)
                status = _run_steps(run, steps, script, began)
                limits.enforce(run)
            except OSError as error:
                record.notes.append(MachineError.from_os_error(error).message)
                status = MachineError.exit_code
        record.seconds = round(time.monotonic() - began, 3)
        return finish(run, status)


def _open_log(run: Run, script: BinaryIO) -> None:
    log = StepLog([script], run.settings.mask)
    log.say(f"$ {run.record.command}")
    for name, value in run.record.settings.items():
        if value:
            log.say(f"{name}={value!r}  # {run.settings.values[name].origin}")
    output.save_record(output.masked(run.record, run.settings.mask), run.folder)
    output.show_as_latest(run.folder, run.settings.output_dir)


def _run_steps(run: Run, steps: Sequence[Step], script: BinaryIO, began: float) -> int:
    failed: dict[str, int] = {}
    for index, (step, record) in enumerate(zip(steps, run.record.steps, strict=True)):
        if step.off or step.lane in failed:
            continue
        record.log = (
            f"logs/{index + 1:02}-{re.sub(r'[^A-Za-z0-9.]+', '-', step.title).strip('-')}.log"
        )
        record.start = round(time.monotonic() - began, 3)
        record.status = "interrupted"
        run.live.begin(step.title)
        try:
            with (run.folder / record.log).open("wb", buffering=0) as own:
                log = StepLog([script, own], run.settings.mask, show=run.live.output)
                script.write(f"\n==> {step.title}\n".encode(errors="replace"))
                status = _run_step(Job(run, step, record, log))
        finally:
            record.seconds = round(time.monotonic() - began - record.start, 3)
            run.live.end(record)
        if status:
            failed[step.lane] = status
            if not step.lane:
                break
    # A real failure says more than a machine's fault in another lane.
    return min(failed.values(), default=0)


def _run_step(job: Job) -> int:
    try:
        with _time_limit(job):
            cache = StepCache(job) if job.step.inputs else None
            if cache and not job.run.force and cache.restore():
                job.record.status = "cached"
                return 0
            if cache:
                cache.forget()
            job.step.action(job)
            if cache:
                cache.store()
    except (TfciError, OSError) as raised:
        error = raised if isinstance(raised, TfciError) else MachineError.from_os_error(raised)
        job.record.status = "failed"
        job.record.failure = Failure(
            cause=error.message,
            fix=error.hint,
            excerpt=job.excerpt or job.log.last_lines(),
            reproduce=job.reproduce or job.run.record.command,
            unbuilt=isinstance(error, BuildError),
        )
        with contextlib.suppress(OSError):
            job.log.say(f"error: {error.message}")
        return error.exit_code
    job.record.status = "passed"
    return 0


@contextlib.contextmanager
def _time_limit(job: Job) -> Iterator[None]:
    settings = job.run.settings

    def expire(*_: object) -> None:
        limit = settings.text("TFCI_STEP_TIMEOUT")
        raise CheckError(
            f"The {job.step.name} step was stopped at its time limit of {limit}.",
            hint="Look in the log for what hung, or raise TFCI_STEP_TIMEOUT.",
        )

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(
        settings.seconds("TFCI_STEP_TIMEOUT") if job.run.connected else 0
    )  # Set-up has its own.
    try:
        yield
    finally:
        signal.alarm(0)
