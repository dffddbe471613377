"""The handlers of the service DataWorker, and a worker's standing with its dispatcher."""

from __future__ import annotations

import contextlib
import threading
import uuid
from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.core.rpc import data_service_pb2 as wire
from tensorflow.python.data.service import protocol
from tensorflow.python.data.service.task import Task
from tensorflow.python.framework import errors
from tensorflow.python.rpc.server import Server


class Worker:
    """In `address`, "%port%" stands for the server's. Times are in seconds."""

    def __init__(
        self, dispatcher: protocol.DispatcherClient, address: str, interval: float, patience: float
    ) -> None:
        self._dispatcher, self._address = dispatcher, address
        self._interval, self._patience = interval, patience
        self._stopped = threading.Event()
        self._is_registered = False
        self._lock = threading.Lock()  # For all that follows.
        self._id = uuid.uuid4().hex
        self._tasks: dict[str, Task] = {}  # By iteration.

    def start(self, server: Server) -> None:
        self._address = self._address.replace("%port%", str(server.port))
        server.start()
        orders = self._register(self._patience)
        protocol.start_thread(self._report, orders)

    def stop(self) -> None:
        if self._stopped.is_set():
            return
        self._stopped.set()
        goodbye = stored.WorkerInfo(id=self._id)
        self._start_anew()
        if self._is_registered:
            with contextlib.suppress(errors.OpError):  # Then the dispatcher's timeout does it.
                self._dispatcher.call("RemoveWorker", goodbye, timeout=1)
        self._dispatcher.close()

    def get_elements(self, request: Any, context: Any) -> Any:
        name = request.task
        with self._lock:
            if name.worker_id != self._id:
                message = f"the worker at {self._address} has restarted, and lost its tasks"
                raise errors.UnavailableError(None, None, message)
            if name.iteration_id not in self._tasks:
                self._tasks[name.iteration_id] = Task(name, self._dispatcher, self._patience)
            task = self._tasks[name.iteration_id]
        return task.serve(request)

    def _register(self, patience: float) -> Any:
        request = stored.WorkerInfo(id=self._id, address=self._address)
        orders = self._dispatcher.ask("RegisterWorker", request, patience, self._stopped)
        self._is_registered = True
        return orders

    def _start_anew(self) -> None:
        """Readers have been told that this worker is lost, so it must not be seen again."""
        with self._lock:
            self._id = uuid.uuid4().hex
            while self._tasks:
                self._tasks.popitem()[1].stop()

    def _report(self, orders: Any) -> None:
        while not self._stopped.wait(min(self._interval, orders.timeout_seconds / 4)):
            with contextlib.suppress(errors.OpError):  # The dispatcher may come back.
                orders = self._heartbeat()

    def _heartbeat(self) -> Any:
        with self._lock:
            report = wire.WorkerReport(worker_id=self._id, iteration_ids=list(self._tasks))
        try:
            orders = self._dispatcher.ask("WorkerHeartbeat", report, 0)
        except errors.NotFoundError:
            self._start_anew()
            if self._stopped.is_set():
                raise
            return self._register(0)
        with self._lock:
            for iteration_id in self._tasks.keys() & orders.dropped_iteration_ids:
                self._tasks.pop(iteration_id).stop()
        return orders
