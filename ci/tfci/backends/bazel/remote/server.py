"""Runs BuildBox, an existing cache server and worker, on loopback."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from tfci.base.errors import MachineError
from tfci.base.process import capture, last_lines

GROUP = "buildbox"
HOST = "127.0.0.1"
_START_SECONDS, _STOP_SECONDS = 60, 10
_PR_SET_PDEATHSIG = 1
# All that an action sees besides its inputs: a shell, the base tools and the C library.
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64")


def free_port(wanted: int) -> int:
    """Return `wanted`, or any port for 0. gRPC would share a port with another server of its kind."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, wanted))
        except OSError as error:
            raise MachineError(
                f"Cannot listen on {HOST}:{wanted}: {error.strerror}.",
                hint="Choose another --port, or leave it out to get a free one.",
            ) from error
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(
    prefix: Path, folder: Path, port: int, *, jobs: int
) -> Iterator[subprocess.Popen[bytes]]:
    """Yield the server once it listens, and end it afterwards. With no `jobs` it has no worker."""
    (programs,) = {p.resolve() for p in prefix.glob("lib/python3*/site-packages/*/*/buildbox")}
    argv = [str(programs / "buildbox-casd"), f"--bind={HOST}:{port}", "--quota-high=20G"]
    argv.append("--shutdown-deadline=2")
    if jobs:
        _check_sandbox(prefix)
        mounts = [f"--ro-bind-mount={os.path.realpath(p)}:{p}" for p in _SYSTEM if os.path.isdir(p)]
        argv += [f"--buildbox-run={programs / 'buildbox-run'}", f"--jobs={jobs}"]
        argv += [f"--runner-arg={word}" for word in ("--staging-mode=copy-or-link", *mounts)]
    log = folder / "server.log"
    with log.open("wb") as stream:
        server = subprocess.Popen(
            [*argv, str(folder / "store")],
            env={"PATH": str(prefix / "bin")},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
            preexec_fn=_end_with_parent,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise failure("did not start", folder)
            time.sleep(0.05)
        yield server
    finally:
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(_STOP_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # Its group holds the actions that still run.
        server.wait()


def failure(what: str, folder: Path) -> MachineError:
    said = last_lines((folder / "server.log").read_text(errors="replace"))
    return MachineError(f"The server {what}. {said}".strip())


def _check_sandbox(prefix: Path) -> None:
    capture(
        [str(prefix / "bin" / "bwrap"), "--unshare-pid", "--ro-bind", "/", "/", "/bin/true"],
        what="Trying the worker's sandbox",
        env={},
        timeout=30,
        hint="The worker needs user namespaces. `--jobs 0` starts the cache alone.",
    )


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0
