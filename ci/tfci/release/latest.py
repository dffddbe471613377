"""Tells whether an output folder's artifacts are what its latest run set out to make."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.findings import Finding
from tfci.base.git import describe_source
from tfci.engine import facts, output
from tfci.engine.record import RunRecord, load
from tfci.settings import Settings

_MAKING = ("wheel", "sdist", "libtensorflow", "installer-wheel")


def check_latest_run(folder: Path) -> Iterator[Finding]:
    """A run that ends early leaves the artifacts of an earlier one where they were."""
    record = _latest_making(folder)
    if record and record.verdict != "passed":
        causes = [facts.cause(step) for step in facts.stopped_steps(record)]
        yield Finding(
            rule="failed-run",
            path=str(folder),
            message=f"Its latest `tfci {record.pipeline}` is {facts.verdict(record)}, so it may "
            f"hold stale artifacts of an earlier run, or only some. {' '.join(causes[:1])}".strip(),
            fix="Run that again until it passes.",
        )


def checked_out_for(
    folders: Sequence[Path], settings: Settings, environ: Mapping[str, str]
) -> dict[Path, str]:
    """Return the commit that the caller means, for the output folder and those in the project."""
    commit = describe_source(settings.root, environ, output_dir=settings.output_dir).commit
    places = (settings.output_dir, settings.root)
    return {f: commit for f in folders if any(map(f.resolve().is_relative_to, places))}


def _latest_making(folder: Path) -> RunRecord | None:
    """A copy of the folder may lack runs/, and a killed run may have left no record."""
    for run in reversed(output.run_folders(folder)):
        if (pipeline := run.name.partition("-")[2]) in _MAKING:
            with contextlib.suppress(UsageError):
                return load(run / "run.json")
            return RunRecord(id=run.name, pipeline=pipeline)
    with contextlib.suppress(UsageError):
        record = load(folder / "run.json")
        return record if record.pipeline in _MAKING else None
    return None
