"""What a reader asks of which worker, and in what order it hands elements on. Not thread-safe."""

from __future__ import annotations

import collections
from typing import Any, Protocol

from tensorflow.python.data.service import protocol

MOST_STEPS_AHEAD = 8


class Order(Protocol):
    step: int  # How many items it has handed on.

    def update(self, roster: Any) -> None: ...

    def needs_roster(self) -> bool: ...

    def claim(self, worker_id: str) -> dict[str, int] | None:
        """Returns the fields of the next request to a worker, or None if that must wait."""

    def settle(self, worker_id: str, items: list[Any] | None) -> None:
        """Ends the worker's claim, or its wait for one. With None there was no reply."""

    def pop(self) -> tuple[Any, bool]:
        """Returns the next item or None, and whether that has made room for a request."""


class FirstCome:
    """Hands on batches as they arrive, and holds two for each worker, or `limit` elements."""

    def __init__(self, limit: int | None) -> None:
        self.step = 0
        self._limit = limit or 2**62
        self._most_batches = 2
        self._batches: collections.deque[list[Any]] = collections.deque()  # Each one reversed.
        self._claims: dict[str, int] = {}
        self._queue: list[str] = []  # Or a worker that has nothing could keep the only place.
        self._replies: collections.Counter[str] = collections.Counter()

    def update(self, roster: Any) -> None:
        self._most_batches = 2 * max(len(roster.members) - len(roster.lost_worker_ids), 1)

    def needs_roster(self) -> bool:
        return False

    def claim(self, worker_id: str) -> dict[str, int] | None:
        if worker_id not in self._queue:
            self._queue.append(worker_id)
        room = self._limit - sum(self._claims.values()) - sum(map(len, self._batches))
        is_full = len(self._claims) + len(self._batches) >= self._most_batches or room <= 0
        if is_full or self._queue[0] != worker_id:
            return None
        del self._queue[0]
        # Batches grow with use, so a reader of a shared job holds at most half of what it has read.
        share = min(self.step // 2, self._limit) // self._most_batches
        self._claims[worker_id] = count = max(min(share, room, protocol.MOST_PER_REQUEST), 1)
        return {"sequence": self._replies[worker_id] + 1, "count": count}

    def settle(self, worker_id: str, items: list[Any] | None) -> None:
        self._claims.pop(worker_id, None)
        if worker_id in self._queue:
            self._queue.remove(worker_id)
        self._replies[worker_id] += items is not None
        if items:
            self._batches.append(items[::-1])

    def pop(self) -> tuple[Any, bool]:
        if not self._batches:
            return None, False
        self.step += 1
        if len(self._batches[0]) > 1:
            return self._batches[0].pop(), False
        return self._batches.popleft()[0], True


class RoundRobin:
    """Takes each step from the worker whose turn it is, on which all consumers agree."""

    def __init__(self, consumer_index: int, limit: int | None) -> None:
        self.step = 0
        self._index = consumer_index
        self._ahead = min(limit or MOST_STEPS_AHEAD, MOST_STEPS_AHEAD)
        self._members: list[tuple[str, int]] = []
        self._lost: set[str] = set()
        self._horizon = 0
        self._claims: dict[str, int] = {}
        self._items: dict[int, Any] = {}

    def update(self, roster: Any) -> None:
        self._members = [(member.worker.id, member.first_step) for member in roster.members]
        self._lost, self._horizon = set(roster.lost_worker_ids), roster.horizon

    def needs_roster(self) -> bool:
        return bool(self._members) and protocol.needs_lease(self.step, self._horizon)

    def claim(self, worker_id: str) -> dict[str, int] | None:
        for step in range(self.step, min(self.step + self._ahead, self._horizon)):
            is_open = step not in self._items and step not in self._claims.values()
            if is_open and self._worker_of(step) == worker_id:
                self._claims[worker_id] = step
                return {
                    "consumer_index": self._index,
                    "step": step,
                    "first_missing_step": self.step,
                }
        return None

    def settle(self, worker_id: str, items: list[Any] | None) -> None:
        step = self._claims.pop(worker_id, None)
        if items and step is not None:
            self._items[step] = items[0]

    def pop(self) -> tuple[Any, bool]:
        if self.step not in self._items:
            return None, False
        self.step += 1
        return self._items.pop(self.step - 1), True

    def _worker_of(self, step: int) -> str | None:
        """The others take a lost worker's turns, so that no consumer skips a step."""
        ring = [worker_id for worker_id, first_step in self._members if first_step <= step]
        lap, turn = divmod(step, len(ring))
        if ring[turn] not in self._lost:
            return ring[turn]
        others = [worker_id for worker_id in ring if worker_id not in self._lost]
        if others:
            return others[(lap + turn) % len(others)]
        return next((x for x, _ in self._members if x not in self._lost), None)
