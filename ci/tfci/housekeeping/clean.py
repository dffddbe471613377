"""Chooses what `tfci clean` frees, and shows the outcome."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tfci.base.sizes import format_size
from tfci.base.text import one_line
from tfci.housekeeping import inventory
from tfci.housekeeping.inventory import Entry, Kind
from tfci.housekeeping.measure import measure
from tfci.housekeeping.sweep import Sweeper
from tfci.settings import Settings
from tfci.settings.variables import General

_SHARED = (
    Kind.WORK,
    Kind.STORE,
    Kind.COMPILER_CACHE,
    Kind.TOOLCHAIN,
    Kind.DOWNLOAD,
    Kind.HOST,
    Kind.PODMAN,
)
_FREED, _WOULD_FREE = "freed", "would be freed"


def clean(
    settings: Settings, sweeper: Sweeper, *, everything: bool, to_limits: bool, dry_run: bool
) -> None:
    general, out = settings.general, settings.output_dir
    parts = {
        General.cache_size_limit: (
            general.cache_size_limit,
            settings.cache.root,
            [*inventory.cache_entries(settings)],
        ),
        General.runs_size_limit: (general.runs_size_limit, out, [*inventory.output_entries(out)]),
    }
    kept_kinds = (Kind.LATEST, *(() if everything else _SHARED))
    total = 0
    for setting, (limit, folder, entries) in parts.items():
        busy, idle = sweeper.spare(entries)
        if to_limits:
            chosen, _ = sweeper.excess(entries, limit)
        else:
            chosen = [entry for entry in reversed(idle) if entry.kind not in kept_kinds]
            measure([*busy, *(e for e in idle if e.kind in kept_kinds), *reversed(chosen)])
        fates = {e: "kept; --all frees it" if e.kind in _SHARED else "kept" for e in idle}
        fates |= dict.fromkeys(busy, "in use")
        for entry in chosen:
            fates[entry] = _WOULD_FREE if dry_run else _FREED if sweeper.free(entry) else "left"
        size = sum(entry.size for entry in entries)
        print(f"{one_line(str(folder))}: {format_size(size)}; {setting} is {format_size(limit)}")
        _show(entries, fates)
        total += sum(entry.size for entry in chosen if fates[entry] in (_FREED, _WOULD_FREE))
    if not dry_run:
        sweeper.stop_podman()
    print(f"{'Would free' if dry_run else 'Freed'} {format_size(total)}.")
    for error in sweeper.errors[:1]:
        raise error


def _show(entries: Sequence[Entry], fates: Mapping[Entry, str]) -> None:
    for kind in Kind:
        by_fate = defaultdict(list)
        for entry in entries:
            if entry.kind == kind:
                by_fate[fates[entry]].append(entry.size)
        for fate, sizes in by_fate.items():
            what = kind.value + (f" ({len(sizes):,})" if len(sizes) > 1 else "")
            print(f"  {format_size(sum(sizes)):>10}  {what:<40}  {fate}")
