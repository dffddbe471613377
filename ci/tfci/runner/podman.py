"""The lock's Podman: its folders and settings, and the ending of all that it leaves running."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import signal
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, remove_tree, write_text
from tfci.base.process import capture
from tfci.toolchain import Toolchain

GROUP = "podman"
_PATIENCE_SECONDS = 15


def runtime_dir(home: Path) -> Path:
    """Its sockets need a short path, so this cannot lie in the cache."""
    return Path(f"/tmp/tfci-{os.getuid()}-{fingerprint(str(home))[:10]}")


def _is_our_folder(path: Path) -> bool:
    found = path.lstat()
    return found.st_uid == os.getuid() and stat.S_ISDIR(found.st_mode)


def prepare(toolchain: Toolchain) -> tuple[list[str], dict[str, str]]:
    """Return a command and variables that keep it apart from the machine's settings and storage."""
    prefix, home = toolchain.prefix(GROUP), toolchain.cache.podman
    runtime = runtime_dir(home)
    with contextlib.suppress(FileExistsError):
        runtime.mkdir(mode=0o700)
    if not _is_our_folder(runtime):
        raise MachineError(f"{runtime} belongs to another user.")
    helpers = [str(prefix / folder) for folder in ("bin", "libexec/podman", "lib/podman")]
    files = {
        "containers.conf": (
            f"[engine]\nhelper_binaries_dir = {json.dumps(helpers, ensure_ascii=False)}\n"
            'events_logger = "none"\nlock_type = "file"\n[containers]\nlog_driver = "none"\n'
        ),
        # The image is tiny, so the one driver that works on every file system costs nothing.
        # Without a range of user ids, an image's files can only belong to the container's root.
        "storage.conf": (
            '[storage]\ndriver = "vfs"\n[storage.options.vfs]\nignore_chown_errors = "true"\n'
        ),
    }
    for name, text in files.items():
        write_text(home / name, text)
    argv = [
        str(prefix / "bin" / "podman"),
        f"--root={home / 'root'}",
        f"--runroot={runtime / 'run'}",
        f"--tmpdir={runtime / 'tmp'}",
        f"--runtime={prefix / 'bin' / 'runc'}",
        f"--conmon={prefix / 'bin' / 'conmon'}",
        f"--network-config-dir={home / 'networks'}",
        "--cgroup-manager=cgroupfs",
    ]
    env = {
        **{k: v for k, v in toolchain.environ.items() if not k.startswith("CONTAINER")},
        "CONTAINERS_CONF": str(home / "containers.conf"),
        "CONTAINERS_STORAGE_CONF": str(home / "storage.conf"),
        "XDG_RUNTIME_DIR": str(runtime),
        "HOME": str(home),
        "PODMAN_IGNORE_CGROUPSV1_WARNING": "1",
    }
    if not all(shutil.which(tool, path=env.get("PATH")) for tool in ("newuidmap", "newgidmap")):
        # Podman looks $USER up in /etc/subuid, and gives up if it finds a range that it cannot
        # map (pkg/rootless/rootless_linux.go). With no range it maps the caller alone, which
        # is all that a build needs.
        env["USER"] = "tfci-without-subuids"
    return argv, env


@dataclass(frozen=True)
class _Process:
    pid: int
    arguments: list[bytes]
    is_pause: bool
    """A rootless Podman leaves this one behind, to keep its user namespace."""

    def send(self, number: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, number)


def _processes(home: Path) -> Iterator[_Process]:
    """Yield the live processes of this cache's Podman, which alone have its settings file."""
    # Not the runtime folder: root's Podman empties XDG_RUNTIME_DIR for a container's monitor.
    mark = os.fsencode(f"CONTAINERS_CONF={home / 'containers.conf'}")
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            variables = (folder / "environ").read_bytes().split(b"\0")
            if mark in variables:
                arguments = (folder / "cmdline").read_bytes().split(b"\0")
                yield _Process(int(folder.name), arguments, b"_PODMAN_PAUSE=1" in variables)


def is_running(home: Path, container: str) -> bool:
    """Asking Podman would start a pause process, so this looks for the container's monitor."""
    return any(container.encode() in process.arguments for process in _processes(home))


def shut_down(home: Path) -> None:
    """End its containers, its pause process and its mounts. No run may be using it.

    This needs no Podman, as a cache may have lost the program that made them.
    """
    for process in _processes(home):
        if process.arguments[0].endswith(b"/conmon"):
            process.send(signal.SIGTERM)  # The monitor passes it on, and then tidies up.
    _wait(home, for_pause=False)
    for process in _processes(home):
        process.send(signal.SIGKILL)
    _wait(home, for_pause=True)
    runtime = runtime_dir(home)
    for mount in _mounts_in(home, runtime):
        capture(["umount", "--lazy", mount], what=f"Unmounting {mount}")
    with contextlib.suppress(FileNotFoundError):
        if _is_our_folder(runtime):
            remove_tree(runtime)


def _wait(home: Path, *, for_pause: bool) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if not any(for_pause or not process.is_pause for process in _processes(home)):
            return
        time.sleep(0.05)


def _mounts_in(home: Path, runtime: Path) -> list[Path]:
    """Return what a killed container of root's left mounted, the innermost first."""
    mounts = []
    for line in Path("/proc/self/mounts").read_bytes().splitlines():
        # The kernel writes a blank in a path as \040.
        path = re.sub(
            rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), line.split(b" ")[1]
        )
        mounts.append(Path(os.fsdecode(path)))
    ours = {(home / "root").resolve(), runtime.resolve()}
    return sorted((mount for mount in mounts if ours.intersection(mount.parents)), reverse=True)
