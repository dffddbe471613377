"""The layout of `TFCI_CACHE_DIR`, and how a folder in it is made exactly once."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tfci.base import contents
from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, locked, remove_tree, write_text

_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n# Made by tfci. See https://bford.info/cachedir/\n"


def default_cache_dir(environ: Mapping[str, str]) -> Path:
    base = environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.join(environ.get("HOME") or os.path.expanduser("~"), ".cache")
    return Path(base, "tfci")


@dataclass(frozen=True)
class Cache:
    root: Path

    def create(self) -> None:
        tag = self.root / "CACHEDIR.TAG"
        try:
            if not tag.exists():
                if not self.root.exists():
                    self.root.mkdir(parents=True, exist_ok=True)
                    write_text(self.birth, str(shutil.disk_usage(self.root).used))
                write_text(tag, _TAG)
        except OSError as error:
            raise MachineError(
                f"Cannot write the cache folder {self.root}: {error.strerror}.",
                hint="Set TFCI_CACHE_DIR to a folder that you can write.",
            ) from error

    @property
    def birth(self) -> Path:
        """Holds how full the disk was when the cache was empty, which bounds its size for a while."""
        return self.root / "locks" / "birth"

    @property
    def host(self) -> Path:
        """tfci's own Python packages, when it runs from a checkout."""
        return self.root / "host"

    @property
    def packages(self) -> Path:
        """Unpacked downloads, from which toolchains are hard-linked."""
        return self.root / "packages"

    @property
    def toolchains(self) -> Path:
        return self.root / "toolchains"

    @property
    def store(self) -> Path:
        """The results of steps, and their files."""
        return self.root / "store"

    @property
    def ccache(self) -> Path:
        """The objects that the pep517 backend has compiled."""
        return self.root / "ccache"

    @property
    def podman(self) -> Path:
        return self.root / "podman"

    @property
    def checkouts(self) -> Path:
        return self.root / "checkouts"

    def work(self, checkout: Path) -> Path:
        """Return the folder for one checkout's build state, venvs and scratch folders."""
        return self.checkouts / fingerprint(str(checkout))[:12]

    def lock_file(self, entry: Path, purpose: str) -> Path:
        return self.root / "locks" / f"{'-'.join(entry.relative_to(self.root).parts)}.{purpose}"

    def using(self, entry: Path) -> contextlib.AbstractContextManager[int]:
        """Keep `tfci clean` away from `entry`, which takes the same lock exclusively."""
        return locked(self.lock_file(entry, "use"), shared=True)

    @contextlib.contextmanager
    def making(
        self, entry: Path, *, on_wait: Callable[[], None] = lambda: None
    ) -> Iterator[int | None]:
        """Yield the lock's descriptor if the caller must fill `entry`, or None if it is complete.

        Installed programs embed their own path, so a folder cannot be made aside and renamed.
        It counts only while it is marked complete and has lost no file. Anything else is wiped
        and made again.
        """
        with locked(self.lock_file(entry, "make"), on_wait=on_wait) as descriptor:
            if is_complete(entry):
                yield None
                return
            remove_tree(entry)
            entry.mkdir(parents=True)
            yield descriptor
            if not is_marked(entry):
                mark_complete(entry)


def is_marked(entry: Path) -> bool:
    """Whether `entry` was once complete."""
    return (entry / contents.MARKER).exists()


def is_complete(entry: Path) -> bool:
    return not contents.lost(entry)


def mark_complete(entry: Path) -> None:
    contents.record(entry)
