"""A task of a cluster."""

from __future__ import annotations

import functools
from typing import Any

from tensorflow.core.protobuf.tensorflow_server_pb2 import ServerDef
from tensorflow.python import commands
from tensorflow.python.distribute import cluster_spec, network
from tensorflow.python.distribute.cluster_spec import ClusterSpec
from tensorflow.python.framework import errors, graph
from tensorflow.python.rpc import server, transport
from tensorflow.python.rpc.tls import TLS


class Server:
    """Runs ops and holds variables for the clients of a cluster, until its process ends.

    It listens on its task's address alone, or on `listen` if others reach it through that address
    only, as behind a NAT. Whoever can connect can run any op: see docs/framework/clusters.md.

    >>> server = tf.distribute.Server.create_local_server()
    >>> with tf.Graph().as_default(), tf.compat.v1.Session(server.target) as session:
    ...     session.run(tf.range(3) * 2)
    array([0, 2, 4], dtype=int32)
    """

    def __init__(
        self,
        server_or_cluster_def: Any,
        job_name: str | None = None,
        task_index: int | None = None,
        protocol: str | None = None,
        config: Any = None,
        start: bool = True,
        *,
        listen: str | None = None,
        tls: TLS | None = None,
    ) -> None:
        self._definition = _define(server_or_cluster_def, job_name, task_index, protocol, config)
        self._worker = _new_worker(self._definition, tls)
        self._server, self._address = _bind(self._definition, self._worker, listen, tls)
        self._has_started = False
        if start:
            self.start()

    @staticmethod
    def create_local_server(config: Any = None, start: bool = True) -> Server:
        """Returns the only task of a new cluster, on a free port of the loopback interface."""
        return Server({"localhost": ["localhost:0"]}, config=config, start=start)

    @property
    def server_def(self) -> Any:
        return self._definition

    @property
    def target(self) -> str:
        """What a `tf.compat.v1.Session` takes to connect to it."""
        return f"grpc://{self._address}"

    def start(self) -> None:
        """Begins to serve, unless it has."""
        if not self._has_started:
            self._has_started = True
            self._server.start()

    def join(self) -> None:
        """Waits for as long as it serves."""
        if self._has_started:
            self._server.join()


def _define(source: Any, job: str | None, index: int | None, name: str | None, config: Any) -> Any:
    definition = ServerDef()
    if type(source).__name__ == "ServerDef":
        definition.CopyFrom(source)
        cluster = ClusterSpec(source.cluster)
        job, index = job or source.job_name, source.task_index if index is None else index
    else:
        cluster = ClusterSpec(source)
    cluster_spec.addresses_of(cluster)
    job = _only(cluster.jobs, "job_name") if job is None else job
    index = _only(cluster.task_indices(job), "task_index") if index is None else index
    cluster.task_address(job, index)
    definition.cluster.CopyFrom(cluster.as_cluster_def())
    definition.job_name, definition.task_index = job, index
    definition.protocol = name or definition.protocol or "grpc"
    transport.check_protocol("protocol", definition.protocol)
    if config is not None:
        definition.default_session_config.MergeFrom(config)
    return definition


def _only(choices: list[Any], argument: str) -> Any:
    if len(choices) != 1:
        raise ValueError(f"Must specify an explicit `{argument}`: one of {choices}.")
    return choices[0]


def _new_worker(definition: Any, tls: TLS | None) -> commands.Worker:
    try:
        with graph.building(None):
            return commands.worker(network.dialer(tls), definition.SerializeToString())
    except errors.UnimplementedError as error:
        raise NotImplementedError(error.message) from None


def _bind(
    definition: Any, worker: commands.Worker, listen: str | None, tls: TLS | None
) -> tuple[server.Server, str]:
    """Returns the server, and the address by which others reach it."""
    cluster = ClusterSpec(definition.cluster)
    host, port = transport.split_address(
        cluster.task_address(definition.job_name, definition.task_index)
    )
    handler = functools.partial(network.serve, worker)
    bound = server.Server(
        listen or f"{host}:{definition.port or port}", network.SERVICE, handler, tls
    )
    return bound, f"{host}:{port or bound.port}"
