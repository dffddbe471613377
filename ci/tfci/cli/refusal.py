"""Records a pipeline that ended before its first step, so that no earlier pass speaks for it."""

from __future__ import annotations

import contextlib
import datetime
import shlex
from typing import NoReturn

from tfci import __version__
from tfci.base.errors import TfciError
from tfci.base.files import locked
from tfci.cli.context import Context
from tfci.engine import output
from tfci.engine.record import Failure, RunRecord, StepRecord
from tfci.report import junit
from tfci.settings.resolve import likely_output_dir


def record_refusal(pipeline: str, error: TfciError, context: Context) -> None:
    """Do it only in a folder that has had a run, and that no other run is using."""
    with contextlib.suppress(OSError, TfciError):
        out = likely_output_dir(context.project(), context.environ, context.cwd)
        if not (out / output.LOCK).exists():
            return
        with locked(out / output.LOCK, on_wait=_give_up):
            record = _record(pipeline, error, context)
            folder = output.begin_run(out, record.id)
            output.save_record(record, folder)
            junit.write(record, folder)
            output.end_run(folder, out)


def _give_up() -> NoReturn:
    raise BlockingIOError


def _record(pipeline: str, error: TfciError, context: Context) -> RunRecord:
    now = datetime.datetime.now(datetime.timezone.utc)
    failure = Failure(cause=context.mask(error.message), fix=context.mask(error.hint))
    return RunRecord(
        id=output.run_id(pipeline, now),
        pipeline=pipeline,
        # Without the settings not all secrets are known, so the arguments stay out.
        command=shlex.join(["tfci", pipeline]),
        tfci_version=__version__,
        started=now.isoformat(timespec="seconds"),
        verdict="failed",
        exit_code=error.exit_code,
        steps=[StepRecord(name="settings", status="failed", failure=failure)],
    )
