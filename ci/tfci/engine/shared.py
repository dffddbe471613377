"""What the steps of one run share. A step reaches it only through its `Work`."""

from __future__ import annotations

import contextlib
import shlex
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from tfci.base.secrets import Masker
from tfci.engine.graph import Output
from tfci.engine.record import RunRecord, StepRecord
from tfci.engine.store import Store
from tfci.runner.runner import Runner
from tfci.source.watch import Watch


class Observer(Protocol):
    """Shows a run while it lasts. Several threads call it."""

    def begin(self, title: str) -> None: ...
    def output(self, title: str, text: str) -> None: ...
    def end(self, record: StepRecord) -> None: ...
    def say(self, text: str) -> None: ...
    def paused(self) -> contextlib.AbstractContextManager[None]: ...


@dataclass(kw_only=True)
class Shared:
    record: RunRecord
    folder: Path
    """The run's folder, for logs and reports."""
    scratch: Path
    """The parent of the steps' scratch folders."""
    store: Store
    mask: Masker
    observer: Observer
    resources: contextlib.ExitStack
    """Closed when the run ends."""
    force: bool = False
    is_release: bool = False
    time_limit: float = 3600
    """Of each step, in seconds."""
    program: str = "tfci"
    """What a user would type to start tfci with this run's settings."""
    watching: Future[Watch | None] | None = None
    awaits_engine: threading.Event = field(default_factory=threading.Event)
    """Set once the set-up has no more to do than to wait for the container's engine."""
    runner: Runner | None = None
    results: dict[Output[object], object] = field(default_factory=dict)
    """Of the steps that have passed."""
    records: dict[Output[object], StepRecord] = field(default_factory=dict)

    @property
    def watch(self) -> Watch | None:
        """Follows the source, if the run makes artifacts. The first to ask may have to wait."""
        return self.watching.result() if self.watching else None

    @property
    def slots(self) -> Path:
        """Its file `limit` says how many compilers may run. Each locks a numbered file there."""
        return self.scratch / "slots"

    def tfci_line(self, *arguments: str) -> str:
        return f"{self.program} {shlex.join(arguments)}"
