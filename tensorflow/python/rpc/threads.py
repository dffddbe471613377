"""Threads for work that may wait for other processes."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

_IDLE_SECONDS = 10


class Threads(Executor):
    """Starts each job at once, on an idle thread or a new one.

    Jobs may wait for each other, which would deadlock a pool of fixed size. And the threads are
    daemons, whereas the interpreter joins those of a `ThreadPoolExecutor` before any exit handler
    could cancel their calls.
    """

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="tensorflow-rpc", daemon=True).start()
        self._jobs.put((future, lambda: fn(*args, **kwargs)))
        return future

    def _work(self) -> None:
        while True:
            try:
                self._run(*self._jobs.get(timeout=_IDLE_SECONDS))
            except queue.Empty:
                if self._idle.acquire(blocking=False):  # Otherwise a job is on its way.
                    return
            else:
                self._idle.release()

    @staticmethod
    def _run(future: Future[Any], job: Callable[[], Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
