"""The jobs of a cluster, and the addresses of their tasks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import errors
from tensorflow.python.rpc import transport


class ClusterSpec:
    """Names the tasks of a cluster: a dict from each job to a list or a dict of addresses.

    It also takes another spec, or a `ClusterDef`.

    >>> cluster = tf.train.ClusterSpec({"ps": ["a:2222"], "worker": {1: "b:2222"}})
    >>> cluster.task_address("worker", 1)
    'b:2222'
    """

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster._jobs
        elif type(cluster).__name__ == "ClusterDef":
            cluster = {job.name: job.tasks for job in cluster.job}
        elif not isinstance(cluster, Mapping):
            raise TypeError(
                "`cluster` must be a dict from job names to addresses, a ClusterSpec or a "
                f"ClusterDef, not {type(cluster).__name__}."
            )
        self._jobs: dict[str, dict[int, str]] = {}
        for job, tasks in cluster.items():
            if not isinstance(tasks, list | tuple | Mapping):
                raise TypeError(f"The tasks of job {job!r} must be a list or a dict of addresses.")
            numbered = tasks.items() if isinstance(tasks, Mapping) else enumerate(tasks)
            self._jobs[job] = dict(sorted((int(index), address) for index, address in numbered))

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return self._jobs == (other._jobs if isinstance(other, ClusterSpec) else other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"ClusterSpec({dict(sorted(self.as_dict().items()))})"

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def as_dict(self) -> dict[str, Any]:
        """Returns a list of addresses for each job, or a dict if its tasks have gaps."""
        return {
            job: self.job_tasks(job) if len(tasks) == max(tasks, default=0) + 1 else dict(tasks)
            for job, tasks in self._jobs.items()
        }

    def as_cluster_def(self) -> Any:
        """Returns it as a `ClusterDef`."""
        from tensorflow.core.protobuf.cluster_pb2 import ClusterDef

        return ClusterDef(
            job=[{"name": job, "tasks": self._jobs[job]} for job in sorted(self._jobs)]
        )

    def num_tasks(self, job_name: str) -> int:
        """Returns how many tasks the job has."""
        return len(self._tasks(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        """Returns the numbers of the job's tasks."""
        return list(self._tasks(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        """Returns the address of one task."""
        tasks = self._tasks(job_name)
        if task_index not in tasks:
            raise ValueError(f"Job {job_name!r} has no task {task_index!r}, only {list(tasks)}.")
        return tasks[task_index]

    def job_tasks(self, job_name: str) -> list[str | None]:
        """Returns the addresses by task number, with None in the gaps."""
        tasks = self._tasks(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]

    def _tasks(self, job: str) -> dict[int, str]:
        if job not in self._jobs:
            raise ValueError(f"The cluster has no job {job!r}, only {self.jobs}.")
        return self._jobs[job]


def task_name(job: str, index: int) -> str:
    if not (isinstance(job, str) and isinstance(index, int)):
        raise ValueError(f"A task has a job's name and a number, not {job!r} and {index!r}.")
    try:
        return commands.task_name(job, index)
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None


def addresses_of(cluster: ClusterSpec) -> dict[str, str]:
    """The checked address of each task, by its name."""
    return {
        task_name(job, index): "{}:{}".format(*transport.split_address(address))
        for job, tasks in cluster._jobs.items()
        for index, address in tasks.items()
    }
