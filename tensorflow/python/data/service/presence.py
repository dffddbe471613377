"""Who has been heard from, and when."""

from __future__ import annotations

import time
from collections.abc import Iterable


class Presence:
    """The workers that count as alive. Not thread-safe."""

    def __init__(self, timeout: float, recovered: Iterable[str]) -> None:
        self._timeout = timeout
        self._checked = self._listening_since = time.monotonic()
        self._joined = dict.fromkeys(recovered, self._checked)
        self._heard = dict.fromkeys(self._joined, float("-inf"))

    def hear(self, worker_id: str) -> None:
        self._heard[worker_id] = time.monotonic()
        self._joined.setdefault(worker_id, self._heard[worker_id])

    def forget(self, worker_id: str) -> None:
        del self._joined[worker_id], self._heard[worker_id]

    def in_order(self) -> list[str]:
        return list(self._joined)

    def company(self, worker_id: str) -> int:
        """How many are known to have been alive when this one joined, itself included."""
        moment = self._joined[worker_id]
        return sum(self._joined[other] <= moment <= self._heard[other] for other in self._joined)

    def cutoff(self) -> float:
        """Whoever was last heard before this time is gone. Ask several times in each timeout."""
        now = time.monotonic()
        if now - self._checked > self._timeout / 2:  # The silence was this process's own.
            self._listening_since = now
        self._checked = now
        cutoff = now - self._timeout
        return cutoff if cutoff > self._listening_since else float("-inf")

    def silent_since(self, cutoff: float) -> list[str]:
        return [worker_id for worker_id, heard in self._heard.items() if heard < cutoff]
