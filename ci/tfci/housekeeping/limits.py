"""Holds the cache and the run records to their size limits, after each run.

Measuring takes seconds, so it is done only when a cheap estimate says that a limit may be near.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import write_json
from tfci.base.sizes import format_size
from tfci.base.stored import read_versioned
from tfci.engine import output
from tfci.engine.job import Run
from tfci.housekeeping import inventory
from tfci.housekeeping.measure import disk_usage

CACHE_LIMIT, RUNS_LIMIT = "TFCI_CACHE_SIZE_LIMIT", "TFCI_RUNS_SIZE_LIMIT"
_VERSION = 1
_TRUSTED_SECONDS = 24 * 3600


@dataclass(kw_only=True)
class _Measurement:
    schema_version: int = _VERSION
    time: float = 0.0
    limit: int = -1
    size: int = 0
    disk_used: int = 0
    added: int = 0
    """What finished runs have written since."""
    uncounted: str = ""
    """The first run that `added` lacks: its reports were yet to come."""

    def is_stale(self, limit: int, growth: int) -> bool:
        # If what is in use fills the limit, measuring again is no use until it has grown.
        headroom = max(limit - self.size, limit // 10)
        is_recent = 0 <= time.time() - self.time < _TRUSTED_SECONDS
        return limit != self.limit or growth > headroom or not is_recent


def enforce(run: Run) -> None:
    """Call it while the run holds its locks: they spare what the next run will most likely need."""
    try:
        _enforce_runs(run)
        _enforce_cache(run)
    except OSError as error:
        run.record.notes.append(f"The size limits could not be enforced: {error}.")


def _enforce_runs(run: Run) -> None:
    out = run.settings.output_dir
    path = out / output.RUNS / ".measured.json"
    known = _load(path)
    since = [n for n in os.listdir(path.parent) if known.uncounted <= n < run.folder.name]
    known.added += disk_usage((path.parent / name for name in since), set())
    known.added += sum(a.size for a in run.record.artifacts)  # They will lie in previous/.
    growth = known.added + disk_usage([run.folder], set())
    if known.is_stale(run.settings.size(RUNS_LIMIT), growth):
        known = _trim(run, RUNS_LIMIT, inventory.output_entries(out, current=run.folder))
    known.uncounted = run.folder.name
    write_json(path, asdict(known))


def _enforce_cache(run: Run) -> None:
    root = run.settings.cache.root
    path = root / "locks" / "measured.json"
    known, limit = _load(path), run.settings.size(CACHE_LIMIT)
    if not known.time:
        with contextlib.suppress(OSError, ValueError):
            birth = run.settings.cache.birth
            known = _Measurement(
                time=birth.stat().st_mtime, limit=limit, disk_used=int(birth.read_text())
            )
    if known.is_stale(limit, _disk_used(run) - known.disk_used):
        known = _trim(run, CACHE_LIMIT, inventory.cache_entries(run.settings))
        known.disk_used = _disk_used(run)
        write_json(path, asdict(known))


def _disk_used(run: Run) -> int:
    """The cache cannot grow unless its disk fills, which one system call tells."""
    return shutil.disk_usage(run.settings.cache.root).used


def _load(path: Path) -> _Measurement:
    with contextlib.suppress(UsageError):
        return read_versioned(path, _Measurement, what="measurement", version=_VERSION)
    return _Measurement()


def _trim(run: Run, setting: str, entries: Iterable[inventory.Entry]) -> _Measurement:
    from tfci.housekeeping.sweep import Sweeper

    settings, limit = run.settings, run.settings.size(setting)
    own_work = settings.cache.lock_file(run.layout.work, "use")
    # The run's other lock on its work folder still spares that, but not the disk cache.
    sweeper = Sweeper(run.context, held=[settings.output_dir / output.LOCK, own_work])
    chosen, size = sweeper.excess(entries, limit)
    freed = sum(entry.size for entry in chosen if sweeper.free(entry))
    named = f"{setting}={settings.text(setting) or format_size(limit)}"
    if freed:
        run.record.notes.append(f"Freed {format_size(freed)} to keep to {named}.")
    if size - freed > limit:
        why = sweeper.errors[0] if sweeper.errors else "it is in use"
        run.record.notes.append(f"{format_size(size - freed)} stays despite {named}: {why}.")
    return _Measurement(time=time.time(), limit=limit, size=size - freed)
