"""How much disk entries take. A file with several hard links is counted once."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from tfci.housekeeping.inventory import Entry


def measure(entries: Iterable[Entry]) -> int:
    """Set each entry's size, and return the sum.

    A shared file counts for the first entry that has it. So if those that stay come first, and
    the rest are freed from the end, each size is just what freeing that entry gains.
    """
    seen: set[tuple[int, int]] = set()
    total = 0
    for entry in entries:
        entry.size = disk_usage(entry.paths, seen)
        total += entry.size
    return total


def disk_usage(paths: Iterable[Path], seen: set[tuple[int, int]]) -> int:
    size, pending = 0, [*map(str, paths)]
    while pending:
        path = pending.pop()
        with contextlib.suppress(OSError):  # Another run may be changing the folder.
            found = os.lstat(path)
            is_folder = stat.S_ISDIR(found.st_mode)
            if not is_folder and found.st_nlink > 1:
                if (found.st_dev, found.st_ino) in seen:
                    continue
                seen.add((found.st_dev, found.st_ino))
            size += found.st_blocks * 512
            if is_folder:
                pending += [f"{path}/{name}" for name in os.listdir(path)]
    return size
