"""Bisection. It holds no lock on the user's checkout, in which work may go on meanwhile."""

from __future__ import annotations

import contextlib
import datetime
import functools
import shlex
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from tfci import __version__
from tfci.backends.stop import stop_environment
from tfci.base.errors import EXIT_INTERRUPTED, CheckError, MachineError, TfciError, UsageError
from tfci.base.files import locked, remove_tree, write_text
from tfci.base.text import count, one_line, printable
from tfci.engine import output
from tfci.engine import record as run_record
from tfci.engine.log import StepLog
from tfci.engine.record import Failure, RunRecord, StepRecord
from tfci.engine.shared import Observer
from tfci.pipelines.bisect.caller import Caller
from tfci.pipelines.bisect.history import History
from tfci.pipelines.bisect.script import Script
from tfci.pipelines.bisect.verdict import Verdict, judge
from tfci.runner.runner import CHECKOUT_FILE

_MOST_SUSPECTS = 20


class Bisection:
    def __init__(
        self, caller: Caller, history: History, script: Script, *, build_failures: bool
    ) -> None:
        self._caller, self._history, self._script = caller, history, script
        self._settings = caller.settings
        self._failing = ("bad", "does not build") if build_failures else ("bad",)
        now = datetime.datetime.now(datetime.timezone.utc)
        self._began = time.monotonic()
        self._record = RunRecord(
            id=output.run_id("bisect", now),
            pipeline="bisect",
            command=shlex.join(["tfci", *caller.command_line]),
            tfci_version=__version__,
            started=now.isoformat(timespec="seconds"),
            settings=self._settings.shown(),
        )
        self._folder = self._settings.output_dir / output.RUNS / self._record.id
        self._steps: dict[str, StepRecord] = {}

    def describe(self) -> str:
        history, suspects = self._history, len(self._history.suspects())
        runs = count((suspects - 1).bit_length(), "run")
        lines = [
            f"# worktree: {history.tree}",
            f"# must pass: {history.title(history.good)}",
            f"# must fail: {history.title(history.bad)}",
            f"# then about {runs} over {count(suspects, 'commit')}, with uploads off",
            shlex.join(self._script.argv),
        ]
        return self._shown("\n".join(lines))

    def run(self, live: Observer) -> int:
        record = self._record
        with self._workplace(live):
            record.exit_code, record.verdict = EXIT_INTERRUPTED, "interrupted"
            try:
                record.notes.append(self._search(live))
                record.exit_code, record.verdict = 0, "passed"
                live.say(f"\n{self._shown(record.notes[-1])}")
            except TfciError as error:
                record.notes.append(error.message)
                record.exit_code, record.verdict = error.exit_code, "failed"
                raise
            finally:
                record.seconds = round(time.monotonic() - self._began, 3)
                output.save_record(output.masked(record, self._settings.mask), self._folder)
        return 0

    def _shown(self, text: str) -> str:
        return printable(self._settings.mask(text))

    @contextlib.contextmanager
    def _workplace(self, live: Observer) -> Iterator[None]:
        history, cache = self._history, self._settings.cache
        work, its_work = cache.work(history.root), cache.work(history.project)
        cache.create()
        output.create_output_dir(self._settings.output_dir)
        waiting = "Waiting for another bisection of this checkout..."
        with (
            cache.using(work),
            cache.using(its_work),
            locked(cache.lock_file(work, "bisect"), on_wait=lambda: live.say(waiting)),
            locked(self._folder / output.LOCK),
            contextlib.ExitStack() as stack,
        ):
            write_text(work / CHECKOUT_FILE, str(history.root))
            (self._folder / "logs").mkdir()
            # The worktree's Bazel state stays for next time, but no server outlives its folder.
            stop_environment(self._caller.open_toolchain, its_work)
            stack.callback(remove_tree, self._script.output_dir)
            stack.enter_context(history.worktree())
            stack.callback(stop_environment, self._caller.open_toolchain, its_work)
            yield

    def _search(self, live: Observer) -> str:
        history = self._history
        self._check_ends(live)
        while commit := history.next_commit():
            kind = self._try(commit, live).kind
            history.mark(
                commit, "bad" if kind in self._failing else "good" if kind == "good" else "skip"
            )
        suspects, step = history.suspects(), self._steps[history.bad]
        assert step.failure is not None
        failure = [*step.failure.cause.splitlines(), f"Log: {self._folder / step.log}"]
        if len(suspects) > 1:
            lines = [f"Skipped commits hide the first bad one. It is one of these {len(suspects)}:"]
            lines += [f"  {history.title(commit)}" for commit in suspects[:_MOST_SUSPECTS]]
            raise CheckError("\n".join(lines), hint="\n".join(["The newest fails with:", *failure]))
        heading = history.show(history.bad, "The first bad commit is %H%n  %s%n  %an, %as")
        return "\n".join([heading, "It fails with:", *(f"  {line}" for line in failure)])

    def _check_ends(self, live: Observer) -> None:
        history = self._history
        for end, commit, wanted in (
            ("bad", history.bad, self._failing),
            ("good", history.good, ("good",)),
        ):
            verdict = self._try(commit, live)
            if verdict.kind not in wanted:
                outcome = {"good": "passes", "bad": "fails"}.get(verdict.kind, verdict.kind)
                fix = f"Name another {end} commit, or mend the script."
                if (end, verdict.kind) == ("bad", "does not build"):
                    fix = "To find the commit that broke the build, add --build-failures."
                raise UsageError(
                    f"The {end} commit, {history.title(commit)}, {outcome}. {verdict.cause}".strip(),
                    hint=f"{fix}\nLog: {self._folder / self._steps[commit].log}",
                )

    def _try(self, commit: str, live: Observer) -> Verdict:
        """Raise `MachineError` for a fault that says nothing about the commit."""
        name = f"{len(self._steps) + 1:02}-{commit[:12]}"
        step = StepRecord(
            name=self._settings.mask(self._history.title(commit)),
            status="interrupted",
            start=round(time.monotonic() - self._began, 3),
            commands=[shlex.join(self._script.argv)],
            log=f"logs/{name}.log",
        )
        self._steps[commit] = step
        self._record.steps.append(step)
        live.begin(step.name)
        try:
            with (self._folder / step.log).open("wb", buffering=0) as file:
                log = StepLog(
                    [file], self._settings.mask, show=functools.partial(live.output, step.name)
                )
                verdict = self._run_script(commit, log, self._folder / name)
            step.note = verdict.kind
            step.status = "passed" if verdict.kind == "good" else "not run"
            if verdict.kind in self._failing:
                step.status = "failed"
                step.failure = Failure(cause=verdict.cause, excerpt=log.last_lines())
        finally:
            step.seconds = round(time.monotonic() - self._began - step.start, 3)
            live.end(step)
        if verdict.kind == "machine":
            ends = f"--good {self._history.newest_good[:12]} --bad {self._history.bad[:12]}"
            raise MachineError(
                f"A fault of the machine stopped the bisection at {step.name}. {verdict.cause}",
                hint=f"Mend that, and go on with {ends}.\nLog: {self._folder / step.log}",
            )
        said = "skipped, as it " if step.status == "not run" else ""
        reason = f": {verdict.cause.splitlines()[0]}" if verdict.cause else ""
        live.say(
            one_line(
                self._settings.mask(f"  {commit[:12]} {said}{verdict.kind}{reason}"), limit=200
            )
        )
        return verdict

    def _run_script(self, commit: str, log: StepLog, reports: Path) -> Verdict:
        out = self._script.output_dir
        self._history.check_out(commit)
        try:
            environ = self._script.environ()
        except UsageError as error:
            log.say(error.message)
            return Verdict("cannot be tested", error.message)
        # The folder itself stays, as a container has it mounted.
        for stale in (out / "run.json", out / output.RUNS, out / output.PREVIOUS):
            remove_tree(stale)
        try:
            status = self._script.run(environ, log.write)
        finally:
            log.flush()
        record = None
        with contextlib.suppress(UsageError, FileNotFoundError):
            record = run_record.load(out / "run.json")
            shutil.move(out / output.RUNS / record.id, reports)
        return judge(status, record, log.last_lines(1))
