"""The dispatcher's decisions about an iteration. These functions change nothing that is stored."""

from __future__ import annotations

from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.python.data.dataset import INFINITE_CARDINALITY
from tensorflow.python.data.service import protocol
from tensorflow.python.data.service.presence import Presence
from tensorflow.python.framework import errors


def find_shared(state: Any, job: Any) -> Any:
    """Returns the iteration that other readers of a named job have begun, or None."""
    for iteration in state.iterations.values():
        other = iteration.job
        if other.name != job.name:
            continue
        if (other.is_split, other.num_consumers) != (job.is_split, job.num_consumers):
            raise errors.InvalidArgumentError(
                None,
                None,
                f"The job {job.name!r} exists with another `processing_mode` or `num_consumers`. "
                "Pass the same ones, or another `job_name`.",
            )
        if other.pass_number == job.pass_number:
            return iteration
    return None


def counts_passes(state: Any, job: Any) -> bool:
    """Whether each member makes a whole pass, which a worker in its place would repeat."""
    is_endless = state.datasets[job.dataset_id].cardinality == INFINITE_CARDINALITY
    return not (job.is_split or job.num_consumers or is_endless)


def admit(state: Any, iteration: Any, presence: Presence) -> None:
    """Adds the workers that may join to `iteration`."""
    known = {member.worker.id for member in iteration.members}
    is_limited = counts_passes(state, iteration.job) and any(
        member.has_started for member in iteration.members
    )
    for worker_id in presence.in_order():
        if worker_id in known or iteration.is_finished:
            continue
        # There are never more passes than workers that were alive together.
        passes = sum(m.has_started or m.worker.id in state.workers for m in iteration.members)
        if not is_limited or passes < presence.company(worker_id):
            iteration.members.add(worker=state.workers[worker_id], first_step=iteration.horizon)


def next_grant(grants: Any, request: Any, workers: int) -> tuple[Any, bool]:
    """Answers a SplitRequest. The flag is false if the request is a repeated one."""
    task = request.task
    last = grants.by_worker.get(f"{task.worker_id}/{request.source}") or stored.Grant()
    if request.sequence == last.sequence:
        return last, False
    if request.sequence != last.sequence + 1:
        raise errors.DataLossError(
            None,
            None,
            f"A worker asks for its split {request.sequence}, but the dispatcher's last was "
            f"{last.sequence}. Its journal may have lost its end; start the job again.",
        )
    place = grants.by_source.get(request.source) or stored.Grant()
    begin = 0 if request.repetition > place.repetition else place.end
    count = min(request.count, protocol.MOST_PER_REQUEST)
    if request.repetition < place.repetition:
        count = 0
    elif request.size != INFINITE_CARDINALITY:
        left = max(request.size - begin, 0)
        count = min(count, left, max(left // (4 * workers), 1))  # So that all end together.
    grant = stored.Grant(
        iteration_id=task.iteration_id,
        worker_id=task.worker_id,
        source=request.source,
        sequence=request.sequence,
        repetition=max(request.repetition, place.repetition),
        begin=begin,
        end=begin + count,
    )
    return grant, True
