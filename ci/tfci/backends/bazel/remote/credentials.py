"""Hands the token to Bazel's credential helper, over a socket that only this user can open.

Bazel records its options and its environment, and a CI system may save the cache folder. So the
token is in none of them: it stays in this process.
"""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import socketserver
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tfci.base.files import write_text

SOCKET_VARIABLE = "HERMETIC_CREDENTIAL_SOCKET"
_POLL_SECONDS = 0.02
# A socket's address holds about 100 bytes. So the helper gives only its name within the folder, and
# tfci reaches the folder through a link with a short path.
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
        server = stack.enter_context(_Server(answer))
        with tempfile.TemporaryDirectory(dir="/tmp") as short:
            Path(short, "link").symlink_to(folder.absolute())
            server.socket.bind(f"{short}/link/{path.name}")
        stack.callback(path.unlink, missing_ok=True)
        path.chmod(0o600)
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
        stack.callback(server.shutdown)
        yield {SOCKET_VARIABLE: str(path)}


class _Server(socketserver.UnixStreamServer):
    def __init__(self, answer: bytes) -> None:
        super().__init__("", socketserver.BaseRequestHandler, bind_and_activate=False)
        self._answer = answer

    def finish_request(self, request: Any, client_address: Any) -> None:
        with contextlib.suppress(OSError):  # The helper was ended.
            request.sendall(self._answer)
