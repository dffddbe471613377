"""What a server does for coordinators: the service of core/protos/rpc/worker.proto."""

from __future__ import annotations

import collections
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tensorflow.python import commands
from tensorflow.python.distribute import coordinator, protocol
from tensorflow.python.distribute.peers import LEASE_SECONDS, Peers
from tensorflow.python.distribute.protocol import messages
from tensorflow.python.distribute.steps import Outgoing, Step
from tensorflow.python.framework import errors

_T = TypeVar("_T")


class Worker:
    def __init__(self, peers: Peers, cluster_def: Any) -> None:
        self._peers = peers
        self._description = messages.Description(
            version=protocol.VERSION, task=peers.task, cluster=cluster_def
        )
        self._roles: dict[Any, tuple[Peers, Any]] = {None: (peers, coordinator.new_member(peers))}
        self._variables = commands.variable_store()
        self._changed = threading.Condition()
        self._steps: dict[bytes, _Work] = {}
        # By client, the longest silent first: when it last called, and its parts and variables.
        self._clients: collections.OrderedDict[bytes, tuple[float, dict[bytes, Any]]] = (
            collections.OrderedDict()
        )

    def describe(self, request: Any, context: Any) -> Any:
        return self._description

    def run_part(self, request: Any, context: Any) -> Any:
        holdings = self._holdings_of(request.client)
        part = holdings.get(request.holding)
        if part is None and not request.graph:
            return messages.PartReply(needs_graph=True)
        variables = self._variables if request.named_variables else None
        peers, member = self._role_for(request)
        work = _Work(peers, commands.activity(member, variables), request, holdings)
        with work.naming_the_task(), self._listed(work):
            _when_ended(context, lambda: work.fail(_cancelled()))
            if part is None:
                options = list(request.optimizer_options)
                part = holdings[request.holding] = commands.load_part(request.graph, options)
            work.accept(request.parcels)
            work.run(part, [])
        return work.reply

    def deliver(self, request: Any, context: Any) -> Any:
        work = _wait(context, self._changed, lambda: self._steps.get(request.step))
        with work.naming_the_task():
            work.accept(request.parcels)
        return messages.Nothing()

    def collect(self, request: Any, context: Any) -> Any:
        work = _wait(context, self._changed, lambda: self._steps.get(request.step))
        return _wait(context, work.changed, work.take_early_reply)

    def renew(self, request: Any, context: Any) -> Any:
        holdings = self._holdings_of(request.client)
        for holding in list(holdings) if request.is_leaving else request.released:
            holdings.pop(holding, None)
        return messages.Nothing()

    def reset(self, request: Any, context: Any) -> Any:
        self._variables = commands.variable_store()
        return messages.Nothing()

    def _role_for(self, request: Any) -> tuple[Peers, Any]:
        key = (request.role, frozenset(request.addresses.items())) if request.role else None
        if key not in self._roles:
            peers = Peers(request.role, dict(request.addresses), self._peers.tls)
            self._roles.setdefault(key, (peers, coordinator.new_member(peers)))
        return self._roles[key]

    def _holdings_of(self, client: bytes) -> dict[bytes, Any]:
        """Renews its lease, and ends those that have run out."""
        now, ended = time.monotonic(), []
        with self._changed:
            _, holdings = self._clients.pop(client, (now, {}))
            self._clients[client] = now, holdings
            while now - next(iter(self._clients.values()))[0] > LEASE_SECONDS:
                ended.append(self._clients.popitem(last=False))  # Freed without the lock.
        return holdings

    @contextlib.contextmanager
    def _listed(self, work: _Work) -> Iterator[None]:
        with self._changed:
            if self._steps.setdefault(work.id, work) is not work:
                raise errors.AlreadyExistsError(None, None, "this step is running already")
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                del self._steps[work.id]


class _Work(Step):
    """A server's part of a step. It never calls the coordinator, which may be no server."""

    def __init__(self, peers: Peers, activity: Any, request: Any, holdings: dict[bytes, Any]):
        super().__init__(peers, activity, request.step)
        self.reply = messages.PartReply()
        self._coordinator = request.coordinator
        self._holdings = holdings
        self._early_replies: collections.deque[Any] = collections.deque()

    @contextlib.contextmanager
    def naming_the_task(self) -> Iterator[None]:
        try:
            yield
        except errors.OpError as error:
            message = f"on {self._peers.task}: {error.message}"
            raise errors.from_code(error.error_code, message) from None

    def take_early_reply(self) -> Any:
        """Call it with `changed` held."""
        if not self._early_replies:
            return None
        self.changed.notify_all()
        return self._early_replies.popleft()

    def _send(self, outgoing: Outgoing, is_last_stage: bool) -> None:
        items = outgoing.pop(self._coordinator, [])
        super()._send(outgoing, is_last_stage)
        reply = self.reply if is_last_stage else messages.Delivery()
        for name, value in items:
            parcel = protocol.pack(self._activity, name, value, reply.parcels)
            if parcel.variable.task == self._peers.task:
                parcel.variable.holding = protocol.new_id()
                self._holdings[parcel.variable.holding] = value
        if items and not is_last_stage:
            with self.changed:
                self._early_replies.append(reply)
                self.changed.notify_all()

    def _finish(self) -> None:
        super()._finish()
        self._wait(lambda: not self._early_replies)


def _cancelled() -> errors.OpError:
    return errors.CancelledError(None, None, "the caller has gone")


def _when_ended(context: Any, callback: Callable[[], object]) -> None:
    if not context.add_callback(callback):
        callback()


def _wait(context: Any, changed: threading.Condition, find: Callable[[], _T | None]) -> _T:
    """Returns what `find` gives as soon as that is not None, unless the call ends first."""
    with changed:
        while (found := find()) is None:
            if not context.is_active():
                raise _cancelled()
            changed.wait(0.5)
    return found
