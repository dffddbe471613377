"""Carries the bytes of the runtime's calls between tasks, with grpcio."""

from __future__ import annotations

import atexit
import functools
import os
from collections.abc import Callable
from typing import Any

from tensorflow.core.rpc import worker_pb2
from tensorflow.python import commands
from tensorflow.python.framework import errors
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.client import Client, UnreachableError
from tensorflow.python.rpc.tls import TLS, resolve

SERVICE = worker_pb2.DESCRIPTOR.services_by_name["Worker"]

atexit.register(commands.leave_clusters)


def dialer(tls: TLS | None) -> Callable[[str, str], _Channel]:
    """Returns what the runtime calls for each task that it wants to reach."""
    transport.library()
    return functools.partial(_Channel, resolve(tls), os.getpid())


class _Channel:
    """The runtime calls it to start a call, and gets a function that cancels that."""

    def __init__(self, tls: TLS | None, process: int, address: str, peer: str) -> None:
        self._client = Client(address, SERVICE, tls, peer, as_bytes=True)
        self._process = process

    def __call__(
        self, method: str, request: bytes, timeout: float, call: commands.OpenCall
    ) -> Callable[[], None]:
        if os.getpid() != self._process:
            raise errors.FailedPreconditionError(
                None, None, "A connection to a cluster does not survive fork(). Use `spawn`."
            )
        if timeout:
            # Such a call may come as Python ends, when gRPC could start no thread for it.
            _end(call, functools.partial(self._client.call, method, request, timeout))
            return lambda: None
        started = self._client.start(method, request)
        started.when_done(functools.partial(_end, call, started.result))
        return started.cancel


def _end(call: commands.OpenCall, result: Callable[[], bytes]) -> None:
    try:
        reply = result()
    except errors.OpError as error:
        is_unreachable = isinstance(error, UnreachableError)
        commands.fail_call(call, error.error_code, error.message, is_unreachable)
    else:
        commands.answer_call(call, reply)


def serve(worker: commands.Worker, method: str, request: bytes, context: Any) -> bytes:
    """Answers one call to a server."""
    caller = commands.caller()
    hang_up = functools.partial(commands.hang_up, caller)
    if not context.add_callback(hang_up):
        hang_up()
    return commands.serve(worker, method, request, caller)
