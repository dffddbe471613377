"""Spreads the variables of a graph over the parameter servers."""

from __future__ import annotations

import itertools
from typing import Any

from tensorflow.python import commands
from tensorflow.python.distribute.cluster_spec import ClusterSpec
from tensorflow.python.framework import devices, errors


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: None = None,
    ps_strategy: None = None,
) -> devices.Setter | None:
    """Returns a choice for `tf.compat.v1.device`: each new variable on the next task of `ps_device`, and all
    other ops on `worker_device`. Without parameter servers it returns None.
    """
    errors.reject_unsupported(
        "replica_device_setter",
        merge_devices=not merge_devices,
        ps_ops=ps_ops,
        ps_strategy=ps_strategy,
    )
    job = commands.merge_devices(ps_device, "").partition("/job:")[2].partition("/")[0]
    tasks = list(range(ps_tasks))
    if cluster is not None:
        spec = ClusterSpec(cluster)
        tasks = spec.task_indices(job) if job in spec.jobs else []
    if not tasks:
        return None
    names = [commands.merge_devices(f"/task:{task}", ps_device) for task in tasks]
    return devices.Setter(worker_device, itertools.cycle(names))
