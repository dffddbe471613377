"""Runs a graph whose parts lie on several tasks."""

from __future__ import annotations

import dataclasses
import functools
import secrets
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.distribute import protocol
from tensorflow.python.distribute.peers import Lease, Peers
from tensorflow.python.distribute.protocol import messages
from tensorflow.python.distribute.steps import Outgoing, Step


def new_member(peers: Peers) -> Any:
    """The runtime's object for a task of a cluster, which reaches the others through `peers`."""
    names = [peers.task, *peers.addresses]
    return commands.cluster_member(names, secrets.randbits(62), functools.partial(_Plan, peers))


@dataclasses.dataclass
class _Part:
    task: str
    graph: bytes
    early_replies: int
    holding: bytes = dataclasses.field(default_factory=protocol.new_id)
    lease: Lease | None = None  # Set once the graph has been sent.


class _Plan:
    """The other tasks' parts of one graph. The runtime calls it for each run."""

    def __init__(self, peers: Peers, parts: list[Any], options: list[int]) -> None:
        self.peers = peers
        self.parts = [_Part(*part) for part in parts]
        self.options = options

    def __call__(
        self, activity: Any, own: Any, feeds: list[_native.Value], named_variables: bool
    ) -> list[_native.Value]:
        return _Coordination(self, activity, named_variables).run(own, feeds)


class _Coordination(Step):
    """Each other task has a call open while it works, so the death of any ends the step."""

    def __init__(self, plan: _Plan, activity: Any, named_variables: bool) -> None:
        super().__init__(plan.peers, activity, protocol.new_id())
        self._plan = plan
        self._named_variables = named_variables
        self._has_started = False
        for part in plan.parts:
            plan.peers.meet(part.task, self._check)

    def _receive(self, names: list[str]) -> list[_native.Value]:
        self._start({})
        return super()._receive(names)

    def _send(self, outgoing: Outgoing, is_last_stage: bool) -> None:
        if self._has_started:
            super()._send(outgoing, is_last_stage)
        else:
            self._start(outgoing)

    def _finish(self) -> None:
        self._start({})
        super()._finish()

    def _start(self, outgoing: Outgoing) -> None:
        """Starts the other parts. The first stage's tensors, such as the feeds, go along."""
        if self._has_started:
            return
        self._has_started = True
        for part in self._plan.parts:
            request = messages.PartRequest(
                client=self._peers.id,
                coordinator=self._peers.task,
                step=self.id,
                holding=part.holding,
                named_variables=self._named_variables,
            )
            if part.task in self._peers.loners:
                request.role = part.task
                request.addresses.update(self._peers.all_addresses)
            for name, value in outgoing.get(part.task, ()):
                protocol.pack(self._activity, name, value, request.parcels)
            self._run_part(part, request, with_graph=part.lease is None)
            self._collect(part.task, part.early_replies)

    def _run_part(self, part: _Part, request: Any, with_graph: bool) -> None:
        if with_graph:
            part.lease = part.lease or Lease(self._peers, part.task, part.holding)
            request.graph = part.graph
            request.optimizer_options.extend(self._plan.options)

        def then(reply: Any) -> None:
            if reply.needs_graph:
                self._run_part(part, request, with_graph=True)
            else:
                self.accept(reply.parcels)

        self._call(part.task, "RunPart", request, then)

    def _collect(self, task: str, count: int) -> None:
        def then(reply: Any) -> None:
            self.accept(reply.parcels)
            self._collect(task, count - 1)

        if count > 0:
            self._call(task, "Collect", messages.Delivery(step=self.id), then)
