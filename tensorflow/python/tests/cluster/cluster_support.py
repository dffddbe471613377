"""Real processes, ports and certificates for tests. Everything stays on the loopback interface."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import tensorflow as tf
from tensorflow.python.rpc.tls import TLS

# A child ends with its parent, however that ends.
_PRELUDE = """
import os, sys, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
import tensorflow as tf
"""


def free_addresses(count: int) -> list[str]:
    """Addresses on which nothing listens.

    Each is left in TIME_WAIT, so that for a minute the system hands its port to nobody who asks for
    any port, while a server may still take it by number.
    """
    addresses = []
    for _ in range(count):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            with socket.create_connection(listener.getsockname()):
                listener.accept()[0].close()
            addresses.append(f"127.0.0.1:{listener.getsockname()[1]}")
    return addresses


class Process(contextlib.AbstractContextManager["Process"]):
    """Runs Python code that finds `os`, `sys` and `tf` imported, and `arguments` in sys.argv."""

    def __init__(self, code: str, *arguments: object, env: Mapping[str, str] | None = None) -> None:
        paths = [str(Path(tf.__file__).parents[1]), *sys.path]
        self._child = subprocess.Popen(
            [sys.executable, "-u", "-c", _PRELUDE + code, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=os.sep,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **(env or {})},
        )
        self.pid = self._child.pid
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        for line in self._child.stdout or ():
            self._lines.put(line.rstrip("\n"))
        self._lines.put(None)

    def line(self, timeout: float = 60) -> str:
        """The next line that it prints."""
        line = self._lines.get(timeout=timeout)
        if line is None:
            raise EOFError(f"the process ended with status {self.wait()}")
        return line

    def wait(self, timeout: float = 60) -> int:
        return self._child.wait(timeout)

    def send_signal(self, number: int) -> None:
        self._child.send_signal(number)

    def freeze(self) -> None:
        """Silences it with its connections open, as when a machine loses power."""
        self.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def thaw(self) -> None:
        self.send_signal(signal.SIGCONT)

    def kill(self) -> None:
        self._child.kill()
        self.wait()

    def __exit__(self, *exception: object) -> None:
        self.kill()
        self._reader.join()
        self._child.__exit__(None, None, None)


class Authority:
    """A certificate authority in `folder`, made with the `openssl` that comes with Python."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "config").write_text("[req]\ndistinguished_name = name\n[name]\n")
        self._make("authority", "-addext", "basicConstraints=critical,CA:TRUE")

    def issue(self, name: str, host: str = "IP:127.0.0.1,DNS:localhost") -> TLS:
        signer = ["-CA", "authority.pem", "-CAkey", "authority.key"]
        self._make(name, *signer, "-addext", f"subjectAltName={host}")
        return TLS(*(self._folder / x for x in (f"{name}.pem", f"{name}.key", "authority.pem")))

    def _make(self, name: str, *options: str) -> None:
        openssl = shutil.which("openssl", path=Path(sys.base_prefix, "bin")) or "openssl"
        request = ["req", "-config", "config", "-x509", "-days", "2", "-subj", f"/CN={name}"]
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command = [openssl, *request, *key, *files, *options]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True)


def environment(tls: TLS) -> dict[str, str]:
    """The variables with which a process uses these files."""
    return {f"TF_TLS_{name.upper()}": str(path) for name, path in vars(tls).items()}


class Cluster:
    """A process for each task, with `jobs` giving the number of tasks of each job."""

    _SERVE = (
        "import json\n"
        "server = tf.distribute.Server(json.loads(sys.argv[1]), sys.argv[2], int(sys.argv[3]))\n"
        "print(server.target)\n"
        "server.join()"
    )

    def __init__(self, spawn: Callable[..., Process], **jobs: int) -> None:
        self.spec = {job: free_addresses(count) for job, count in jobs.items()}
        self.tasks: dict[tuple[str, int], Process] = {}
        self._spawn = spawn
        for job, count in jobs.items():
            for index in range(count):
                self.start(job, index)

    def start(self, job: str, index: int) -> Process:
        self.tasks[job, index] = self._spawn(self._SERVE, json.dumps(self.spec), job, index)
        return self.tasks[job, index]

    def target(self, job: str, index: int) -> str:
        return f"grpc://{self.spec[job][index]}"


def wait_until(holds: Callable[[], object]) -> None:
    end = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < end, "it did not happen within a minute"
        gc.collect()  # What it waits for may be the end of an object in a cycle.
        time.sleep(0.02)
