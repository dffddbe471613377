"""Holds the cache and the run records to their size limits, after each run.

Measuring takes seconds, so it is done only when a cheap estimate says that a limit may be near.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import write_json
from tfci.base.sizes import format_size
from tfci.base.stored import read_versioned
from tfci.engine import output
from tfci.engine.record import RunRecord
from tfci.housekeeping import inventory
from tfci.housekeeping.measure import disk_usage
from tfci.housekeeping.sweep import Sweeper
from tfci.settings import Settings
from tfci.settings.variable import Variable
from tfci.settings.variables import General
from tfci.toolchain import Toolchain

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


def enforce(
    settings: Settings, open_toolchain: Callable[[], Toolchain], record: RunRecord, folder: Path
) -> list[str]:
    """Return notes for the run's record.

    Call it while the run holds its locks: they spare what the next run will most likely need.
    """
    own_work = settings.cache.lock_file(settings.cache.work(settings.root), "use")
    # The run's other lock on its work folder still spares that, but not the disk cache.
    sweeper = Sweeper(settings, open_toolchain, held=[settings.output_dir / output.LOCK, own_work])
    trimmer = _Trimmer(settings, sweeper)
    try:
        _enforce_runs(trimmer, record, folder)
        _enforce_cache(trimmer)
    except OSError as error:
        trimmer.notes.append(f"The size limits could not be enforced: {error}.")
    return trimmer.notes


@dataclass
class _Trimmer:
    settings: Settings
    sweeper: Sweeper
    notes: list[str] = field(default_factory=list)

    def trim(
        self, setting: Variable[int], limit: int, entries: Iterable[inventory.Entry]
    ) -> _Measurement:
        chosen, size = self.sweeper.excess(entries, limit)
        freed = sum(entry.size for entry in chosen if self.sweeper.free(entry))
        named = f"{setting}={self.settings.text(setting) or format_size(limit)}"
        if freed:
            self.notes.append(f"Freed {format_size(freed)} to keep to {named}.")
        if size - freed > limit:
            why = self.sweeper.errors[-1].message if self.sweeper.errors else "it is in use."
            self.notes.append(f"{format_size(size - freed)} stays despite {named}: {why}")
        return _Measurement(time=time.time(), limit=limit, size=size - freed)


def _enforce_runs(trimmer: _Trimmer, record: RunRecord, folder: Path) -> None:
    out, limit = trimmer.settings.output_dir, trimmer.settings.general.runs_size_limit
    path = out / output.RUNS / ".measured.json"
    known = _load(path)
    since = [n for n in os.listdir(path.parent) if known.uncounted <= n < folder.name]
    known.added += disk_usage((path.parent / name for name in since), set())
    known.added += sum(a.size for a in record.artifacts)  # They will lie in previous/.
    if known.is_stale(limit, known.added + disk_usage([folder], set())):
        entries = inventory.output_entries(out, current=folder)
        known = trimmer.trim(General.runs_size_limit, limit, entries)
    known.uncounted = folder.name
    write_json(path, asdict(known))


def _enforce_cache(trimmer: _Trimmer) -> None:
    settings = trimmer.settings
    cache, limit = settings.cache, settings.general.cache_size_limit
    path = cache.root / "locks" / "measured.json"
    known = _load(path)
    if not known.time:
        with contextlib.suppress(OSError, ValueError):
            used = int(cache.birth.read_text())
            known = _Measurement(time=cache.birth.stat().st_mtime, limit=limit, disk_used=used)
    # The cache cannot grow unless its disk fills, which one system call tells.
    growth = shutil.disk_usage(cache.root).used - known.disk_used
    # But what others have deleted hides as much of the cache's growth.
    has_shrunk = -growth > limit // 10
    if has_shrunk or known.is_stale(limit, growth):
        known = trimmer.trim(General.cache_size_limit, limit, inventory.cache_entries(settings))
        known.disk_used = shutil.disk_usage(cache.root).used
        write_json(path, asdict(known))


def _load(path: Path) -> _Measurement:
    with contextlib.suppress(UsageError):
        return read_versioned(path, _Measurement, what="measurement", version=_VERSION)
    return _Measurement()
