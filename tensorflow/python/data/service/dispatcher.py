"""The handlers of the service DataDispatcher."""

from __future__ import annotations

import contextlib
import copy
import hashlib
import os
import threading
import time
import uuid
from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.core.rpc import data_service_pb2 as wire
from tensorflow.python.data.service import iterations, protocol
from tensorflow.python.data.service.ledger import Graphs, Ledger
from tensorflow.python.data.service.presence import Presence
from tensorflow.python.data.service.protocol import require
from tensorflow.python.framework import errors
from tensorflow.python.io import paths
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.server import Server


class Dispatcher:
    """Times are in seconds. With a `gc_timeout` of None, unused jobs stay."""

    def __init__(
        self,
        work_dir: str,
        is_fault_tolerant: bool,
        worker_timeout: float,
        gc_interval: float,
        gc_timeout: float | None,
    ) -> None:
        if work_dir and "://" not in work_dir:
            work_dir = os.path.abspath(work_dir)
        self._journal_path = paths.join(work_dir, "dispatcher_journal") if is_fault_tolerant else ""
        self._graphs = Graphs(work_dir and paths.join(work_dir, "datasets"))
        self._timeout, self._gc_interval, self._gc_timeout = worker_timeout, gc_interval, gc_timeout
        self._stopped = threading.Event()
        self._lock = threading.Lock()  # For all that follows.
        self._ledger = Ledger("")
        self._presence = Presence(worker_timeout, ())
        self._readers: dict[tuple[str, str], float] = {}  # When each was heard, by iteration.
        self._used: dict[str, float] = {}  # When each iteration last had a reader.

    def start(self, server: Server) -> None:
        self._ledger = Ledger(self._journal_path)
        self._presence = Presence(self._timeout, self._state.workers)
        self._used = dict.fromkeys(self._state.iterations, time.monotonic() + self._timeout)
        server.start()
        protocol.start_thread(self._watch)

    def stop(self) -> None:
        self._stopped.set()
        with self._lock:
            self._ledger.close()

    @property
    def _state(self) -> Any:
        return self._ledger.state

    def register_dataset(self, request: Any, context: Any) -> Any:
        require(request.graph_def, "it has no graph")
        info = request.info
        info.digest = self._graphs.put(request.graph_def)
        info.id = info.id or hashlib.sha256(info.SerializeToString()).hexdigest()[:20]
        with self._lock:
            if info.id not in self._state.datasets:
                self._ledger.commit(dataset=info)
            known = self._dataset(info.id)
        for field in ("structure", "cardinality", "compression"):
            if getattr(known, field) != getattr(info, field):
                message = f"A dataset with another {field} has the id {info.id!r}. Choose a new id."
                raise errors.InvalidArgumentError(None, None, message)
        return known

    def get_dataset(self, request: Any, context: Any) -> Any:
        with self._lock:
            return self._dataset(request.id)

    def get_graph(self, request: Any, context: Any) -> Any:
        digest = self.get_dataset(request, context).digest
        return wire.DatasetGraph(graph_def=self._graphs.get(digest))

    def register_worker(self, request: Any, context: Any) -> Any:
        require(request.id, "the worker has no id")
        transport.split_address(request.address)
        with self._lock:
            for other in list(self._state.workers.values()):
                if other.address == request.address and other.id != request.id:
                    self._lose(other.id)
            self._ledger.commit(worker=request)
            self._presence.hear(request.id)
        return wire.WorkerOrders(timeout_seconds=self._timeout)

    def worker_heartbeat(self, request: Any, context: Any) -> Any:
        with self._lock:
            self._hear(request.worker_id)
            dropped = [x for x in request.iteration_ids if x not in self._state.iterations]
        return wire.WorkerOrders(dropped_iteration_ids=dropped, timeout_seconds=self._timeout)

    def remove_worker(self, request: Any, context: Any) -> Any:
        with self._lock:
            if request.id in self._state.workers:
                self._lose(request.id)
        return wire.WorkerOrders()

    def start_task(self, request: Any, context: Any) -> Any:
        with self._lock:
            self._hear(request.worker_id)
            iteration = self._iteration(request.iteration_id)
            own = [member for member in iteration.members if member.worker.id == request.worker_id]
            require(own, "the worker has no part in this job")
            own[0].has_started = True
            self._store(iteration)
            dataset = self._dataset(iteration.job.dataset_id)
        path = self._graphs.path(dataset.digest)
        return wire.TaskInfo(job=iteration.job, dataset=dataset, graph_path=path)

    def get_split(self, request: Any, context: Any) -> Any:
        require(request.sequence > 0 and request.count > 0, "it asks for no split")
        with self._lock:
            self._hear(request.task.worker_id)
            require(self._iteration(request.task.iteration_id).job.is_split, "the job is not split")
            grants = self._state.grants.get(request.task.iteration_id) or stored.Grants()
            grant, is_new = iterations.next_grant(grants, request, len(self._state.workers))
            if is_new:
                self._ledger.commit(grant=grant)
            return copy.copy(grant)

    def join_job(self, request: Any, context: Any) -> Any:
        job, index = request.job, request.consumer_index
        require(request.reader_id, "the reader has no id")
        require(0 <= index < (job.num_consumers or 1), "the consumer's index is out of range")
        with self._lock:
            cardinality = self._dataset(job.dataset_id).cardinality
            if job.num_consumers and cardinality >= 0:
                raise errors.FailedPreconditionError(None, None, protocol.NEEDS_ENDLESS)
            found = (
                iterations.find_shared(self._state, job)
                if job.name
                else self._state.iterations.get(request.reader_id)
            )
            iteration = copy.copy(found) or stored.Iteration(
                id=uuid.uuid4().hex if job.name else request.reader_id, job=job
            )
            reader = request.reader_id
            if job.num_consumers and iteration.consumers.setdefault(index, reader) != reader:
                raise errors.FailedPreconditionError(
                    None,
                    None,
                    f"Another reader has been consumer {index} of this pass of the job "
                    f"{job.name!r}. Restart all consumers with a new `job_name`.",
                )
            self._store(iteration)
            self._readers[iteration.id, request.reader_id] = time.monotonic()
            return wire.JoinReply(
                iteration_id=iteration.id,
                dataset=self._dataset(iteration.job.dataset_id),
                is_finished=iteration.is_finished,
            )

    def reader_heartbeat(self, request: Any, context: Any) -> Any:
        with self._lock:
            iteration = self._iteration(request.iteration_id)
            self._readers[iteration.id, request.reader_id] = time.monotonic()
            iterations.admit(self._state, iteration, self._presence)
            job, members = iteration.job, iteration.members
            if (
                job.num_consumers
                and members
                and protocol.needs_lease(request.step, iteration.horizon)
            ):
                iteration.horizon = request.step + protocol.LEASE_STEPS
            self._store(iteration)
            lost = [m.worker.id for m in members if m.worker.id not in self._state.workers]
            return wire.Roster(
                members=members,
                lost_worker_ids=lost,
                horizon=iteration.horizon,
                is_cut_short=len(lost) == len(members)
                and any(member.has_started for member in members)
                and iterations.counts_passes(self._state, job),
                timeout_seconds=self._timeout,
            )

    def leave_job(self, request: Any, context: Any) -> Any:
        with self._lock:
            iteration = self._iteration(request.iteration_id)
            iteration.is_finished |= request.has_finished
            if iteration.job.name:
                self._store(iteration)
                self._used[iteration.id] = max(self._used[iteration.id], time.monotonic())
            else:
                self._drop(iteration.id)
            self._readers.pop((iteration.id, request.reader_id), None)
        return wire.Roster()

    def _dataset(self, dataset_id: str) -> Any:
        if dataset_id not in self._state.datasets:
            raise errors.NotFoundError(
                None,
                None,
                f"The dispatcher has no dataset {dataset_id!r}. Register it, and again after the "
                "dispatcher restarts without `fault_tolerant_mode`.",
            )
        return copy.copy(self._state.datasets[dataset_id])

    def _iteration(self, iteration_id: str) -> Any:
        """Returns a copy, to be changed and stored."""
        if iteration_id not in self._state.iterations:
            raise errors.NotFoundError(
                None,
                None,
                "The dispatcher has forgotten the job: it restarted without `fault_tolerant_mode`, "
                "or heard from no reader for `job_gc_timeout_ms`. Start a new pass.",
            )
        return copy.copy(self._state.iterations[iteration_id])

    def _store(self, iteration: Any) -> None:
        if iteration != self._state.iterations.get(iteration.id):
            self._ledger.commit(iteration=iteration)
            self._used.setdefault(iteration.id, time.monotonic())

    def _drop(self, iteration_id: str) -> None:
        self._ledger.commit(dropped_iteration=iteration_id)
        del self._used[iteration_id]

    def _hear(self, worker_id: str) -> None:
        if worker_id not in self._state.workers:
            raise errors.NotFoundError(None, None, "The dispatcher has given this worker up.")
        self._presence.hear(worker_id)

    def _lose(self, worker_id: str) -> None:
        self._ledger.commit(lost_worker=worker_id)
        self._presence.forget(worker_id)

    def _watch(self) -> None:
        collected = time.monotonic()
        while not self._stopped.wait(min(self._timeout / 8, self._gc_interval, 1)):
            # What a failing journal refuses is tried again. Requests report that failure.
            with self._lock, contextlib.suppress(errors.OpError):
                now, cutoff = time.monotonic(), self._presence.cutoff()
                for worker_id in self._presence.silent_since(cutoff):
                    self._lose(worker_id)
                if now - collected >= self._gc_interval:
                    collected = now
                    self._collect_jobs(now, cutoff)

    def _collect_jobs(self, now: float, cutoff: float) -> None:
        # A reader reports twice a second, however short the workers' timeout is.
        cutoff = min(cutoff, now - 2)
        self._readers = {key: heard for key, heard in self._readers.items() if heard >= cutoff}
        read = {iteration_id for iteration_id, _ in self._readers}
        for iteration_id, used in list(self._used.items()):
            if iteration_id in read:
                self._used[iteration_id] = max(used, now)
            elif self._gc_timeout is not None and now - used >= self._gc_timeout:
                self._drop(iteration_id)
