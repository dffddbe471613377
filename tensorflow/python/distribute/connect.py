"""The public ways into a cluster. They import gRPC and protocol buffers only when called."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tensorflow.python.framework import errors

if TYPE_CHECKING:
    from tensorflow.python.rpc.tls import TLS


def experimental_connect_to_cluster(
    cluster_spec_or_resolver: Any,
    job_name: str = "localhost",
    task_index: int = 0,
    protocol: str | None = None,
    make_master_device_default: bool = True,
    cluster_device_filters: None = None,
    *,
    tls: TLS | None = None,
) -> None:
    """Lets eager ops, functions and variables go to a cluster's tasks with `tf.device`.

    This process takes the name of the task `job_name` and `task_index`, and listens on no port.
    """
    from tensorflow.python.distribute import connection

    master = getattr(cluster_spec_or_resolver, "master", lambda: "")
    errors.reject_unsupported(
        "experimental_connect_to_cluster",
        cluster_device_filters=cluster_device_filters,
        make_master_device_default=make_master_device_default and bool(master()),
    )
    connection.connect_eagerly(cluster_spec_or_resolver, job_name, task_index, protocol, tls)


def experimental_connect_to_host(
    remote_host: Any = None, job_name: str = "worker", *, tls: TLS | None = None
) -> None:
    """The same for a cluster of one job, whose tasks have this address or these."""
    if not remote_host:
        raise ValueError("`remote_host` must be an address, or a list of them.")
    hosts = [remote_host] if isinstance(remote_host, str) else list(remote_host)
    experimental_connect_to_cluster({job_name: hosts}, tls=tls)
