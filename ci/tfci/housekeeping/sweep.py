"""Frees entries, but none that a run is using."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from tfci.backends.bazel.server import remove_links
from tfci.backends.stop import stop_environment
from tfci.base.errors import MachineError, TfciError
from tfci.base.files import locked, remove_tree
from tfci.housekeeping import inventory
from tfci.housekeeping.inventory import Entry, Kind
from tfci.housekeeping.measure import measure
from tfci.runner import podman
from tfci.runner.container import STATE_FILE
from tfci.runner.engines import locked_podman
from tfci.settings import Settings
from tfci.toolchain import Toolchain

# An idle server or container holds no lock, but lives on these.
_HOSTING_TOOLCHAINS = ("bazel-", "podman-", "support-", "tools-")


class _InUseError(Exception):
    pass


def _refuse() -> None:
    raise _InUseError


class Sweeper:
    def __init__(
        self,
        settings: Settings,
        open_toolchain: Callable[[], Toolchain],
        *,
        held: Collection[Path] = (),
    ) -> None:
        """`held` are locks that the caller has, and whose entries it has done with."""
        self._settings, self._open_toolchain, self._held = settings, open_toolchain, held
        self._stopped_idle = False
        self.errors: list[MachineError] = []

    def spare(self, entries: Iterable[Entry]) -> tuple[list[Entry], list[Entry]]:
        """Return the entries that are in use and the others, the first to be freed last."""
        known: dict[tuple[Path, ...], bool] = {}
        busy: list[Entry] = []
        idle: list[Entry] = []
        for entry in entries:
            locks = tuple(entry.locks)
            if locks not in known:
                known[locks] = self._is_in_use(entry)
            (busy if known[locks] else idle).append(entry)
        first = (Kind.LEFTOVER, Kind.VANISHED)
        idle.sort(key=lambda entry: (entry.kind not in first, entry.last_used), reverse=True)
        return busy, idle

    def excess(self, entries: Iterable[Entry], limit: int) -> tuple[list[Entry], int]:
        """Return what must go for `entries` to fit `limit`, and the size of them all.

        It goes down to nine tenths of the limit, so that the next run need not trim again.
        """
        busy, idle = self.spare(entries)
        latest = [entry for entry in idle if entry.kind == Kind.LATEST]
        idle = [entry for entry in idle if entry.kind != Kind.LATEST]
        left = total = measure([*busy, *latest, *idle])
        chosen = []
        while total > limit and left > limit - limit // 10 and idle:
            chosen.append(idle.pop())
            left -= chosen[-1].size
        return chosen, total

    def free(self, entry: Entry) -> bool:
        """Return whether the entry is gone. One that cannot be removed adds to `errors`."""
        try:
            toolchain = entry.paths[0].name if entry.kind == Kind.TOOLCHAIN else ""
            if entry.kind == Kind.PODMAN or toolchain.startswith(_HOSTING_TOOLCHAINS):
                self._stop_idle()
            if entry.kind == Kind.PODMAN:
                self._empty_podman()
            elif toolchain.startswith("podman-"):
                with contextlib.suppress(_InUseError):  # A run may be on another version.
                    self._empty_podman()
            with self._claim(entry):
                if entry.kind in inventory.WORK_FOLDERS:
                    stop_environment(self._open_toolchain, entry.paths[0])
                    if checkout := inventory.checkout_of(entry.paths[0]):
                        remove_links(checkout, entry.paths[0])
                for path in entry.paths:
                    _remove(path)
        except _InUseError:
            return False
        except OSError as error:
            self.errors.append(MachineError.from_os_error(error))
            return False
        except MachineError as error:
            self.errors.append(error)
            return False
        return True

    def stop_podman(self) -> None:
        """End what the locked Podman left running, unless a run or a warm container needs it."""
        home = self._settings.cache.podman
        with contextlib.suppress(_InUseError), self._claim_podman():
            for work in inventory.work_folders(self._settings):
                with contextlib.suppress(OSError, ValueError, KeyError):
                    state = json.loads((work.paths[0] / "locked-podman" / STATE_FILE).read_bytes())
                    if podman.is_running(home, state["id"]):
                        return
            podman.shut_down(home)

    def _empty_podman(self) -> None:
        """An image may hold files of other user ids, which only Podman itself can remove."""
        home = self._settings.cache.podman
        with self._claim_podman():
            with (
                contextlib.suppress(TfciError),
                contextlib.closing(self._open_toolchain()) as tools,
            ):
                if (home / "root").exists() and not tools.missing([podman.GROUP]):
                    engine = locked_podman(tools)
                    engine.call("rm", "--all", "--force")
                    engine.call("rmi", "--all", "--force", timeout=600)
            podman.shut_down(home)

    def _claim_podman(self) -> contextlib.AbstractContextManager[None]:
        return self._claim(Entry(Kind.PODMAN, [], inventory.podman_locks(self._settings.cache), 0))

    def _is_in_use(self, entry: Entry) -> bool:
        with contextlib.suppress(_InUseError), self._claim(entry, create=False):
            return False
        return True

    @contextlib.contextmanager
    def _claim(self, entry: Entry, *, create: bool = True) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for lock in entry.locks:
                if lock not in self._held and (lock.parent.exists() if create else lock.exists()):
                    stack.enter_context(locked(lock, on_wait=_refuse))
            yield

    def _stop_idle(self) -> None:
        if not self._stopped_idle:
            self._stopped_idle = True
            for work in inventory.work_folders(self._settings):
                with contextlib.suppress(_InUseError), self._claim(work):
                    stop_environment(self._open_toolchain, work.paths[0])


def _remove(path: Path) -> None:
    if path.is_dir():  # Half a folder, after a kill, must not pass for a whole one.
        with contextlib.suppress(FileNotFoundError):
            path = path.rename(path.with_name(inventory.DOOMED + os.urandom(6).hex()))
    remove_tree(path)
