"""One step while it runs: its thread, its log, and what it adds to the run's record."""

from __future__ import annotations

import contextlib
import heapq
import re
import time
from collections.abc import Sequence

from tfci.base import cancel
from tfci.base.errors import EXIT_INTERRUPTED, BuildError, MachineError, TfciError
from tfci.base.files import fingerprint
from tfci.engine.graph import Output
from tfci.engine.log import StepLog
from tfci.engine.plan import Node
from tfci.engine.record import BuildStats, Failure
from tfci.engine.shared import Shared
from tfci.engine.step import Work

_SLOWEST = 15


class Task:
    """`run` may have a thread of its own. Only `begin` and `end` touch the run's record."""

    def __init__(
        self, node: Node, number: int, shared: Shared, upstream: Sequence[Output[object]], cpus: int
    ) -> None:
        self.node, self.cpus, self._shared = node, cpus, shared
        self.scope = cancel.Scope()
        self.began = time.monotonic()
        self.error: BaseException | None = KeyboardInterrupt()
        """Why it did not pass. Until `run` has returned, it counts as interrupted."""
        self._result: object = None
        self._reused = False
        title = node.output.title
        slug = re.sub(r"[^A-Za-z0-9.]+", "-", title).strip("-")
        self._record = shared.records[node.output]
        self._log_name = f"logs/{number:02}-{slug}.log"
        self.log_file = shared.folder / self._log_name
        self._stream = self.log_file.open("wb", buffering=0)
        log = StepLog(
            [self._stream], shared.mask, show=lambda text: shared.observer.output(title, text)
        )
        self._work = Work(
            node.step,
            shared,
            output=node.output,
            # Two titles may have one slug, as "a_b" and "a-b" do.
            scratch=shared.scratch / f"{slug[:60]}-{fingerprint(title)[:4]}",
            log=log,
            cpus=cpus,
            upstream=upstream,
        )

    def begin(self, run_began: float) -> None:
        self._record.log = self._log_name
        self._record.start = round(self.began - run_began, 3)
        self._record.status = "interrupted"
        self._shared.observer.begin(self._record.name)

    def run(self) -> None:
        try:
            self._result, self._reused = self._work.perform()
            self.error = None
        except OSError as error:
            self.error = MachineError.from_os_error(error)
        except BaseException as error:  # `end` raises a bug again, in the scheduler's thread.
            self.error = error
        if isinstance(self.error, TfciError):
            self._work.excerpt = self._work.excerpt or self._work.log.last_lines()
            with contextlib.suppress(OSError):
                self._work.log.say(f"error: {self.error.message}")
        self._stream.close()

    def end(self) -> int:
        """Enter the outcome in the record, and return the exit status that it stands for."""
        record, work, error = self._record, self._work, self.error
        record.seconds = round(time.monotonic() - self.began, 3)
        record.note, record.findings = work.account.note, list(work.account.findings)
        record.commands = list(work.executed)
        self._add_to_run()
        if error is None:
            record.status = "cached" if self._reused else "passed"
            self._shared.results[self.node.output] = self._result
        elif isinstance(error, TfciError):
            record.status = "failed"
            record.failure = Failure(
                cause=error.message,
                fix=error.hint,
                excerpt=work.excerpt,
                reproduce=work.reproduce or self._shared.record.command,
                unbuilt=isinstance(error, BuildError),
            )
        self._shared.observer.end(record)
        if error is None:
            return 0
        if isinstance(error, TfciError):
            return error.exit_code
        if isinstance(error, KeyboardInterrupt):
            return EXIT_INTERRUPTED
        raise error

    def _add_to_run(self) -> None:
        run, work = self._shared.record, self._work
        run.notes += [remark for remark in work.account.remarks if remark not in run.notes]
        run.tests += work.account.tests
        run.left_out += work.left_out
        run.artifacts += work.artifacts
        actions = [*run.build.slowest, *work.stats.slowest]
        run.build = BuildStats(
            executed=run.build.executed + work.stats.executed,
            cache_hits=run.build.cache_hits + work.stats.cache_hits,
            remote_hits=run.build.remote_hits + work.stats.remote_hits,
            remote_executed=run.build.remote_executed + work.stats.remote_executed,
            slowest=heapq.nlargest(_SLOWEST, actions, key=lambda action: action.seconds),
        )
