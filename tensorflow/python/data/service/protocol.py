"""What the dispatcher, workers and readers agree on, beyond core/protos/rpc/data_service.proto."""

from __future__ import annotations

import threading
import time
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.core.rpc import data_service_pb2 as wire
from tensorflow.python.framework import errors
from tensorflow.python.rpc.client import Client, UnreachableError
from tensorflow.python.rpc.tls import TLS

DISPATCHER = wire.DESCRIPTOR.services_by_name["DataDispatcher"]
WORKER = wire.DESCRIPTOR.services_by_name["DataWorker"]

PATIENCE_SECONDS = 60.0  # With a dispatcher that does not answer.
RETRY_SECONDS = 0.05
HOLD_SECONDS = 0.5  # How long a worker holds a request for which it has nothing yet.
MOST_PER_REQUEST = 256  # Elements, or indices of a source.
# Round-robin steps are promised this far ahead, and again when half of them are left.
LEASE_STEPS = 64

NEEDS_ENDLESS = "Round-robin reads need a dataset that never ends. Add `repeat()` to it."

_CALL_SECONDS = 10
_SAMPLE_BYTES = 4096


class DispatcherClient(Client):
    def __init__(self, address: str, tls: TLS | None) -> None:
        super().__init__(address, DISPATCHER, tls, "the tf.data service's dispatcher")

    def ask(
        self,
        method: str,
        request: Any,
        patience: float | None = None,
        stop: threading.Event | None = None,
    ) -> Any:
        """Repeats a call until it is answered, for `patience` seconds or until `stop` is set."""
        end = time.monotonic() + (PATIENCE_SECONDS if patience is None else patience)
        timeout = None if method in ("RegisterDataset", "GetGraph") else _CALL_SECONDS
        while True:
            try:
                return self.call(method, request, timeout)
            except (UnreachableError, errors.DeadlineExceededError) as error:
                if time.monotonic() >= end or (stop or threading.Event()).wait(RETRY_SECONDS):
                    raise errors.UnavailableError(None, None, error.message) from None


def start_thread(work: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="tf-data-service", daemon=True)
    thread.start()
    return thread


def require(condition: object, problem: str) -> None:
    if not condition:
        raise errors.InvalidArgumentError(None, None, f"The request is malformed: {problem}.")


def needs_lease(step: int, horizon: int) -> bool:
    return horizon - step < LEASE_STEPS // 2


def pack(items: Sequence[list[Any]], compression: int) -> Any:
    """Returns the ElementsReply for what the command `feed_take` gave."""
    elements = wire.Elements()
    add = elements.items.add
    for item in items:
        if item and isinstance(item[0], int):
            add(error_code=item[0], error_message=item[1].decode(errors="replace"))
        else:
            add(components=item)
    data = elements.SerializeToString()
    deflates = compression == stored.DatasetInfo.ALWAYS
    if compression == stored.DatasetInfo.IF_IT_PAYS and len(data) >= 2 * _SAMPLE_BYTES:
        sample = data[len(data) // 2 : len(data) // 2 + _SAMPLE_BYTES]
        deflates = len(zlib.compress(sample, 1)) < _SAMPLE_BYTES // 4
    return wire.ElementsReply(
        elements=zlib.compress(data, 1) if deflates else data, is_deflated=deflates
    )


def unpack(reply: Any) -> list[Any]:
    """Returns the items of an ElementsReply."""
    data = zlib.decompress(reply.elements) if reply.is_deflated else reply.elements
    return list(wire.Elements.FromString(data).items)


def as_op_error(error: Exception) -> errors.OpError:
    return error if isinstance(error, errors.OpError) else errors.from_python(error)
