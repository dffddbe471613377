"""One run of one part, and the tensors that reach it and leave it."""

from __future__ import annotations

import functools
import threading
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.distribute import protocol
from tensorflow.python.distribute.peers import Lease, Peers
from tensorflow.python.framework import errors
from tensorflow.python.rpc.client import Call

_POLL_SECONDS = 0.05  # How soon a wait sees a timeout, or that its session was closed.

Outgoing = dict[str, list[tuple[str, "_native.Value"]]]  # By task: names and values.


class Step:
    """What a coordinator's part and a server's have in common. The first failure ends it."""

    def __init__(self, peers: Peers, activity: Any, step_id: bytes) -> None:
        self.id = step_id
        self.changed = threading.Condition()
        self._peers = peers
        self._activity = activity
        self._arrived: dict[str, _native.Value] = {}
        self._calls: set[Call] = set()
        self._unfinished = 0
        self._error: Exception | None = None

    def run(self, part: Any, feeds: list[_native.Value]) -> list[_native.Value]:
        """Returns the fetches, once all calls have ended."""
        try:
            fetches = commands.run_part(self._activity, part, feeds, self._receive, self._send_all)
            self._finish()
        except errors.CancelledError:
            if self._error is None:
                raise
            raise self._error from None
        finally:
            self.fail(errors.CancelledError(None, None, "the step has ended"))
        return fetches

    def fail(self, error: Exception) -> None:
        """Stops the part and its calls. It does not block."""
        with self.changed:
            if self._error is not None:
                return
            self._error = error
            calls, self._calls = self._calls, set()
            self._arrived.clear()
            self.changed.notify_all()
        commands.abort_activity(self._activity)
        for call in calls:
            call.cancel()

    def accept(self, parcels: Any) -> None:
        lease = functools.partial(Lease, self._peers)
        values = {x.name: protocol.unpack(self._activity, x, lease) for x in parcels}
        with self.changed:
            self._arrived.update(values)
            self.changed.notify_all()

    def _check(self) -> None:
        commands.check_activity(self._activity)

    def _wait(self, is_done: Callable[[], object]) -> None:
        while True:
            self._check()
            with self.changed:
                self.changed.wait_for(lambda: self._error or is_done(), _POLL_SECONDS)
                if self._error is None and is_done():
                    return

    def _receive(self, names: list[str]) -> list[_native.Value]:
        values: list[_native.Value] = []

        def take() -> bool:
            while len(values) < len(names) and names[len(values)] in self._arrived:
                values.append(self._arrived.pop(names[len(values)]))
            return len(values) == len(names)

        self._wait(take)
        return values

    def _send_all(self, parcels: list[Any], is_last_stage: bool) -> None:
        outgoing: Outgoing = defaultdict(list)
        for task, name, value in parcels:
            outgoing[task].append((name, value))
        self._send(outgoing, is_last_stage)

    def _send(self, outgoing: Outgoing, is_last_stage: bool) -> None:
        for task, items in outgoing.items():
            delivery = protocol.messages.Delivery(step=self.id)
            for name, value in items:
                protocol.pack(self._activity, name, value, delivery.parcels)
            self._call(task, "Deliver", delivery, lambda _: None)

    def _finish(self) -> None:
        self._wait(lambda: self._unfinished == 0)

    def _call(self, task: str, method: str, request: Any, then: Callable[[Any], object]) -> None:
        """Starts a call. `then` gets the reply, perhaps on a thread of gRPC's."""
        call = self._peers.client(task).start(method, request)
        with self.changed:
            self._unfinished += 1
            self._calls.add(call)
            has_failed = self._error is not None
        if has_failed:
            call.cancel()
        call.when_done(functools.partial(self._end_call, call, then))

    def _end_call(self, call: Call, then: Callable[[Any], object]) -> None:
        try:
            then(call.result())
        except Exception as error:
            self.fail(error)
        with self.changed:
            self._calls.discard(call)
            self._unfinished -= 1
            self.changed.notify_all()
