"""The one pass over a wheel: inflates, hashes and reads each member, on several threads."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import threading
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from tfci.audit.archive import Archive
from tfci.audit.member import Member
from tfci.audit.native import is_native, note_python, read_native
from tfci.audit.secret_files import SEARCHED
from tfci.base.errors import UsageError

_LARGE = 64 * 1024**2
_LARGEST_SOURCE = 16 * 1024**2
_MAX_THREADS = 4


Reader = Callable[[Member, bytes], None]


@contextlib.contextmanager
def scan(archive: Archive, read: Reader) -> Iterator[list[Member]]:
    """Give the files in the archive's order, hashed by SHA-256.

    The Python files are done when the block starts, and the others when it ends. So the block can
    work on the Python code while a large library is still being inflated.
    `read` is called on any thread, with all of a Python file, or the start of one that is not native.
    """
    jobs = [
        (entry, Member(name=entry.orig_filename, size=entry.file_size, mode=_mode(entry)))
        for entry in archive.entries
        if not entry.orig_filename.endswith("/")
    ]
    python = deque(job for job in jobs if is_source(job[1]))
    # The largest member decides when the pass ends, so it starts first.
    rest = deque(
        sorted((job for job in jobs if not is_source(job[1])), key=lambda job: job[1].size)
    )
    stop = threading.Event()

    def work(take: Callable[[], tuple[zipfile.ZipInfo, Member]]) -> None:
        try:
            while not stop.is_set():
                try:
                    entry, member = take()
                except IndexError:
                    return
                _scan_member(archive, entry, member, read, stop)
        except BaseException:
            stop.set()
            raise

    others = max(1, min(_MAX_THREADS, os.cpu_count() or 1) - 1)
    with ThreadPoolExecutor(others) as pool:
        try:
            futures = [pool.submit(work, rest.pop) for _ in range(others)]
            work(python.pop)
            if stop.is_set():
                _raise_failure(futures)
            yield [member for _, member in jobs]
            # Small files need the GIL and large ones do not, so they go well side by side.
            work(rest.popleft)
            _raise_failure(futures)
        finally:
            stop.set()


def is_source(member: Member) -> bool:
    return member.name.endswith(".py") and member.size <= _LARGEST_SOURCE


def _mode(entry: zipfile.ZipInfo) -> int:
    return entry.external_attr >> 16


def _raise_failure(futures: list[Future[None]]) -> None:
    """Wait for the threads, and raise what any of them raised."""
    for future in futures:
        future.result()


def _scan_member(
    archive: Archive, entry: zipfile.ZipInfo, member: Member, read: Reader, stop: threading.Event
) -> None:
    digest = hashlib.sha256()

    def hashed() -> Iterator[bytes]:
        inflated = archive.blocks(entry)
        for block in _ahead(inflated) if member.size > _LARGE else inflated:
            if stop.is_set():
                return
            digest.update(block)
            yield block

    rest = hashed()
    first = _start(rest)
    member.head = first[:64]
    blocks = itertools.chain([first], rest)
    if is_native(first):
        try:
            read_native(member, blocks, lambda: archive.blocks(entry), wheel_file=archive.path.name)
        except UsageError:
            if not stop.is_set():  # Otherwise the blocks were only cut short.
                raise
    elif is_source(member):
        source = b"".join(blocks)
        note_python(member, source)
        read(member, source)
    else:
        read(member, first)
        deque(blocks, maxlen=0)  # The rest is only hashed.
    member.digest = digest.digest()


def _start(blocks: Iterator[bytes]) -> bytes:
    """Take as much as is searched for secrets. A block's size depends on how the file was packed."""
    start = b""
    while len(start) < SEARCHED and (block := next(blocks, b"")):
        start += block
    return start


def _ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflate the next block on another thread, while the caller hashes and stores this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, blocks, b"") for _ in range(4))
        while block := coming.popleft().result():
            coming.append(pool.submit(next, blocks, b""))
            yield block
