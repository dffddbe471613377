"""How a program that is no server joins a cluster."""

from __future__ import annotations

from typing import Any

from tensorflow.python import commands
from tensorflow.python.distribute import cluster_spec, coordinator, protocol
from tensorflow.python.distribute.cluster_spec import ClusterSpec
from tensorflow.python.distribute.peers import Peers, describe
from tensorflow.python.framework import devices, errors
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.client import Client
from tensorflow.python.rpc.tls import TLS

_connected: Peers | None = None
_tls: TLS | None = None


def connect_eagerly(cluster: Any, job: str, index: int, name: str | None, tls: TLS | None) -> None:
    global _connected, _tls
    transport.check_protocol("protocol", name)
    spec = ClusterSpec(cluster.cluster_spec() if hasattr(cluster, "cluster_spec") else cluster)
    peers = Peers(cluster_spec.task_name(job, index), cluster_spec.addresses_of(spec), tls)
    if _connected and (_connected.task, _connected.addresses, _tls) == (
        peers.task,
        peers.addresses,
        tls,
    ):
        return  # Its variables stay good.
    commands.set_default_cluster(coordinator.new_member(peers))
    _connected, _tls = peers, tls
    devices.remote_tasks[:] = peers.addresses


def open_session(
    target: str, config: Any, tls: TLS | None
) -> tuple[Any, tuple[commands.Cluster, str]]:
    """Returns what is left of `config` for the runtime, and the cluster with the target's task."""
    peers, task, rest = _reach(target, config, tls)
    return rest, (coordinator.new_member(peers), task)


def reset(target: str, config: Any, tls: TLS | None) -> None:
    peers, _, _ = _reach(target, config, tls)
    for task in peers.addresses:
        peers.meet(task)
        peers.client(task).call("Reset", protocol.messages.Nothing())


def _reach(target: str | bytes, config: Any, tls: TLS | None) -> tuple[Peers, str, Any]:
    target = target.decode() if isinstance(target, bytes) else str(target)
    if not target.startswith("grpc://"):
        raise errors.NotFoundError(
            None, None, f"{target!r} is no target. Write grpc://HOST:PORT, or '' for this process."
        )
    rest, filters = None, []
    if config is not None:
        errors.reject_unsupported(
            "Session", **{"config.isolate_session_state": config.isolate_session_state}
        )
        rest, filters = type(config)(), list(config.device_filters)
        rest.CopyFrom(config)
        rest.ClearField("device_filters")
    address = "{}:{}".format(*transport.split_address(target))
    client = Client(address, protocol.SERVICE, tls)
    try:
        found = describe(client)
    finally:
        client.close()
    addresses = {
        task: where
        for task, where in cluster_spec.addresses_of(ClusterSpec(found.cluster)).items()
        if not filters or any(_fits(task, name) for name in filters)
    }
    own = "localhost"
    while any(job.name == own for job in found.cluster.job):
        own += "_client"
    peers = Peers(cluster_spec.task_name(own, 0), addresses | {found.task: address}, tls)
    peers.meet(found.task)
    return peers, found.task, rest


def _fits(task: str, name: str) -> bool:
    return f"{commands.merge_devices(name, task)}/".startswith(f"{task}/")
