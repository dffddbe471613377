"""The progress bar of a toolchain install: live on a terminal, a line now and then in a log."""

from __future__ import annotations

import threading
from collections.abc import Mapping

import rich.console
import rich.progress
from rattler.install.installer import InstallerReporter

from tfci.toolchain.lock import Group

_HEARTBEAT_SECONDS = 15


class Progress:
    def __init__(self, groups: Mapping[str, Group]) -> None:
        self._groups = groups
        self._console = rich.console.Console(stderr=True, highlight=False)
        self._bars = rich.progress.Progress(
            rich.progress.TextColumn("  {task.description:<12}"),
            rich.progress.BarColumn(),
            rich.progress.DownloadColumn(binary_units=True),
            rich.progress.TextColumn("{task.fields[phase]}"),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._tasks = {
            name: self._bars.add_task(name, total=sum(p.size for p in group.packages), phase="")
            for name, group in groups.items()
        }
        self._stopped = threading.Event()

    def __enter__(self) -> Progress:
        self._console.print(f"Installing the toolchain: {', '.join(self._groups)}", soft_wrap=True)
        if self._console.is_terminal:
            self._bars.start()
        else:
            threading.Thread(target=self._heartbeat, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        if self._console.is_terminal:
            self._bars.stop()

    def _heartbeat(self) -> None:
        while not self._stopped.wait(_HEARTBEAT_SECONDS):
            parts = (f"{task.description} {task.percentage:.0f}%" for task in self._bars.tasks)
            self._console.print(f"  {', '.join(parts)}", soft_wrap=True)

    def reporter(self, name: str) -> InstallerReporter:
        # The protocol's other methods are optional, which its type does not say.
        return _Reporter(self._bars, self._tasks[name], self._groups[name])  # type: ignore[abstract]

    def describe(self, name: str, phase: str) -> None:
        self._bars.update(self._tasks[name], phase=phase)

    def finish(self, name: str) -> None:
        self.describe(name, "done")


class _Reporter(InstallerReporter):
    """Counts the bytes of one group, whether they are downloaded or found in the cache."""

    def __init__(
        self, bars: rich.progress.Progress, task: rich.progress.TaskID, group: Group
    ) -> None:
        self._bars, self._task = bars, task
        self._packages = group.packages
        self._index = {package.name: index for index, package in enumerate(group.packages)}
        self._done = [0] * len(group.packages)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self._index[package_name]

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._done[download_idx] = progress
        self._bars.update(self._task, completed=sum(self._done))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        self.on_download_progress(cache_entry, self._packages[cache_entry].size, None)
