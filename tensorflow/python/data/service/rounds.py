"""A worker's side of round-robin reads. Readers decide which worker serves a step: see orders.py."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from tensorflow.python.data.service import protocol
from tensorflow.python.framework import errors

# How far consumers may get apart. It must exceed twice orders.MOST_STEPS_AHEAD, which is how many
# rounds a consumer may be done with before it next says so.
_MOST_ROUNDS = 24


class Rounds:
    """The first request for a step sets aside the next elements, one for each consumer.

    They stay until all consumers are past that step, so a request can be repeated. Thread-safe.
    """

    def __init__(self, consumers: int, take: Callable[[int], list[Any] | None]) -> None:
        self._consumers, self._take = consumers, take
        self._changed = threading.Condition()
        self._rounds: dict[int, list[Any]] = {}
        self._places: dict[int, int] = {}  # The first step that each consumer may still ask for.
        self._forming = threading.Lock()
        self._next_round: list[Any] = []

    def take(self, consumer: int, step: int, first_missing: int) -> list[Any]:
        """Returns the consumer's item of that step, or none if it has to ask again."""
        protocol.require(0 <= consumer < self._consumers, "the consumer's index is out of range")
        with self._changed:
            self._advance(consumer, first_missing)
            if step in self._rounds:
                return [self._rounds[step][consumer]]
            # One that lags never waits for room, since the others may be waiting for it.
            if not self._changed.wait_for(
                lambda: len(self._rounds) < _MOST_ROUNDS or step <= max(self._rounds),
                protocol.HOLD_SECONDS,
            ):
                return []
        with self._forming:
            return self._form(consumer, step)

    def _advance(self, consumer: int, place: int) -> None:
        self._places[consumer] = max(self._places.get(consumer, 0), place)
        if len(self._places) == self._consumers:
            last = min(self._places.values())
            self._rounds = {step: items for step, items in self._rounds.items() if step >= last}
            self._changed.notify_all()

    def _form(self, consumer: int, step: int) -> list[Any]:
        while True:
            with self._changed:
                if step < self._places[consumer]:  # The request was overtaken by its repetition.
                    return []
                if step not in self._rounds and len(self._next_round) == self._consumers:
                    self._rounds[step], self._next_round = self._next_round, []
                if step in self._rounds:
                    return [self._rounds[step][consumer]]
            items = self._take(self._consumers - len(self._next_round))
            if items is None:
                raise errors.FailedPreconditionError(None, None, protocol.NEEDS_ENDLESS)
            if not items:
                return []
            self._next_round += items
