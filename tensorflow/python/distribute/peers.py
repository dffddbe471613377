"""Connections to the other tasks, and the upkeep of what those hold for this one."""

from __future__ import annotations

import atexit
import contextlib
import math
import os
import queue
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from tensorflow.python.distribute.protocol import SERVICE, VERSION, messages, new_id
from tensorflow.python.framework import errors
from tensorflow.python.rpc import transport
from tensorflow.python.rpc.client import Client, until_reached
from tensorflow.python.rpc.tls import TLS, resolve

# A server drops the parts and variables of a client that has been silent for this long.
LEASE_SECONDS = 600
_RENEW_SECONDS = 60
_START_SECONDS = 30


def describe(client: Client, check: Callable[[], object] = lambda: None) -> Any:
    """Asks a server who it is, and gives it time to start. `check` may raise to end the wait."""
    setting = os.environ.get("TF_CLUSTER_START_SECONDS") or _START_SECONDS
    seconds = math.nan
    with contextlib.suppress(ValueError):
        seconds = float(setting)
    if not seconds >= 0:
        raise ValueError(f"TF_CLUSTER_START_SECONDS must be a number, not {setting!r}.")

    def ask() -> Any:
        check()
        return client.call("Describe", messages.Nothing())

    description = until_reached(ask, seconds)
    if description.version != VERSION:
        raise errors.FailedPreconditionError(
            None,
            None,
            f"The server at {client.address} speaks version {description.version} of the protocol, "
            f"not {VERSION}. Install the same release on all tasks.",
        )
    return description


class Peers:
    """The other tasks of a cluster as `task` sees them. Thread-safe."""

    def __init__(self, task: str, addresses: dict[str, str], tls: TLS | None) -> None:
        transport.library()
        self.task = task
        self.addresses = {name: address for name, address in addresses.items() if name != task}
        self.all_addresses = addresses
        self.id = new_id()
        self.tls = resolve(tls)
        self._clients: dict[str, Client] = {}
        self.met: set[str] = set()
        self.loners: set[str] = set()  # Those that know no other task, and take any name.
        self._process = os.getpid()

    def client(self, task: str) -> Client:
        if os.getpid() != self._process:
            raise errors.FailedPreconditionError(
                None, None, "A connection to a cluster does not survive fork(). Use `spawn`."
            )
        if task not in self.addresses:
            raise errors.InvalidArgumentError(
                None, None, f"{self.task} knows no {task}. Give all tasks the same ClusterSpec."
            )
        return self._clients.get(task) or self._clients.setdefault(
            task, Client(self.addresses[task], SERVICE, self.tls, peer=task)
        )

    def meet(self, task: str, check: Callable[[], object] = lambda: None) -> None:
        """The first time, waits for the task, and checks that it is the one at its address."""
        if task in self.met:
            return
        description = describe(self.client(task), check)
        found = description.task
        is_alone = sum(len(job.tasks) for job in description.cluster.job) == 1
        if is_alone and (found != task or len(self.all_addresses) > 1):
            self.loners.add(task)
        elif found != task:
            raise errors.InvalidArgumentError(
                None,
                None,
                f"The server at {self.addresses[task]} is {found}, not {task}. Give all tasks the "
                "same ClusterSpec.",
            )
        self.met.add(task)
        _upkeep.watch(self)


class Lease:
    """As long as this lives, `task` keeps what it holds under the name `holding`."""

    def __init__(self, peers: Peers, task: str, holding: bytes) -> None:
        self._release = (peers, task, holding)
        self._put = _upkeep.released.put

    def __del__(self) -> None:
        self._put(self._release)  # It takes no lock, so it is safe wherever this runs.


class _Upkeep:
    """One thread for the whole process, which passes releases on and renews leases."""

    def __init__(self) -> None:
        self.released: queue.SimpleQueue[tuple[Peers, str, bytes]] = queue.SimpleQueue()
        self._watched: weakref.WeakSet[Peers] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._process = 0

    def watch(self, peers: Peers) -> None:
        with self._lock:
            self._watched.add(peers)
            if self._process != os.getpid():
                self._process = os.getpid()
                threading.Thread(target=self._run, name="tensorflow-leases", daemon=True).start()
                atexit.register(self._leave)

    def _run(self) -> None:
        due = time.monotonic() + _RENEW_SECONDS
        while True:
            if time.monotonic() >= due:
                due = time.monotonic() + _RENEW_SECONDS
                self._send({pair: [] for pair in self._everyone()})
            self._send(self._take_releases(due))

    def _take_releases(self, due: float) -> dict[tuple[Peers, str], list[bytes]]:
        found = defaultdict(list)
        with contextlib.suppress(queue.Empty):
            peers, task, holding = self.released.get(timeout=max(0, due - time.monotonic()))
            time.sleep(0.05)  # Eager ops release many in a row.
            while True:
                found[peers, task].append(holding)
                peers, task, holding = self.released.get_nowait()
        return found

    def _everyone(self) -> list[tuple[Peers, str]]:
        with self._lock:
            return [(peers, task) for peers in self._watched for task in list(peers.met)]

    def _leave(self) -> None:
        self._send({pair: [] for pair in self._everyone()}, is_leaving=True, timeout=1)

    @staticmethod
    def _send(
        releases: dict[tuple[Peers, str], list[bytes]],
        is_leaving: bool = False,
        timeout: float = 10,
    ) -> None:
        """A failure loses nothing for long: the lease ends by itself."""
        for (peers, task), released in releases.items():
            request = messages.Renewal(client=peers.id, released=released, is_leaving=is_leaving)
            with contextlib.suppress(errors.OpError):
                if task in peers.met:
                    peers.client(task).call("Renew", request, timeout)


_upkeep = _Upkeep()
