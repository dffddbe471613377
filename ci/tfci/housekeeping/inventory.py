"""What tfci made, told by its names and marks, since either folder may hold other files too."""

from __future__ import annotations

import contextlib
import enum
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.cache import Cache, is_marked
from tfci.engine import output
from tfci.release import owned, receipts
from tfci.runner.runner import CHECKOUT_FILE
from tfci.settings import Settings

DOOMED = ".tfci-removing-"
"""The start of a folder's name while it is being removed."""
_DOOMED = rf"{re.escape(DOOMED)}[0-9a-f]{{12}}"
_PODMAN_FILES = r"containers\.conf|storage\.conf|root|networks|\.cache|\.config|\.local"


class Kind(enum.Enum):
    LEFTOVER = "leftovers"
    VANISHED = "build state of vanished checkouts"
    OWN_WORK = "build state of this checkout"
    RUN = "earlier runs"
    PREVIOUS = "earlier artifacts"
    DISK_CACHE = "Bazel's disk cache"
    WORK = "build state of other checkouts"
    STORE = "stored results of all checkouts"
    COMPILER_CACHE = "the compiler cache"
    TOOLCHAIN = "toolchains"
    DOWNLOAD = "downloads"
    HOST = "tfci's Python packages"
    PODMAN = "the locked Podman's images"
    LATEST = "the latest run"


WORK_FOLDERS = (Kind.VANISHED, Kind.OWN_WORK, Kind.WORK)


@dataclass(eq=False)
class Entry:
    """Paths that are freed together."""

    kind: Kind
    paths: Sequence[Path]
    locks: Sequence[Path]
    """Whoever uses the entry holds one of these."""
    last_used: float
    size: int = 0


def _entry(
    kind: Kind, paths: Sequence[Path], locks: Sequence[Path], clock: Path | None = None
) -> Entry:
    for path in filter(None, (clock, paths[0])):
        with contextlib.suppress(OSError):
            return Entry(kind, paths, locks, path.lstat().st_mtime)
    return Entry(kind, paths, locks, 0)


def _named(folder: Path, pattern: str) -> list[Path]:
    """Return the children whose names match. tfci makes no links here, so they are left out."""
    try:
        with os.scandir(folder) as children:
            return sorted(
                folder / child.name
                for child in children
                if re.fullmatch(pattern, child.name) and not child.is_symlink()
            )
    except (FileNotFoundError, NotADirectoryError):
        return []


def _locks(cache: Cache, entry: Path, *purposes: str) -> list[Path]:
    return [cache.lock_file(entry, purpose) for purpose in purposes]


def _was_used(cache: Cache, entry: Path) -> bool:
    """tfci takes an entry's lock before it makes the entry, and never removes a lock."""
    return any(lock.exists() for lock in _locks(cache, entry, "use", "make", "run"))


def checkout_of(work: Path) -> Path | None:
    with contextlib.suppress(OSError):
        return Path(os.fsdecode((work / CHECKOUT_FILE).read_bytes()))
    return None


def work_folders(settings: Settings) -> Iterator[Entry]:
    cache = settings.cache
    own = cache.work(settings.root)
    for work in _named(cache.checkouts, "[0-9a-f]{12}"):
        checkout = checkout_of(work)
        if _was_used(cache, work) or (checkout and cache.work(checkout) == work):
            kind = Kind.WORK if checkout and os.path.isdir(checkout) else Kind.VANISHED
            # A release and a bisection build in a folder that lies in the checkout's own.
            if work == own or (checkout and checkout.is_relative_to(own)):
                kind = Kind.OWN_WORK
            yield _entry(kind, [work], _locks(cache, work, "use", "run"), work / "activity")


def cache_entries(settings: Settings) -> Iterator[Entry]:
    """Yield what counts against TFCI_CACHE_SIZE_LIMIT."""
    cache = settings.cache
    yield from work_folders(settings)
    for kind, folder, pattern in (
        (Kind.TOOLCHAIN, cache.toolchains, "[a-z0-9_-]+-[0-9a-f]{12}"),
        (Kind.HOST, cache.host, "[0-9a-f]{20}"),
    ):
        for path in _named(folder, pattern):
            if _was_used(cache, path) or is_marked(path):
                yield _entry(kind, [path], _locks(cache, path, "use", "make"))
    yield from _downloads(cache)
    yield from _store(cache)
    yield from _compiler_cache(cache)
    podman = _named(cache.podman, _PODMAN_FILES)
    if podman and (users := podman_locks(cache)):
        yield _entry(Kind.PODMAN, podman, users, cache.podman)
    for folder in (cache.checkouts, cache.toolchains, cache.host, cache.packages, cache.podman):
        yield from (_entry(Kind.LEFTOVER, [path], []) for path in _named(folder, _DOOMED))
    yield from _disk_cache(settings)


