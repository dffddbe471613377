"""Runs every step that is ready, as far as CPUs and memory allow.

A failure ends only the steps that require the failed one.
"""

from __future__ import annotations

import contextlib
import queue
import shutil
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from tfci.base.errors import EXIT_INTERRUPTED, CheckError
from tfci.base.files import write_text
from tfci.base.text import format_duration
from tfci.engine.graph import Output
from tfci.engine.plan import Node, Plan
from tfci.engine.record import StepRecord
from tfci.engine.shared import Shared
from tfci.engine.task import Task

GRACE_SECONDS = 10.0
"""How long a step that was told to stop is waited for. Its thread is then left behind."""


@dataclass(frozen=True)
class Capacity:
    cpus: int
    memory: int


def _left(capacity: Capacity, tasks: Sequence[Task]) -> Capacity:
    return Capacity(
        cpus=capacity.cpus - sum(task.cpus for task in tasks),
        memory=capacity.memory - sum(task.cpus * task.node.step.needs.memory for task in tasks),
    )


def enter_steps(plan: Plan, shared: Shared) -> None:
    """Put every step into the run's record, as not yet run."""
    for node in plan:
        record = StepRecord(name=node.output.title, note=node.off)
        if node.off and node.off_as == "off":
            record.status = "off"
        shared.records[node.output] = record
        shared.record.steps.append(record)


class Scheduler:
    def __init__(self, plan: Plan, shared: Shared, script: BinaryIO) -> None:
        """`script` gets each step's log as a whole, when the step ends."""
        self._plan, self._shared, self._script = plan, shared, script
        self._began = time.monotonic()
        self._numbers = {node: number for number, node in enumerate(plan, start=1)}
        self._waiting = list(plan.nodes)
        self._running: list[Task] = []
        self._returned: queue.SimpleQueue[Task] = queue.SimpleQueue()
        self._fine: dict[Output[object], bool] = {}
        """For each step that has ended, whether what requires it may run."""
        self._statuses: list[int] = []
        self._compilers = 0

    def set_up(self) -> int:
        """Run the set-up in this thread, where Ctrl-C reaches an install. Return its status."""
        for node in self._plan.set_up:
            if node.off:
                continue
            task = self._begin(node, cpus=1)
            task.run()
            if status := self._end(task):
                return status
        return 0

    def run(self, capacity: Capacity | None = None) -> int:
        """Run the other steps, by default within the runner's limits. Return the exit status."""
        if capacity is None:
            assert self._shared.runner is not None, "the set-up comes first"
            capacity = Capacity(self._shared.runner.cpus, self._shared.runner.memory)
        try:
            self._start_ready(capacity)
            while self._running:
                self._wait()
                self._start_ready(capacity)
        except KeyboardInterrupt:
            return EXIT_INTERRUPTED
        finally:
            self._stop_all()
        # A real failure says more than a machine's fault in another step.
        return min(filter(None, self._statuses), default=0)

    @property
    def longest_build_seconds(self) -> float:
        """How long the oldest running build has run, or 0. Any thread may ask."""
        builds = [task for task in list(self._running) if task.node.step.needs.cpus != "one"]
        return max((time.monotonic() - task.began for task in builds), default=0.0)

    def _start_ready(self, capacity: Capacity) -> None:
        ready = self._ready()
        for node in sorted(ready, key=lambda node: not node.step.needs.urgent):
            cpus = self._grant(node, capacity)
            if not cpus:
                continue
            self._waiting.remove(node)
            task = self._begin(node, cpus)
            self._running.append(task)
            self._limit_compilers(capacity)
            threading.Thread(target=self._run_in_thread, args=(task,), daemon=True).start()
        self._limit_compilers(capacity)

    def _limit_compilers(self, capacity: Capacity) -> None:
        """Give the compilers of all running builds what the other steps leave free."""
        builds = [task for task in self._running if task.node.step.needs.cpus == "compilers"]
        if not builds:
            return
        free = _left(capacity, [task for task in self._running if task not in builds])
        each = max(task.node.step.needs.memory for task in builds)
        limit = max(1, min(free.cpus, free.memory // each))
        if limit != self._compilers:
            self._compilers = limit
            write_text(self._shared.slots / "limit", str(limit))

    def _ready(self) -> list[Node]:
        """Return the steps that could start now, having dropped those that never will."""
        ready = []
        busy_queues = {task.node.queue for task in self._running}
        for node in list(self._waiting):
            has_inputs = self._have_ended(node.requires)
            if any(self._fine.get(output) is False for output in node.requires):
                self._drop(node, fine=False)
            elif node.off:
                if has_inputs:
                    self._drop(node, fine=True)
            else:
                name = node.queue
                has_turn = not name or name not in busy_queues
                busy_queues.add(name)
                if has_inputs and has_turn and self._have_ended(node.waits_for):
                    ready.append(node)
        return ready

    def _have_ended(self, outputs: Iterable[Output[object]]) -> bool:
        return all(output in self._fine for output in outputs)

    def _drop(self, node: Node, *, fine: bool) -> None:
        self._waiting.remove(node)
        self._fine[node.output] = fine

    def _grant(self, node: Node, capacity: Capacity) -> int:
        """Return the CPUs that the step may have now; 0 if it must wait."""
        needs = node.step.needs
        if needs.cpus == "all":
            return 0 if self._running else capacity.cpus
        free = _left(capacity, self._running)
        fits = free.cpus >= 1 and free.memory >= needs.memory
        # What is too large for the machine runs alone.
        return 1 if fits or not self._running else 0

    def _run_in_thread(self, task: Task) -> None:
        task.scope.enter()
        task.run()
        self._returned.put(task)

    def _wait(self) -> None:
        """Wait for a step to end, but not so long that another passes its time limit unseen."""
        with contextlib.suppress(queue.Empty):
            self._take(self._returned.get(timeout=0.2))
        limit = self._shared.time_limit
        for task in list(self._running):
            overdue = time.monotonic() - task.began - limit
            if overdue < 0:
                continue
            error = CheckError(
                f"The {task.node.output.name} step was stopped at its time limit of "
                f"{format_duration(int(limit))}.",
                hint="Look in the log for what hung, or raise TFCI_STEP_TIMEOUT.",
            )
            task.scope.cancel(error)
            if overdue > GRACE_SECONDS:
                task.error = error
                self._take(task)

    def _stop_all(self) -> None:
        for task in self._running:
            task.scope.cancel(KeyboardInterrupt())
        deadline = time.monotonic() + GRACE_SECONDS
        while self._running:
            try:
                task = self._returned.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                task = self._running[0]
            with contextlib.suppress(OSError):  # The disk may be why we stop.
                self._take(task)

    def _take(self, task: Task) -> None:
        if task in self._running:  # Not one that was left behind.
            self._running.remove(task)
            self._end(task)

    def _begin(self, node: Node, cpus: int) -> Task:
        task = Task(node, self._numbers[node], self._shared, self._plan.upstream(node), cpus)
        task.begin(self._began)
        return task

    def _end(self, task: Task) -> int:
        status = task.end()
        self._statuses.append(status)
        self._fine[task.node.output] = status == 0
        self._script.write(f"\n==> {task.node.output.title}\n".encode(errors="replace"))
        with task.log_file.open("rb") as log:
            shutil.copyfileobj(log, self._script)
        return status
