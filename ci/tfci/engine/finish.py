"""The end of a run: its verdict, and the views of its record."""

from __future__ import annotations

import contextlib
import signal
from pathlib import Path

from tfci.base.errors import EXIT_INTERRUPTED, MachineError
from tfci.engine import output
from tfci.engine.job import Run
from tfci.engine.record import RunRecord
from tfci.report import github, junit, summary


def finish(run: Run, status: int) -> int:
    """Write and show the reports. Return `status`, or 3 if a passing run cannot be recorded."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: None)
    record = _concluded(run, status)
    try:
        _write_reports(run, record)
    except OSError as error:
        run.record.notes.append(
            f"The reports could not be written: {MachineError.from_os_error(error).message}"
        )
        status = status or MachineError.exit_code
        record = _concluded(run, status)
        for name in ("junit.xml", "index.html", "run.json"):
            (run.folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            output.save_record(record, run.folder)
            output.show_as_latest(run.folder, run.settings.output_dir)
    out, live = run.settings.output_dir, run.live
    with (
        contextlib.suppress(OSError),
        (run.folder / "script.log").open("a", encoding="utf-8") as script,
    ):
        script.write(f"\n{summary.render(record, run.folder, out, color=False)}\n")
    live.say(f"\n{summary.render(record, run.folder, out, color=live.color)}")
    if live.on_github:
        for line in github.annotations(record):
            live.say(line)
        if path := run.context.environ.get("GITHUB_STEP_SUMMARY"):
            with contextlib.suppress(OSError):
                github.write_step_summary(record, Path(path))
    return status


def _concluded(run: Run, status: int) -> RunRecord:
    run.record.exit_code = status
    run.record.verdict = (
        "interrupted" if status == EXIT_INTERRUPTED else "failed" if status else "passed"
    )
    return output.masked(run.record, run.settings.mask)


def _write_reports(run: Run, record: RunRecord) -> None:
    output.save_record(record, run.folder)
    junit.write(record, run.folder)
    if run.settings.on("TFCI_INDEX_HTML_ENABLE") and run.has_packages:
        from tfci.report import html

        html.write(record, run.folder, cache_dir=run.layout.work / "templates")
    output.show_as_latest(run.folder, run.settings.output_dir)