def podman_locks(cache: Cache) -> list[Path]:
    """A run on the locked Podman, of whichever version, holds one of these."""
    return _named(cache.root / "locks", r"toolchains-podman-[0-9a-f]{12}\.use")


def _downloads(cache: Cache) -> Iterator[Entry]:
    """Each package is an entry, so that it is older than the toolchains that link its files."""
    if _was_used(cache, cache.packages):
        locks = _locks(cache, cache.packages, "use")
        for lock in _named(cache.packages, r"[^.].*-[^-]+-[^-]+\.lock"):
            unfinished = _named(cache.packages, rf"\.{re.escape(lock.stem)}[0-9A-Za-z]{{6}}")
            package = lock.with_suffix("")
            is_unpacked = (package / "info" / "index.json").exists()
            if is_unpacked or unfinished:
                paths = [lock, *unfinished, *([package] if is_unpacked else [])]
                yield _entry(Kind.DOWNLOAD, paths, locks, package)
        if indexes := _named(cache.packages / "repodata", r"[0-9a-f]{8}\..+|shards-v[0-9]+"):
            yield _entry(Kind.DOWNLOAD, indexes, locks)


def _store(cache: Cache) -> Iterator[Entry]:
    """Each file is an entry: a result whose file has gone is only made again."""
    if _was_used(cache, cache.store):
        locks = _locks(cache, cache.store, "use")
        for folder in _named(cache.store, "files|results"):
            yield from (
                _entry(Kind.STORE, [path], locks) for path in _named(folder, "[0-9a-f]{64}")
            )
            for path in _named(folder, r"\.[0-9a-f]{12}\.partial"):
                yield _entry(Kind.LEFTOVER, [path], locks)


def _compiler_cache(cache: Cache) -> Iterator[Entry]:
    """Every run holds the store's lock. The folder of each kind stays, as containers mount it."""
    if _was_used(cache, cache.store):
        for folder in _named(cache.ccache, "everyday|release"):
            if parts := _named(folder, "[0-9a-f]|lock"):
                yield _entry(Kind.COMPILER_CACHE, parts, _locks(cache, cache.store, "use"), folder)
            yield from (_entry(Kind.LEFTOVER, [path], []) for path in _named(folder, _DOOMED))


def _disk_cache(settings: Settings) -> Iterator[Entry]:
    """Bazel touches a file of its cache whenever it uses it."""
    out, cache = settings.output_dir, settings.cache
    if (out / output.LOCK).exists():
        locks = [out / output.LOCK, cache.lock_file(cache.work(settings.root), "use")]
        for store in _named(out / "cache", "ac|cas"):
            for folder in _named(store, "[0-9a-f]{2}"):
                for file in _named(folder, "[0-9a-f]{64}"):
                    yield _entry(Kind.DISK_CACHE, [file], locks)


def output_entries(out: Path, *, current: Path | None = None) -> Iterator[Entry]:
    """Yield what counts against TFCI_RUNS_SIZE_LIMIT."""
    runs = [path for path in _named(out / output.RUNS, output.RUN_NAME) if (path / "logs").is_dir()]
    ordinary = [run for run in runs if not (run / output.LOCK).exists()]
    for run in runs:
        # A bisection has a lock of its own, as other runs go on meanwhile.
        lock = run / output.LOCK if (run / output.LOCK).exists() else out / output.LOCK
        is_latest = run in (*ordinary[-1:], runs[-1], current)
        yield _entry(Kind.LATEST if is_latest else Kind.RUN, [run], [lock], run / "logs")
    for receipt in _named(out / output.PREVIOUS, rf".+{re.escape(receipts.SUFFIX)}"):
        artifact = receipt.with_name(receipt.name.removesuffix(receipts.SUFFIX))
        if owned.receipt_of(artifact):
            yield _entry(Kind.PREVIOUS, [artifact, receipt], [out / output.LOCK])
    yield from (_entry(Kind.LEFTOVER, [path], []) for path in _named(out / output.RUNS, _DOOMED))
