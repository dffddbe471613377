"""What the tests of the tf.data service share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from cluster_support import free_addresses

import tensorflow as tf

service = tf.data.experimental.service


class Cluster:
    """A dispatcher and workers in this process, with real sockets."""

    def __init__(self, workers: int = 1, tls: Any = None, **settings: Any) -> None:
        self._config = service.DispatcherConfig(tls=tls, **settings)
        self.dispatcher = service.DispatchServer(self._config)
        self.target = self.dispatcher.target
        self.workers = [start_worker(self.target, tls=tls) for _ in range(workers)]

    def read(self, dataset: Any, mode: Any = "distributed_epoch", **options: Any) -> Any:
        return dataset.apply(service.distribute(mode, self.target, **options))

    def restart_dispatcher(self) -> None:
        self.dispatcher.stop()
        port = int(self.target.rpartition(":")[2])
        self.dispatcher = service.DispatchServer(self._config._replace(port=port))

    def close(self) -> None:
        for server in (*self.workers, self.dispatcher):
            server.stop()


def free_port() -> int:
    return int(free_addresses(1)[0].rpartition(":")[2])


def start_worker(target: str, **settings: Any) -> Any:
    return service.WorkerServer(service.WorkerConfig(target, heartbeat_interval_ms=50, **settings))


def ints(elements: Iterable[Any]) -> list[int]:
    return [int(element) for element in elements]


def take(iterator: Any, count: int) -> list[int]:
    return [int(next(iterator)) for _ in range(count)]
