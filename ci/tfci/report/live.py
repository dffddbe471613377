"""Progress while a run lasts: one moving line on a terminal, a heartbeat in a CI log."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Mapping

from tfci.base.text import format_seconds, one_line, printable
from tfci.engine.record import StepRecord
from tfci.report import github

HEARTBEAT_SECONDS = 20.0
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class Live:
    def __init__(self, environ: Mapping[str, str], *, verbose: bool) -> None:
        self.on_github = environ.get("GITHUB_ACTIONS") == "true"
        terminal = sys.stdout.isatty() and environ.get("TERM") != "dumb"
        self.color = terminal and not environ.get("NO_COLOR")
        self._streams = verbose or self.on_github
        self._moves = terminal and not self._streams
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._title = self._latest = ""
        self._began = self._spoke = 0.0

    def __enter__(self) -> Live:
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()

    def begin(self, title: str) -> None:
        with self._lock:
            self._title, self._latest = title, ""
            self._began = self._spoke = time.monotonic()
            if self._streams:
                self.say(github.group(title) if self.on_github else f"==> {one_line(title)}")

    def output(self, text: str) -> None:
        if self._streams:
            # The bar keeps a line of someone's log from being taken for a workflow command.
            bar = "| " if self.on_github else ""
            self.say("\n".join(bar + line for line in printable(text).splitlines()))
        else:
            self._latest = text.rstrip()[-400:].rpartition("\n")[2] or self._latest

    def end(self, record: StepRecord) -> None:
        with self._lock:
            self._title = ""
            if self.on_github:
                self.say(github.end_group())
            if self._moves:
                self._write("\r\x1b[K")
            else:
                self.say(
                    f"{one_line(record.name)}: {record.status} in {format_seconds(record.seconds)}"
                )

    def say(self, text: str) -> None:
        with self._lock:
            self._spoke = time.monotonic()
            self._write(("\r\x1b[K" if self._moves else "") + text + "\n")

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the terminal to something that draws its own progress."""
        with self._lock:
            title, self._title = self._title, ""
            self._write("\r\x1b[K" if self._moves else "")
        try:
            yield
        finally:
            self._title = title

    def _tick(self) -> None:
        while not self._closed.wait(0.1 if self._moves else 1):
            with self._lock:
                now = time.monotonic()
                if not self._title or self._closed.is_set():
                    continue
                line = one_line(
                    f"{self._title}: {now - self._began:.0f} s  {self._latest}"
                ).rstrip()
                if self._moves:
                    width = shutil.get_terminal_size().columns - 3
                    self._write(f"\r{_SPINNER[int(now * 10) % 10]} {line[:width]}\x1b[K")
                elif now - self._spoke >= HEARTBEAT_SECONDS:
                    self.say(f"... {line[:200]}")

    def _write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError:  # The terminal has gone. The run's record must still be written.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
