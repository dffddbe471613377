"""The build folder: a short path without blanks, which is the same from one build to the next.

Makefiles, libtool and pkg-config break on a blank in a path, and many builds write their paths
into what they make. So a build sees neither the checkout's path nor the cache's.
"""

from __future__ import annotations

import contextlib
import fcntl
import itertools
import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def tree(self) -> Path:
        return self.root / "project"

    @property
    def python(self) -> Path:
        return self.root / "python"

    @property
    def build_tools(self) -> Path:
        return self.root / "build-tools"

    @property
    def venv(self) -> Path:
        """Holds the build requirements, and nothing else."""
        return self.root / "venv"

    @property
    def hook_venv(self) -> Path:
        """Holds pip, and what hooks install with it. As under cibuildwheel, it is not the build's."""
        return self.root / "hook-venv"

    @property
    def stand_ins(self) -> Path:
        """Holds a `python` and a `pip` that make `hook_venv` when they are first called."""
        return self.root / "stand-ins"

    @property
    def before_all_venv(self) -> Path:
        """The same for before-all, which serves every Python and so has one of its own."""
        return self.root / "before-all-venv"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def compilers(self) -> Path:
        return self.root / "compilers"

    @property
    def programs(self) -> Path:
        return self.root / "bin"

    @property
    def local(self) -> Path:
        """Takes the place of /usr/local, which a build may not write."""
        return self.root / "local"

    @property
    def temporary(self) -> Path:
        return self.root / "tmp"


@contextlib.contextmanager
def claim(name: str, *, tools: Path, wait_for_removal: bool) -> Iterator[Folder]:
    """Yield the first free folder of that name, empty. In a container, that is always number 0."""
    paths = (Path(f"/tmp/tfci-{name}-{number}") for number in itertools.count())
    descriptor = None
    while descriptor is None:
        path = next(paths)
        descriptor = _lock(path)
    try:
        if os.listdir(path):  # A build that was killed has left its files.
            _delete([str(path), "-mindepth", "1"], tools, descriptor)
        yield Folder(path)
    finally:
        if wait_for_removal:
            _delete([str(path)], tools, descriptor)
        else:
            _delete_meanwhile(path, tools, descriptor)
        os.close(descriptor)


def _lock(path: Path) -> int | None:
    """Return a descriptor that holds the folder, or None if another build or user has it."""
    with contextlib.suppress(FileExistsError):
        path.mkdir(mode=0o700)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError:
        return None
    with contextlib.suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        found = os.fstat(descriptor)
        is_private = found.st_uid == os.getuid() and not found.st_mode & 0o077
        # Its last holder may have removed it since it was opened here.
        if is_private and os.path.samestat(found, path.lstat()):
            return descriptor
    os.close(descriptor)
    return None


def _delete_meanwhile(path: Path, tools: Path, lock: int) -> None:
    """Free the name at once, and leave the files to a child, while the next step runs."""
    try:
        aside = path.rename(f"{path}-removed-{os.urandom(4).hex()}")
    except FileNotFoundError:  # A hook has emptied /tmp.
        return
    if os.fork() == 0:
        try:
            os.setsid()
            os.closerange(0, 3)  # Or else the caller would wait for more output.
            _delete([str(aside)], tools, lock)
        finally:
            os._exit(0)


def _delete(what: list[str], tools: Path, lock: int) -> None:
    """`what` are arguments for `find`, which follows no link."""

    def find(*action: str) -> int:
        # In a session of its own, and with the lock, it finishes even if this process is killed.
        return subprocess.call(
            [tools / "bin" / "find", *what, *action],
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            pass_fds=[lock],
        )

    if find("-delete") != 0:  # Some tools leave read-only folders.
        chmod = str(tools / "bin" / "chmod")
        find("-type", "d", "!", "-perm", "-700", "-exec", chmod, "700", "{}", ";")
        find("-delete")
