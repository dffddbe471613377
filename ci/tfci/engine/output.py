"""The output folder: one folder a run, the latest run's reports, and the artifacts that passed."""

from __future__ import annotations

import os
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar, cast

from tfci.base.files import replacing, write_json, write_text
from tfci.base.secrets import Masker
from tfci.base.stored import convert
from tfci.engine.record import RunRecord

_Record = TypeVar("_Record")
LOCK = ".lock"
RUNS = "runs"
PREVIOUS = "previous"
LATEST_FILES = ("junit.xml", "index.html", "script.log", "profile.json.gz", "run.json")


def create_output_dir(output: Path) -> None:
    if not output.exists():
        write_text(output / ".gitignore", "*\n")


def begin_run(output: Path, run_id: str) -> Path:
    """Return the run's folder. From here on, nothing in `output` speaks for an earlier run."""
    for stale in [
        *(output / name for name in LATEST_FILES),
        *output.glob(".*.partial"),
        *output.glob(".tfci-*"),
    ]:
        stale.unlink(missing_ok=True)
    folder = output / RUNS / run_id
    (folder / "logs").mkdir(parents=True)
    return folder


def masked(record: _Record, mask: Masker) -> _Record:
    """Return a copy of a dataclass, such as the run's record, that holds no secret."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            # Fixed words and hashes are ours, whatever a secret happens to look like.
            return {k: v if k in _OURS else walk(v) for k, v in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        return mask(value) if isinstance(value, str) else value

    return convert(walk(asdict(cast(Any, record))), type(record))


_OURS = frozenset({"status", "verdict", "severity", "sha256", "commit", "id", "log", "pipeline"})


def save_record(record: RunRecord, folder: Path) -> None:
    write_json(folder / "run.json", asdict(record))


def show_as_latest(folder: Path, output: Path) -> None:
    for name in LATEST_FILES:
        source, latest = folder / name, output / name
        if source.exists() and not (latest.exists() and latest.samefile(source)):
            with replacing(latest) as partial:
                try:
                    os.link(source, partial)
                except OSError:
                    shutil.copyfile(source, partial)
