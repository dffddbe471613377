"""Progress while a run lasts: a moving line for each step on a terminal, a heartbeat in a CI log."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO

from tfci.base.text import format_seconds, one_line, printable
from tfci.engine.record import StepRecord
from tfci.report import github

HEARTBEAT_SECONDS = 20.0
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_MOST_LINES = 8


@dataclass
class _Step:
    title: str
    began: float = field(default_factory=time.monotonic)
    latest: str = ""
    held: IO[str] | None = None
    """Output that waits for another step's to end."""
    ending: str = ""

    def line(self) -> str:
        seconds = time.monotonic() - self.began
        return one_line(f"{self.title}: {seconds:.0f} s  {self.latest}").rstrip()


class Live:
    """When all output is shown, the oldest step has the stream, and the others follow in turn."""

    def __init__(self, environ: Mapping[str, str], *, verbose: bool) -> None:
        self.on_github = environ.get("GITHUB_ACTIONS") == "true"
        terminal = sys.stdout.isatty() and environ.get("TERM") != "dumb"
        self.color = terminal and not environ.get("NO_COLOR")
        self._streams = verbose or self.on_github
        self._moves = terminal and not self._streams
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._steps: dict[str, _Step] = {}
        self._drawn = 0
        """The moving lines that are on the screen. The cursor is on the last."""
        self._is_paused = False
        self._spoke = time.monotonic()

    def __enter__(self) -> Live:
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            self._erase()

    def begin(self, title: str) -> None:
        with self._lock:
            if not self._steps:
                self._spoke = time.monotonic()
            self._steps[title] = _Step(title)
            if self._streams and len(self._steps) == 1:
                self._open(self._steps[title])

    def output(self, title: str, text: str) -> None:
        with self._lock:
            step = self._steps.get(title)
            if step is None:
                return
            step.latest = text.rstrip()[-400:].rpartition("\n")[2] or step.latest
            if not self._streams:
                return
            # The bar keeps a line of someone's log from being taken for a workflow command.
            bar = "| " if self.on_github else ""
            shown = "\n".join(bar + line for line in printable(text).splitlines())
            if title == next(iter(self._steps)):
                self.say(shown)
            else:
                step.held = step.held or tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
                step.held.write(shown + "\n")

    def end(self, record: StepRecord) -> None:
        ending = f"{one_line(record.name)}: {record.status} in {format_seconds(record.seconds)}"
        with self._lock:
            if self._streams:
                self._steps[record.name].ending = ending
                self._pass_the_stream_on()
                return
            del self._steps[record.name]
            if self._moves:
                self._erase()
            else:
                self.say(ending)

    def say(self, text: str) -> None:
        with self._lock:
            self._spoke = time.monotonic()
            self._erase()
            self._write(text + "\n")

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the terminal to something that draws its own progress."""
        with self._lock:
            self._is_paused = True
            self._erase()
        try:
            yield
        finally:
            self._is_paused = False

    def _open(self, step: _Step) -> None:
        self.say(github.group(step.title) if self.on_github else f"==> {one_line(step.title)}")
        if step.held:
            with step.held:
                step.held.seek(0)
                while text := step.held.read(1 << 16):
                    self._write(text)

    def _pass_the_stream_on(self) -> None:
        while self._steps and (first := next(iter(self._steps.values()))).ending:
            del self._steps[first.title]
            if self.on_github:
                self.say(github.end_group())
            self.say(first.ending)
            if self._steps:
                self._open(next(iter(self._steps.values())))

    def _tick(self) -> None:
        while not self._closed.wait(0.1 if self._moves else 1):
            with self._lock:
                lines = [step.line() for step in self._steps.values() if not step.ending]
                if not lines or self._is_paused or self._closed.is_set():
                    continue
                if self._moves:
                    self._draw(lines)
                elif time.monotonic() - self._spoke >= HEARTBEAT_SECONDS:
                    self.say("\n".join(f"... {line[:200]}" for line in lines))

    def _draw(self, lines: list[str]) -> None:
        size = shutil.get_terminal_size()
        most = max(2, min(_MOST_LINES, size.lines - 1))
        if len(lines) > most:
            lines = [*lines[: most - 1], f"and {len(lines) - most + 1} more"]
        spinner = _SPINNER[int(time.monotonic() * 10) % len(_SPINNER)]
        block = "\n".join(f"{spinner} {line[: size.columns - 3]}" for line in lines)
        self._erase()
        # A line of wide characters must not wrap, or it could not be erased by its count.
        self._write(f"\r\x1b[?7l{block}\x1b[?7h")
        self._drawn = len(lines)

    def _erase(self) -> None:
        if self._drawn:
            self._write("\r" + "\x1b[A" * (self._drawn - 1) + "\x1b[J")
            self._drawn = 0

    def _write(self, text: str) -> None:
        try:
            sys.stdout.write(text)
            sys.stdout.flush()
        except OSError:  # The terminal has gone. The run's record must still be written.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
