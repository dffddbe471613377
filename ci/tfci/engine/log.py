"""Writes output to a run's logs, masked, in memory that the output's size does not affect."""

from __future__ import annotations

import contextlib
import gzip
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO, cast

from tfci.base.files import replacing
from tfci.base.secrets import Masker

_LONGEST_LINE = 1 << 20
_TAIL = 16 << 10


class StepLog:
    def __init__(
        self,
        sinks: Sequence[BinaryIO],
        mask: Masker,
        *,
        show: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._sinks, self._mask, self._show = sinks, mask, show
        self._pending = b""
        self.tail = ""

    def write(self, data: bytes) -> None:
        """Take any chunk. Only whole lines are masked, as a chunk may end inside a secret."""
        lines, newline, self._pending = (self._pending + data).rpartition(b"\n")
        if newline:
            self._emit(self._masked(lines + newline))
        if len(self._pending) > _LONGEST_LINE:
            # The line end keeps the start of a secret from being masked before the rest is here.
            masked = self._masked(self._pending + b"\n")[:-1]
            held = 4 * self._mask.longest + 4096
            self._emit(masked[:-held])
            self._pending = masked[-held:]

    def say(self, line: str) -> None:
        self.write(line.encode(errors="backslashreplace") + b"\n")

    def flush(self) -> None:
        if self._pending:
            self.write(b"\n")

    def forget_tail(self) -> None:
        self.tail = ""

    def last_lines(self, count: int = 30) -> str:
        return "\n".join(line[:400] for line in self.tail.splitlines()[-count:])

    def _masked(self, data: bytes) -> bytes:
        return self._mask(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _emit(self, data: bytes) -> None:
        for sink in self._sinks:
            sink.write(data)
            sink.flush()
        text = data.decode(errors="replace")
        self.tail = (self.tail + text[-_TAIL:])[-_TAIL:]
        self._show(text)


def copy_masked(source: Path, path: Path, mask: Masker) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        path.open("wb") as sink,
        contextlib.suppress(FileNotFoundError),
        source.open("rb") as stream,
    ):
        log = StepLog([sink], mask)
        while block := stream.read(1 << 20):
            log.write(block)
        log.flush()


def mask_gzipped(path: Path, mask: Masker) -> None:
    """Mask a compressed text that a program has left in the run's folder, if it has left one."""
    if not path.is_file():
        return
    with (
        replacing(path) as partial,
        gzip.open(path) as stream,
        partial.open("wb") as file,
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as sink,
    ):
        log = StepLog([cast(BinaryIO, sink)], mask)
        # The file of a program that was interrupted just ends early.
        with contextlib.suppress(EOFError, gzip.BadGzipFile, zlib.error):
            while block := stream.read1(1 << 20):
                log.write(block)
        log.flush()
