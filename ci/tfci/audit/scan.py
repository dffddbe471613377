"""The one pass over a wheel: inflates, hashes and reads each member, on several threads."""

from __future__ import annotations

import hashlib
import itertools
import os
import threading
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from tfci.audit.archive import Archive
from tfci.audit.member import Member
from tfci.audit.native import is_native, note_python, read_native
from tfci.audit.python.sources import LARGEST_SOURCE
from tfci.base.errors import UsageError

_LARGE = 64 * 1024**2
_MAX_THREADS = 4


Reader = Callable[[Member, bytes], None]


def scan(archive: Archive, algorithms: Mapping[str, str], read: Reader) -> list[Member]:
    """Return the files in the archive's order, hashed by `algorithms`, or else by SHA-256.

    `read` is called on any thread, with all of a Python file, or the start of one that is not native.
    """
    jobs = [
        (
            entry,
            Member(name=entry.orig_filename, size=entry.file_size, mode=entry.external_attr >> 16),
        )
        for entry in archive.entries
        if not entry.orig_filename.endswith("/")
    ]
    # The largest member decides when the pass ends, so it starts first.
    queue = deque(sorted(jobs, key=lambda job: job[1].size))
    stop = threading.Event()

    def work() -> None:
        try:
            while not stop.is_set():
                try:
                    entry, member = queue.pop()
                except IndexError:
                    return
                member.algorithm = algorithms.get(member.name, member.algorithm)
                _scan_member(archive, entry, member, read, stop)
        except BaseException:
            stop.set()
            raise

    threads = min(_MAX_THREADS, os.cpu_count() or 1)
    with ThreadPoolExecutor(threads) as pool:
        try:
            for future in [pool.submit(work) for _ in range(threads)]:
                future.result()
        finally:
            stop.set()
    return [member for _, member in jobs]


def _scan_member(
    archive: Archive, entry: zipfile.ZipInfo, member: Member, read: Reader, stop: threading.Event
) -> None:
    digest = hashlib.new(member.algorithm)

    def hashed() -> Iterator[bytes]:
        inflated = archive.blocks(entry)
        for block in _ahead(inflated) if member.size > _LARGE else inflated:
            if stop.is_set():
                return
            digest.update(block)
            yield block

    rest = hashed()
    first = next(rest, b"")
    member.head = first[:64]
    blocks = itertools.chain([first], rest)
    if is_native(first):
        try:
            read_native(member, blocks, wheel_file=archive.path.name)
        except UsageError:
            if not stop.is_set():  # Otherwise the blocks were only cut short.
                raise
    elif member.name.endswith(".py") and member.size <= LARGEST_SOURCE:
        source = b"".join(blocks)
        note_python(member, source)
        read(member, source)
    else:
        read(member, first)
        deque(blocks, maxlen=0)  # The rest is only hashed.
    member.digest = digest.digest()


def _ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflate the next block on another thread, while the caller hashes and stores this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, blocks, b"") for _ in range(3))
        while block := coming.popleft().result():
            coming.append(pool.submit(next, blocks, b""))
            yield block
