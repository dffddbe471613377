"""The one pass over a wheel: inflates, hashes and reads each member, on several threads."""

from __future__ import annotations

import hashlib
import itertools
import os
import posixpath
import re
import tempfile
import threading
import zipfile
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tfci.audit import cuda
from tfci.audit.archive import Archive
from tfci.audit.binary import CorruptError, Source
from tfci.audit.dynamic import Dynamic, read_dynamic
from tfci.audit.elf import MAGIC, Elf, read_elf
from tfci.base.errors import MachineError, UsageError
from tfci.base.text import one_line

_IN_MEMORY = 8 * 1024**2
_LARGE = 64 * 1024**2
_MAX_THREADS = 4
_LIBRARY_NAME = re.compile(r"\.so(\.[0-9][\w.]*)?$")
_LOADING_CALLS = (b"RTLD_", b"CDLL(", b"PyDLL(", b"LoadLibrary(", b"load_library(", b"dlopen")


@dataclass(kw_only=True, slots=True)
class Member:
    name: str
    size: int
    head: bytes = b""
    algorithm: str = "sha256"
    digest: bytes = b""
    loads_libraries: bool = False
    """Whether this is Python code that loads libraries by hand, which no ELF header shows."""
    binary: Binary | None = None
    corrupt: str = ""


@dataclass(kw_only=True, eq=False)
class Binary:
    path: str
    elf: Elf
    dynamic: Dynamic = field(default_factory=Dynamic)
    gpu_targets: set[cuda.Target] = field(default_factory=set)
    gpu_fault: str = ""

    @property
    def basename(self) -> str:
        return posixpath.basename(self.path)


def scan(archive: Archive, algorithms: Mapping[str, str]) -> list[Member]:
    """Return the files in the archive's order, hashed by `algorithms`, or else by SHA-256."""
    jobs = [
        (entry, Member(name=entry.orig_filename, size=entry.file_size))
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
                _scan_member(archive, entry, member, stop)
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
    archive: Archive, entry: zipfile.ZipInfo, member: Member, stop: threading.Event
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
    member.head = first[:8]
    blocks = itertools.chain([first], rest)
    if not first.startswith(MAGIC):
        is_python = member.name.endswith(".py")
        for block in blocks:
            if is_python and any(call in block for call in _LOADING_CALLS):
                member.loads_libraries = True
    else:
        try:
            member.binary = _read_blocks(member, blocks)
        except CorruptError as error:
            member.corrupt = str(error)
            if _is_meant_to_load(member.name) and not stop.is_set():
                raise UsageError(
                    one_line(f"{archive.path.name}: {member.name} is a corrupt ELF file: {error}."),
                    hint="Build it again, and check the steps that copy, strip or patch it.",
                ) from error
    member.digest = digest.digest()


def _ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflate the next block on another thread, while the caller hashes and stores this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, blocks, b"") for _ in range(3))
        while block := coming.popleft().result():
            coming.append(pool.submit(next, blocks, b""))
            yield block


def _is_meant_to_load(name: str) -> bool:
    return bool(_LIBRARY_NAME.search(name)) or ".data/scripts/" in name


def _read_blocks(member: Member, blocks: Iterator[bytes]) -> Binary:
    if member.size <= _IN_MEMORY:
        return read_binary(member.name, Source.of_bytes(b"".join(blocks)))
    try:
        with tempfile.TemporaryFile(prefix="tfci-audit-") as spill:
            spill.writelines(blocks)
            spill.flush()
            return read_binary(member.name, Source.of_file(spill.fileno()))
    except OSError as error:
        raise MachineError(
            one_line(f"{member.name} cannot be put in a temporary file: {error.strerror}."),
            hint="Free some space, or set TMPDIR to a folder on a larger disk.",
        ) from error


def read_binary(path: str, source: Source) -> Binary:
    """Read an ELF file, or raise `CorruptError`."""
    binary = Binary(path=path, elf=read_elf(source))
    if not binary.elf.is_host_code:
        return binary
    try:
        binary.dynamic = read_dynamic(source, binary.elf)
    except CorruptError:
        # Misaligned segments displace every table. That cause is reported, not its effect.
        if not binary.elf.misaligned:
            raise
    for section in binary.elf.sections:
        if section.name == cuda.SECTION:
            try:
                binary.gpu_targets = cuda.read_targets(source, section)
            except CorruptError as error:
                binary.gpu_fault = str(error)
            break
    return binary
