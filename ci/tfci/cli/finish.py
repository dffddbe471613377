"""The end of a run: its verdict, and the views of its record."""

from __future__ import annotations

import contextlib
import importlib.util
import signal
from collections.abc import Mapping
from pathlib import Path

from tfci.base.errors import EXIT_INTERRUPTED, MachineError
from tfci.engine import output
from tfci.engine.record import RunRecord
from tfci.report import github, junit, summary
from tfci.report.live import Live
from tfci.settings import Settings


def finish(
    record: RunRecord,
    folder: Path,
    status: int,
    settings: Settings,
    live: Live,
    environ: Mapping[str, str],
) -> int:
    """Write and show the reports. Return `status`, or 3 if a passing run cannot be recorded."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: None)
    out = settings.output_dir
    shown = _concluded(record, status, settings)
    try:
        _write_reports(shown, folder, settings)
    except OSError as error:
        cause = MachineError.from_os_error(error).message
        record.notes.append(f"The reports could not be written: {cause}")
        status = status or MachineError.exit_code
        shown = _concluded(record, status, settings)
        for name in ("junit.xml", "index.html", "run.json"):
            (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            output.save_record(shown, folder)
            output.show_as_latest(folder, out)
    with (
        contextlib.suppress(OSError),
        (folder / "script.log").open("a", encoding="utf-8") as script,
    ):
        script.write(f"\n{summary.render(shown, folder, out, color=False)}\n")
    with contextlib.suppress(OSError):
        output.end_run(folder, out)
    live.say(f"\n{summary.render(shown, folder, out, color=live.color)}")
    if live.on_github:
        for line in github.annotations(shown):
            live.say(line)
        if path := environ.get("GITHUB_STEP_SUMMARY"):
            with contextlib.suppress(OSError):
                github.write_step_summary(shown, Path(path))
    return status


def _concluded(record: RunRecord, status: int, settings: Settings) -> RunRecord:
    record.exit_code = status
    if status == EXIT_INTERRUPTED:
        record.verdict = "interrupted"
    else:
        record.verdict = "failed" if status else "passed"
    # Steps end in any order, and two runs' reports should be easy to compare.
    places = {step.name: index for index, step in enumerate(record.steps)}
    record.tests.sort(key=lambda test: places.get(test.step, 0))
    return output.masked(record, settings.mask)


def _write_reports(record: RunRecord, folder: Path, settings: Settings) -> None:
    output.save_record(record, folder)
    junit.write(record, folder)
    # From a checkout, a run may have ended before tfci's own packages were installed.
    if settings.general.index_html and importlib.util.find_spec("jinja2"):
        from tfci.report import html

        html.write(record, folder, cache_dir=settings.cache.work(settings.root) / "templates")
    output.show_as_latest(folder, settings.output_dir)
