"""How a program that is no server joins a cluster."""

from __future__ import annotations

from typing import Any

from tensorflow.python import commands
from tensorflow.python.distribute import cluster_spec, network
from tensorflow.python.distribute.cluster_spec import ClusterSpec
from tensorflow.python.framework import devices, errors
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.tls import TLS

_connected: tuple[str, dict[str, str], TLS | None] | None = None


def connect_eagerly(cluster: Any, job: str, index: int, name: str | None, tls: TLS | None) -> None:
    global _connected
    transport.check_protocol("protocol", name)
    spec = ClusterSpec(cluster.cluster_spec() if hasattr(cluster, "cluster_spec") else cluster)
    task, addresses = cluster_spec.task_name(job, index), cluster_spec.addresses_of(spec)
    if _connected == (task, addresses, tls):
        return  # Its variables stay good.
    joined = commands.join_cluster(network.dialer(tls), task, list(addresses.items()))
    commands.set_default_cluster(joined)
    _connected = task, addresses, tls
    devices.remote_tasks[:] = [other for other in addresses if other != task]


def open_session(
    target: str, config: Any, tls: TLS | None
) -> tuple[Any, tuple[commands.Cluster, str]]:
    """Returns what is left of `config` for the runtime, and the cluster with the target's task."""
    address, (rest, filters) = _address_of(target), _without_filters(config)
    return rest, commands.reach_cluster(network.dialer(tls), address, filters)


def reset(target: str, config: Any, tls: TLS | None) -> None:
    address, (_, filters) = _address_of(target), _without_filters(config)
    commands.reset_cluster(network.dialer(tls), address, filters)


def _address_of(target: str | bytes) -> str:
    target = target.decode() if isinstance(target, bytes) else str(target)
    if not target.startswith("grpc://"):
        raise errors.NotFoundError(
            None, None, f"{target!r} is no target. Write grpc://HOST:PORT, or '' for this process."
        )
    return "{}:{}".format(*transport.split_address(target))


def _without_filters(config: Any) -> tuple[Any, list[str]]:
    """Returns a copy of `config` that has no device filters, and those."""
    if config is None:
        return None, []
    errors.reject_unsupported(
        "Session", **{"config.isolate_session_state": config.isolate_session_state}
    )
    rest = type(config)()
    rest.CopyFrom(config)
    rest.ClearField("device_filters")
    return rest, list(config.device_filters)
