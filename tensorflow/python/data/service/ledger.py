"""The dispatcher's state, which changes only through its journal, and the graphs of datasets."""

from __future__ import annotations

import hashlib
from typing import Any

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.python.data.service import journal
from tensorflow.python.framework import errors
from tensorflow.python.io import files, paths


class Ledger:
    """Not thread-safe. With no `path` it keeps no journal."""

    def __init__(self, path: str) -> None:
        self.state = stored.DispatcherState()
        self._journal = journal.Journal(path) if path else None
        self._changes = 0
        if self._journal is not None:
            self.state, changes = self._journal.read()
            for change in changes:
                self._apply(change)
            self._journal.restart(self.state)

    def commit(self, **kind: Any) -> None:
        """Stores a Change, and only then makes it. Parts of `state` from before it are stale."""
        change = stored.Change(**kind)
        if self._journal is not None:
            self._journal.append(change, self.state)
        self._apply(change)
        self._changes += 1
        if self._changes % 1000 == 0:  # A message frees replaced parts only when it goes itself.
            self.state = stored.DispatcherState.FromString(self.state.SerializeToString())

    def close(self) -> None:
        if self._journal is not None:
            self._journal.close()

    def _apply(self, change: Any) -> None:
        state = self.state
        match change.WhichOneof("kind"):
            case "dataset":
                state.datasets[change.dataset.id].CopyFrom(change.dataset)
            case "worker":
                state.workers[change.worker.id].CopyFrom(change.worker)
            case "lost_worker":
                state.workers.pop(change.lost_worker, None)
            case "iteration":
                state.iterations[change.iteration.id].CopyFrom(change.iteration)
            case "dropped_iteration":
                state.iterations.pop(change.dropped_iteration, None)
                state.grants.pop(change.dropped_iteration, None)
            case "grant":
                grant = change.grant
                grants = state.grants[grant.iteration_id]
                grants.by_source[grant.source].CopyFrom(grant)
                grants.by_worker[f"{grant.worker_id}/{grant.source}"].CopyFrom(grant)


class Graphs:
    """GraphDefs by their digests: files in `folder`, or with none in memory. Thread-safe."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._in_memory: dict[str, bytes] = {}

    def path(self, digest: str) -> str:
        return self._folder and paths.join(self._folder, digest)

    def put(self, graph_def: bytes) -> str:
        digest = hashlib.sha256(graph_def).hexdigest()
        if self._folder:
            files.write_atomically(self.path(digest), [graph_def])
        else:
            self._in_memory[digest] = graph_def
        return digest

    def get(self, digest: str) -> bytes:
        return read_graph(self.path(digest), digest) if self._folder else self._in_memory[digest]


def read_graph(path: str, digest: str) -> bytes:
    try:
        graph_def = files.read(path)
    except errors.NotFoundError:
        graph_def = b""
    if hashlib.sha256(graph_def).hexdigest() != digest:
        message = f"The dataset's graph {path} is missing or corrupt. Register the dataset again."
        raise errors.DataLossError(None, None, message)
    return graph_def
