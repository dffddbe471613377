"""What one worker does for one iteration."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
import time
from collections.abc import Callable
from typing import Any

from tensorflow.core.rpc import data_service_pb2 as wire
from tensorflow.python import _native, commands
from tensorflow.python.data.service import ledger, protocol
from tensorflow.python.data.service.protocol import require
from tensorflow.python.data.service.rounds import Rounds
from tensorflow.python.framework import errors, graph

_SPLIT_SECONDS = 0.05  # A worker takes about as many indices as it uses in this time.


class Task:
    """Builds and runs the dataset on a thread. Thread-safe."""

    def __init__(self, name: Any, dispatcher: protocol.DispatcherClient, patience: float) -> None:
        self._name, self._dispatcher, self._patience = name, dispatcher, patience
        self._feed = commands.feed_new()
        self._stopped, self._is_built = threading.Event(), threading.Event()
        self._failure: errors.OpError | None = None
        self._compression = 0
        self._rounds: Rounds | None = None
        self._readers: dict[str, _Reader] = {}
        protocol.start_thread(self._run)

    def stop(self) -> None:
        self._stopped.set()
        commands.feed_stop(self._feed)

    def serve(self, request: Any) -> Any:
        """Answers an ElementsRequest."""
        self._is_built.wait()
        if self._stopped.is_set():  # The reader hears why from the dispatcher.
            raise errors.UnavailableError(None, None, "the dispatcher has ended the worker's task")
        if self._failure is not None:
            raise errors.from_code(self._failure.error_code, self._failure.message)
        if self._rounds is not None:
            items = self._rounds.take(
                request.consumer_index, request.step, request.first_missing_step
            )
            return protocol.pack(items, self._compression)
        require(request.sequence > 0 and request.count > 0, "it asks for no element")
        reader = self._readers.setdefault(request.reader_id, _Reader())
        with reader.lock:
            if request.sequence != reader.sequence:  # Otherwise the reply was lost on its way.
                require(request.sequence == reader.sequence + 1, "it is out of order")
                taken = _take(self._feed, min(request.count, protocol.MOST_PER_REQUEST))
                reader.items, reader.sequence = taken, request.sequence
            taken = reader.items
        return (
            wire.ElementsReply(is_end=True)
            if taken is None
            else protocol.pack(taken, self._compression)
        )

    def _ask(self, method: str, request: Any) -> Any:
        try:
            return self._dispatcher.ask(method, request, self._patience, self._stopped)
        except errors.NotFoundError:  # The job is over, or this worker has been given up.
            self.stop()
            raise

    def _run(self) -> None:
        try:
            with graph.building(None):
                dataset = self._build()
            self._is_built.set()
            commands.feed_fill(self._feed, dataset)
        except Exception as error:
            self._failure = protocol.as_op_error(error)
            self._is_built.set()

    def _build(self) -> _native.Value:
        info = self._ask("StartTask", self._name)
        self._compression = info.dataset.compression
        if info.job.num_consumers:
            self._rounds = Rounds(info.job.num_consumers, functools.partial(_take, self._feed))
        splits = _Splits(self._name, self._ask) if info.job.is_split else None
        return commands.dataset_from_graph_def(self._graph_def(info), splits)

    def _graph_def(self, info: Any) -> bytes:
        if info.graph_path:
            with contextlib.suppress(errors.OpError):  # This machine may not have work_dir.
                return ledger.read_graph(info.graph_path, info.dataset.digest)
        return bytes(self._ask("GetGraph", info.dataset).graph_def)


def _take(feed: commands.Feed, count: int) -> list[Any] | None:
    return commands.feed_take(feed, count, protocol.HOLD_SECONDS)


@dataclasses.dataclass
class _Reader:
    """The last reply to a reader, which is kept until it asks for the next."""

    lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)
    sequence: int = 0
    items: list[Any] | None = None


@dataclasses.dataclass
class _Source:
    lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)
    sequence: int = 0
    repetition: int = 0  # The dispatcher's, when it last answered.
    count: int = 1
    granted_at: float = float("-inf")


class _Splits:
    """The SplitProvider of core/data/splits.h."""

    def __init__(self, name: Any, ask: Callable[[str, Any], Any]) -> None:
        self._name, self._ask = name, ask
        self._sources: dict[int, _Source] = {}

    def __call__(self, number: int, repetition: int, size: int) -> list[int]:
        source = self._sources.setdefault(number, _Source())
        with source.lock:
            if repetition < source.repetition:
                return [0, 0]
            is_quick = time.monotonic() - source.granted_at < _SPLIT_SECONDS
            count = 2 * source.count if is_quick else max(source.count // 2, 1)
            request = wire.SplitRequest(
                task=self._name,
                source=number,
                sequence=source.sequence + 1,
                repetition=repetition,
                size=size,
                count=min(count, protocol.MOST_PER_REQUEST),
            )
            grant = self._ask("GetSplit", request)
            source.sequence, source.count = request.sequence, request.count
            source.repetition, source.granted_at = grant.repetition, time.monotonic()
            return [grant.begin, grant.end]
