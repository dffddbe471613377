"""Reading one pass of a job, with a thread for the dispatcher and one for each worker."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
import time
import uuid
import weakref
from collections.abc import Callable
from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.core.rpc import data_service_pb2 as wire
from tensorflow.python import _native, commands
from tensorflow.python.data.dataset import INFINITE_CARDINALITY
from tensorflow.python.data.service import orders, protocol, specs
from tensorflow.python.data.service.reading import Reading
from tensorflow.python.framework import errors, logger
from tensorflow.python.rpc.client import Client

_REPORT_SECONDS = 0.5
_WAIT_SECONDS = 0.05  # Then the runtime looks whether the run should end.
_TIMEOUTS = 3  # For how many of the dispatcher's worker timeouts it waits for a worker.


class Pass:
    """What `_HostDataset` calls for each element. The threads, which do not hold it, end with it."""

    def __init__(self, reading: Reading, dataset_id: str, number: int, spec: Any) -> None:
        job = stored.Job(
            dataset_id=dataset_id,
            is_split=reading.is_split,
            name=reading.job_name,
            pass_number=number,
            num_consumers=reading.num_consumers,
        )
        self._reader = _Reader(reading, job, spec)
        weakref.finalize(self, self._reader.close).atexit = False

    def __call__(self) -> list[_native.Value] | bool | None:
        item = self._reader.next_item()
        if item is None or isinstance(item, bool):
            return item
        if item.error_code:
            raise errors.from_code(item.error_code, item.error_message)
        return [commands.tensor_from_proto(data) for data in item.components]


class _Reader:
    def __init__(self, reading: Reading, job: Any, spec: Any) -> None:
        self._reading, self._id, self._process = reading, uuid.uuid4().hex, os.getpid()
        self._dispatcher = protocol.DispatcherClient(reading.address, reading.tls)
        self._closed = threading.Event()
        self._changed = threading.Condition()  # For all that follows.
        self._order: orders.Order = (
            orders.RoundRobin(reading.consumer_index, reading.most_outstanding)
            if reading.num_consumers
            else orders.FirstCome(reading.most_outstanding)
        )
        self._workers: dict[str, Client] = {}  # Those that it reads now.
        self._ended: set[str] = set()
        self._lost: set[str] = set()  # Those whose loss it has reported.
        self._losses: list[str] = []  # Messages for errors that it has yet to raise.
        self._has_epochs = True  # Unless each worker makes an endless stream of its own.
        self._has_finished = False
        self._failure: errors.OpError | None = None
        self._patience = 0.0  # With workers.
        self._alone_since: float | None = None
        atexit.register(self._close_at_exit)
        self._thread = protocol.start_thread(self._guard, self._attend, job, spec)

    def next_item(self) -> Any:
        """Returns None at the end, and True after a while in vain. A failure ends the pass."""
        if os.getpid() != self._process:
            message = "this iterator's threads stayed behind in fork(); make a new iterator"
            raise errors.FailedPreconditionError(None, None, message)
        with self._changed:
            if self._losses:
                raise errors.DataLossError(None, None, self._losses.pop(0))
            item, has_made_room = self._order.pop()
            if has_made_room:
                self._changed.notify_all()
            if item is not None:
                return item
            if not self._closed.is_set():
                self._changed.wait(_WAIT_SECONDS)
                return True
            failure, self._failure = self._failure, None
        if failure is not None:
            raise errors.from_code(failure.error_code, failure.message)
        return None

    def close(self, failure: errors.OpError | None = None) -> None:
        if os.getpid() != self._process:
            return
        with self._changed:
            if not self._closed.is_set():
                self._failure = failure
                self._closed.set()
                self._changed.notify_all()

    def _close_at_exit(self) -> None:
        self.close(errors.CancelledError(None, None, "the process is ending"))
        self._thread.join(1)

    def _guard(self, work: Callable[..., None], *arguments: Any) -> None:
        try:
            work(*arguments)
        except Exception as error:
            self.close(protocol.as_op_error(error))

    def _attend(self, job: Any, spec: Any) -> None:
        index = self._reading.consumer_index
        request = wire.JoinRequest(reader_id=self._id, job=job, consumer_index=index)
        with contextlib.ExitStack() as stack:
            stack.callback(atexit.unregister, self._close_at_exit)
            stack.callback(self._dispatcher.close)
            joined = self._dispatcher.ask("JoinJob", request, stop=self._closed)
            stack.callback(self._leave, joined.iteration_id)
            self._guard(self._follow, joined, spec)

    def _follow(self, joined: Any, spec: Any) -> None:
        specs.check_fit(joined.dataset.structure, spec)
        is_endless = joined.dataset.cardinality == INFINITE_CARDINALITY
        self._has_epochs = self._reading.is_split or not (is_endless or self._reading.num_consumers)
        if joined.is_finished:
            self.close()
        while not self._closed.is_set():
            patience = max(protocol.PATIENCE_SECONDS, self._patience)
            report = self._report(joined.iteration_id)
            roster = self._dispatcher.ask("ReaderHeartbeat", report, patience, self._closed)
            with self._changed:
                self._update(joined.iteration_id, roster)
                self._changed.wait_for(
                    lambda: self._closed.is_set() or self._order.needs_roster(),
                    _REPORT_SECONDS if self._workers else _REPORT_SECONDS / 5,
                )

    def _report(self, iteration_id: str) -> Any:
        return wire.ReaderReport(
            iteration_id=iteration_id,
            reader_id=self._id,
            step=self._order.step,
            has_finished=self._has_finished,
        )

    def _leave(self, iteration_id: str) -> None:
        with self._changed:
            while self._workers:
                self._workers.popitem()[1].close()
        with contextlib.suppress(errors.OpError):  # Then the dispatcher collects the job later.
            self._dispatcher.ask("LeaveJob", self._report(iteration_id), 0)

    def _update(self, iteration_id: str, roster: Any) -> None:
        self._order.update(roster)
        self._patience = _TIMEOUTS * roster.timeout_seconds
        lost = set(roster.lost_worker_ids)
        self._note_losses(roster)
        for worker in (member.worker for member in roster.members):
            if worker.id in lost and worker.id in self._workers:
                self._workers.pop(worker.id).close()
                logger.get_logger().warning(
                    "The tf.data service has lost its worker at %s, with the elements that it held.",
                    worker.address,
                )
            elif not (worker.id in lost or worker.id in self._workers or worker.id in self._ended):
                client = Client(worker.address, protocol.WORKER, self._reading.tls, "the worker")
                self._workers[worker.id] = client
                task = wire.TaskName(iteration_id=iteration_id, worker_id=worker.id)
                protocol.start_thread(self._guard, self._fetch, task, client)
        self._changed.notify_all()
        self._end_if_all_have()
        if self._workers or not roster.members:
            self._alone_since = None
            return
        self._alone_since = self._alone_since or time.monotonic()
        if roster.is_cut_short:
            problem = "and under parallel_epochs a new one would repeat elements. Start a new pass"
        elif time.monotonic() - self._alone_since > self._patience:
            problem = f"and no other came in {self._patience:g} s. Start one, and then a new pass"
        else:
            return
        raise errors.UnavailableError(None, None, f"All workers of the job are lost, {problem}.")

    def _note_losses(self, roster: Any) -> None:
        """Nobody knows which of its elements a lost worker had made, so no other can go on."""
        if not self._has_epochs:
            return
        for member in roster.members:
            worker = member.worker
            is_unfinished = member.has_started and worker.id not in self._ended
            if (
                is_unfinished
                and worker.id in roster.lost_worker_ids
                and worker.id not in self._lost
            ):
                self._lost.add(worker.id)
                self._losses.append(
                    f"The tf.data service has lost its worker at {worker.address}, so this epoch "
                    "lacks the elements that it held. Start a new pass, or add `ignore_errors()` "
                    "after `distribute` to go on without them."
                )

    def _end_if_all_have(self) -> None:
        if self._ended and not self._workers and not self._closed.is_set():
            self._has_finished = True
            self.close()

    def _claim(self, worker_id: str) -> dict[str, int] | None:
        """Waits for the worker's next request. None if there is to be none."""
        with self._changed:
            while worker_id in self._workers and not self._closed.is_set():
                fields = self._order.claim(worker_id)
                if fields is not None:
                    self._changed.notify_all()
                    return fields
                self._changed.wait()
            self._order.settle(worker_id, None)
            self._changed.notify_all()
            return None

    def _fetch(self, task: Any, client: Client) -> None:
        failing_since = None
        while (fields := self._claim(task.worker_id)) is not None:
            request = wire.ElementsRequest(task=task, reader_id=self._id, **fields)
            try:
                reply = client.call("GetElements", request)
            except (errors.UnavailableError, errors.CancelledError) as error:
                self._settle(task.worker_id, None)
                failing_since = failing_since or time.monotonic()
                if (
                    time.monotonic() - failing_since > self._patience
                    and task.worker_id in self._workers
                ):
                    message = (
                        f"A worker cannot be read. Check its `worker_address`: {error.message}"
                    )
                    raise errors.UnavailableError(None, None, message) from None
                self._closed.wait(protocol.RETRY_SECONDS)
            else:
                failing_since = None
                self._settle(task.worker_id, protocol.unpack(reply), reply.is_end)

    def _settle(self, worker_id: str, items: list[Any] | None, is_end: bool = False) -> None:
        with self._changed:
            self._order.settle(worker_id, items)
            if is_end and worker_id in self._workers:
                self._workers.pop(worker_id).close()
                self._ended.add(worker_id)
                self._end_if_all_have()
            self._changed.notify_all()
