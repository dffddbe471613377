"""The dispatcher and the workers, as programs start them."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tensorflow.python.framework import errors
from tensorflow.python.rpc import transport

if TYPE_CHECKING:
    from tensorflow.python.rpc.server import Server
    from tensorflow.python.rpc.tls import TLS

_ALL_INTERFACES = ("0.0.0.0", "[::]")


class DispatcherConfig(NamedTuple):
    """A dispatcher's settings. `host`, on which it listens, and `tls` are not in TensorFlow's."""

    port: int = 0
    protocol: str | None = None
    work_dir: str | os.PathLike[str] | None = None
    fault_tolerant_mode: bool = False
    worker_addresses: Any = None
    job_gc_check_interval_ms: int | None = None
    job_gc_timeout_ms: int | None = None
    worker_timeout_ms: int | None = None
    worker_max_concurrent_snapshots: int = 0
    host: str = "localhost"
    tls: TLS | None = None


class WorkerConfig(NamedTuple):
    """A worker's settings. `host`, on which it listens, and `tls` are not in TensorFlow's."""

    dispatcher_address: str
    worker_address: str | None = None
    port: int = 0
    protocol: str | None = None
    heartbeat_interval_ms: int | None = None
    dispatcher_timeout_ms: int | None = None
    data_transfer_protocol: str | None = None
    data_transfer_address: str | None = None
    host: str = "localhost"
    tls: TLS | None = None


class _Role(Protocol):
    """The handlers of a server, with the threads that they need."""

    def start(self, server: Server) -> None: ...

    def stop(self) -> None: ...


class _Running:
    """A server and its role, which stop together: on request, with their owner, or at exit."""

    def __init__(
        self, owner: object, address: str, service: Any, role: _Role, tls: TLS | None
    ) -> None:
        from tensorflow.python.rpc.server import Server

        self.server = Server(address, service, role, tls)
        self._role, self._process = role, os.getpid()
        try:
            role.start(self.server)
        except BaseException:
            self.stop()
            raise
        atexit.register(self.stop)
        weakref.finalize(owner, self._abandon).atexit = False

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if os.getpid() == self._process:
            self.server.stop()
            self._role.stop()

    def _abandon(self) -> None:
        # The garbage collector may call this on one of the threads that `stop` waits for.
        thread = threading.Thread(target=self.stop, daemon=True)
        with contextlib.suppress(RuntimeError):  # No thread starts while the interpreter ends.
            thread.start()
            thread.join(2)


class _Service:
    _running: _Running | None = None
    _is_stopped = False

    def _run(self) -> _Running:
        raise NotImplementedError

    def start(self) -> None:
        """Starts to serve, unless it does already."""
        if self._is_stopped:
            raise errors.FailedPreconditionError(
                None, None, "A server cannot start after it has stopped. Make a new one."
            )
        self._running = self._running or self._run()

    def join(self) -> None:
        """Waits until it has stopped."""
        if self._running is not None:
            self._running.server.join()

    def stop(self) -> None:
        """Ends its work, and frees its port."""
        self._is_stopped = True
        if self._running is not None:
            self._running.stop()


class DispatchServer(_Service):
    """Keeps track of datasets, jobs and workers, and hands out splits. It stops when it is dropped."""

    def __init__(self, config: DispatcherConfig | None = None, start: bool = True) -> None:
        self._config = config = config or DispatcherConfig()
        transport.check_protocol("protocol", config.protocol)
        errors.reject_unsupported(
            "DispatcherConfig",
            worker_addresses=bool(config.worker_addresses),
            worker_max_concurrent_snapshots=bool(config.worker_max_concurrent_snapshots),
        )
        if config.fault_tolerant_mode and not config.work_dir:
            raise ValueError("`fault_tolerant_mode` needs a `work_dir` for its journal.")
        if start:
            self.start()

    @property
    def target(self) -> str:
        """Its address as "grpc://HOST:PORT". A port of 0 is settled by `start`."""
        host = "localhost" if self._config.host in _ALL_INTERFACES else self._config.host
        return f"grpc://{host}:{self._running.server.port if self._running else self._config.port}"

    def _run(self) -> _Running:
        from tensorflow.python.data.service import dispatcher, protocol

        config = self._config
        role = dispatcher.Dispatcher(
            os.fspath(config.work_dir or ""),
            config.fault_tolerant_mode,
            _seconds(config, "worker_timeout_ms", 10),
            _seconds(config, "job_gc_check_interval_ms", 10),
            None if config.job_gc_timeout_ms == -1 else _seconds(config, "job_gc_timeout_ms", 300),
        )
        return _Running(self, f"{config.host}:{config.port}", protocol.DISPATCHER, role, config.tls)


class WorkerServer(_Service):
    """Runs datasets for readers. `start` waits for the dispatcher. It stops when it is dropped."""

    def __init__(self, config: WorkerConfig, start: bool = True) -> None:
        self._config = config
        if not config.dispatcher_address:
            raise ValueError("WorkerConfig needs a `dispatcher_address`.")
        transport.check_protocol("protocol", config.protocol)
        transport.check_protocol("data_transfer_protocol", config.data_transfer_protocol)
        errors.reject_unsupported(
            "WorkerConfig", data_transfer_address=config.data_transfer_address
        )
        if config.host in _ALL_INTERFACES and not config.worker_address:
            raise ValueError(
                f"A worker that listens on {config.host} needs a `worker_address` at which readers "
                'reach it, such as "NAME:%port%".'
            )
        if start:
            self.start()

    def _run(self) -> _Running:
        from tensorflow.python.data.service import protocol, worker

        config = self._config
        role = worker.Worker(
            protocol.DispatcherClient(config.dispatcher_address, config.tls),
            config.worker_address or f"{config.host}:%port%",
            _seconds(config, "heartbeat_interval_ms", 1),
            _seconds(config, "dispatcher_timeout_ms", protocol.PATIENCE_SECONDS),
        )
        return _Running(self, f"{config.host}:{config.port}", protocol.WORKER, role, config.tls)


def _seconds(config: object, field: str, default: float) -> float:
    value = getattr(config, field) or 0
    if not isinstance(value, int | float) or not value >= 0:
        raise ValueError(f"`{field}` must be a positive number, or None, but is {value!r}.")
    return min(value / 1000, 1e9) or default
