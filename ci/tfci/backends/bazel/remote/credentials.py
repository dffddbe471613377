"""Hands the token to Bazel's credential helper, over a socket that only this user can open.

Bazel records its options and its environment, and a CI system may save the cache folder. So the
token is in none of them: it stays in this process.
"""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import socket
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfci.base.files import write_text

SOCKET_VARIABLE = "HERMETIC_CREDENTIAL_SOCKET"
# A socket's address holds about 100 bytes, so both ends give only its name within the folder.
_CLIENT = f"""
import os, socket, sys
sys.stdin.read()
folder, name = os.path.split(os.environ["{SOCKET_VARIABLE}"])
os.chdir(folder)
with socket.socket(socket.AF_UNIX) as server:
    server.connect(name)
    sys.stdout.write(server.makefile().read())
"""


def write_helper(path: Path, python: Path) -> None:
    command = shlex.join([str(python), "-I", "-S", "-B", "-c", _CLIENT])
    write_text(path, f"#!/bin/bash\nexec {command}\n", executable=True)


@contextlib.contextmanager
def serving(headers: Mapping[str, str], folder: Path) -> Iterator[dict[str, str]]:
    """Answer the helper while the block lasts. Yield the variables by which it finds us."""
    answer = json.dumps({"headers": {name: [value] for name, value in headers.items()}}).encode()
    path = folder / f"credentials-{os.urandom(6).hex()}"
    with contextlib.ExitStack() as stack:
        descriptor = os.open(folder, os.O_PATH)
        stack.callback(os.close, descriptor)
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(f"/proc/self/fd/{descriptor}/{path.name}")
        stack.callback(path.unlink, missing_ok=True)
        path.chmod(0o600)
        listener.listen()
        thread = threading.Thread(target=_answer, args=(listener, answer), daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(listener.shutdown, socket.SHUT_RDWR)
        yield {SOCKET_VARIABLE: str(path)}


def _answer(listener: socket.socket, answer: bytes) -> None:
    with contextlib.suppress(OSError):  # The listener was shut down.
        while True:
            connection, _ = listener.accept()
            with connection, contextlib.suppress(OSError):
                connection.sendall(answer)
