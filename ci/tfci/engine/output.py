"""The output folder: one folder a run, the latest run's reports, and the artifacts that passed."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tfci.base.errors import UsageError
from tfci.base.files import replacing, write_json, write_text
from tfci.base.secrets import Masker
from tfci.base.stored import convert
from tfci.engine.record import RunRecord
from tfci.release import receipts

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


def masked(record: RunRecord, mask: Masker) -> RunRecord:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            # Fixed words and hashes are ours, whatever a secret happens to look like.
            return {k: v if k in _OURS else walk(v) for k, v in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        return mask(value) if isinstance(value, str) else value

    return convert(walk(asdict(record)), RunRecord)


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


def move_aside(output: Path, pattern: str, is_replaced: Callable[[receipts.Receipt], bool]) -> None:
    """Move to previous/ the artifacts that this run is about to replace, and any without a receipt.

    It happens before the build, so that not even a killed run leaves an old file to pass for new.
    """
    for artifact in sorted(output.glob(pattern)):
        receipt = receipts.path_for(artifact)
        with contextlib.suppress(UsageError):
            if not is_replaced(receipts.load(receipt)):
                continue
        (output / PREVIOUS).mkdir(exist_ok=True)
        for path in (artifact, receipt):
            with contextlib.suppress(FileNotFoundError):
                path.replace(output / PREVIOUS / path.name)
    for receipt in output.glob(pattern + receipts.SUFFIX):
        if not receipt.with_name(receipt.name.removesuffix(receipts.SUFFIX)).exists():
            receipt.unlink()
