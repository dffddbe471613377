"""The output folder: one folder a run, and the latest run's reports.

The user may keep files there too. A report counts as ours only if we noted its hash, or if it is
a copy of one in a run's folder.
"""

from __future__ import annotations

import contextlib
import datetime
import filecmp
import os
import re
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from tfci.base.errors import UsageError
from tfci.base.files import replacing, sha256_file, write_json, write_text
from tfci.base.secrets import Masker
from tfci.base.stored import read_versioned, with_an_item_a_line
from tfci.engine.record import RunRecord

_Record = TypeVar("_Record")
LOCK = ".lock"
RUNS = "runs"
PREVIOUS = "previous"
REPORTS = ("junit.xml", "index.html", "script.log", "profile.json.gz", "run.json")
RUN_NAME = r"[0-9]{8}T[0-9]{6}\.[0-9]{6}-[a-z-]+"

_OWNED = ".owned-by-tfci.json"
_OWNED_VERSION = 1
# What a killed run leaves: a file that was being written, and the container's probe.
_LEFTOVER = re.compile(r"\.[0-9a-f]{12}\.partial|\.tfci-[0-9a-f]{16}\.(marker|reply)")


@dataclass(kw_only=True)
class _Owned:
    schema_version: int = _OWNED_VERSION
    sha256: dict[str, str] = field(default_factory=dict)
    """Of each report of the latest run, once that run has ended."""


def clash(path: Path) -> UsageError:
    """Return the error for a file of the user's whose name tfci needs."""
    return UsageError(
        f"{path} is in the way, and tfci did not write it as it is now.",
        hint="Move or delete it, or set TFCI_OUTPUT_DIR to another folder.",
    )


def create_output_dir(output: Path) -> None:
    for folder in (output, output / RUNS):
        if os.path.lexists(folder) and not folder.is_dir():
            raise clash(folder)
    if not output.exists():
        write_text(output / ".gitignore", "*\n")


def foreign_reports(output: Path) -> list[Path]:
    """Return the files that have the name of a report, and are not ours."""
    owned = _Owned()
    with contextlib.suppress(UsageError):
        owned = read_versioned(output / _OWNED, _Owned, what="list", version=_OWNED_VERSION)
    present = [output / name for name in REPORTS if os.path.lexists(output / name)]
    return [path for path in present if not _is_ours(path, owned)]


def _is_ours(report: Path, owned: _Owned) -> bool:
    if report.is_symlink() or not report.is_file():
        return False
    if report.name in owned.sha256:
        return sha256_file(report) == owned.sha256[report.name]
    runs = run_folders(report.parent)
    # A full disk or a kill may leave the record with which a run began, and no copy of it.
    is_unfinished = report.name == "run.json" and b'"verdict": "running"' in report.read_bytes()
    if is_unfinished and runs and _is_from_the_start(report, runs[-1]):
        return True
    originals = (folder / report.name for folder in reversed(runs))
    return any(_is_copy(report, original) for original in originals if original.is_file())


def _is_copy(report: Path, original: Path) -> bool:
    if report.name == "script.log":  # With no hard links, a killed run leaves only its start.
        start = report.read_bytes()
        return bool(start) and original.read_bytes().startswith(start)
    return filecmp.cmp(report, original, shallow=False)


def run_folders(output: Path) -> list[Path]:
    """Return them in the order in which the runs began."""
    return sorted(path for path in (output / RUNS).glob("*") if re.fullmatch(RUN_NAME, path.name))


def run_id(pipeline: str, began: datetime.datetime) -> str:
    return f"{began:%Y%m%dT%H%M%S.%f}-{pipeline}"


def begin_run(output: Path, name: str) -> Path:
    """Return the run's folder. From here on, no report in `output` speaks for an earlier run."""
    foreign = foreign_reports(output)
    stale = [output / report for report in REPORTS if output / report not in foreign]
    stale += [path for path in output.iterdir() if _LEFTOVER.fullmatch(path.name)]
    for path in [*stale, output / _OWNED]:
        path.unlink(missing_ok=True)
    folder = output / RUNS / name
    (folder / "logs").mkdir(parents=True)
    return folder


def masked(record: _Record, mask: Masker) -> _Record:
    """Return a copy of a dataclass, such as the run's record, that holds no secret."""

    def walk(value: Any) -> Any:
        if isinstance(value, str):
            return mask(value) if value else value
        if isinstance(value, dict):
            # Fixed words and hashes are ours, whatever a secret happens to look like.
            return {k: v if k in _OURS else walk(v) for k, v in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        if value is None or isinstance(value, (int, float)):
            return value
        return type(value)(**walk(vars(value)))

    return cast(_Record, walk(record))


_OURS = frozenset(
    ["status", "verdict", "severity", "kind", "sha256", "commit", "id", "log", "pipeline"]
)


def save_record(record: RunRecord, folder: Path) -> None:
    write_text(folder / "run.json", with_an_item_a_line(vars(record)))


def show_as_latest(folder: Path, output: Path) -> None:
    """Put the run's reports into `output`, wherever no file of the user's has come between."""
    for name in REPORTS:
        source, latest = folder / name, output / name
        if not source.exists() or (latest.exists() and latest.samefile(source)):
            continue
        if os.path.lexists(latest) and not _is_from_the_start(latest, folder):
            continue
        with replacing(latest) as partial:
            try:
                os.link(source, partial)
            except OSError:
                shutil.copyfile(source, partial)


def _is_from_the_start(report: Path, folder: Path) -> bool:
    """Whether this run put the file there when it began, and now has a newer one."""
    if report.is_symlink() or not report.is_file():
        return False
    if report.name == "run.json":
        return f'"id": "{folder.name}"'.encode() in report.read_bytes()
    return _is_copy(report, folder / report.name)


def end_run(folder: Path, output: Path) -> None:
    """Note the hashes of the reports. An edit through a hard link would show in no other way."""
    show_as_latest(folder, output)
    names = [name for name in REPORTS if (folder / name).exists()]
    owned = _Owned(sha256={name: sha256_file(folder / name) for name in names})
    write_json(output / _OWNED, asdict(owned))
