"""A step, which is a frozen value that names all that it depends on, and what it works with."""

from __future__ import annotations

import abc
import contextlib
import enum
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Generic, Literal, TypeVar, cast

from tfci.base import cancel
from tfci.base.errors import FULL_DISK_HINT, CheckError, MachineError
from tfci.base.files import remove_tree
from tfci.base.findings import Finding, errors
from tfci.engine.command import RUN_FOLDER, SCRATCH, Command, Ref, Word, fill
from tfci.engine.graph import Maybe, Output
from tfci.engine.keys import key_of
from tfci.engine.log import StepLog
from tfci.engine.output import masked
from tfci.engine.record import ArtifactRecord, BuildStats, LeftOut, StepRecord
from tfci.engine.shared import Shared
from tfci.engine.store import Account, Blob, Entry
from tfci.runner.runner import Place, Runner

_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)


class Reuse(enum.Enum):
    """When a result in the store may stand for running the step."""

    NEVER = enum.auto()
    """The step depends on more than its fields, or has an effect besides its result."""
    UNLESS_FORCED = enum.auto()
    """`--force` and a release run it again."""
    WITHIN_KIND = enum.auto()
    """For a build. `--force` runs it again, and a release reuses only what a release made."""
    ALWAYS = enum.auto()
    """For a download, which a rerun must not need the network for, whatever its engine."""


@dataclass(frozen=True, kw_only=True)
class Needs:
    cpus: Literal["one", "compilers", "all"] = "one"
    """With "compilers" it gets one, and its compilers share all that other steps leave free."""
    memory: int = 256 << 20
    """In bytes, for each CPU that it uses."""
    urgent: bool = False
    """Whether it starts before other ready steps, because it is long or leads to one that is."""
    queue: str = ""
    """Steps that name the same queue run one at a time, in the order of the plan."""


class Step(abc.ABC, Generic[_T_co]):
    """Each step is a frozen dataclass of plain values and of other steps' `Output`s.

    Its key is the hash of those fields, so `run` must read nothing else. A result that may be
    reused is made of frozen dataclasses, tuples, texts, numbers, paths, `Blob`s and `Folder`s.
    """

    reuse: ClassVar[Reuse] = Reuse.UNLESS_FORCED
    needs: ClassVar[Needs] = Needs()

    def commands(self) -> Sequence[Command]:
        """Return all that `run` may execute, with the commands of the steps that it includes."""
        return ()

    @abc.abstractmethod
    def run(self, work: Work) -> _T_co:
        """Return the result, or raise `TfciError`."""


class Work:
    """One step's view of the run: its inputs, a scratch folder, the runner and its log."""

    def __init__(
        self,
        step: Step[object],
        shared: Shared,
        *,
        output: Output[object],
        scratch: Path,
        log: StepLog,
        cpus: int = 1,
        upstream: Sequence[Output[object]] = (),
    ) -> None:
        self._step, self._shared, self._output, self._upstream = step, shared, output, upstream
        self._declared = step.commands()
        self._known = {SCRATCH.name: str(scratch)}
        if step.reuse is Reuse.NEVER:
            self._known[RUN_FOLDER.name] = str(shared.folder)
        self.title = output.title
        self.scratch = scratch
        """It has the same path in every run, and stays after a failure."""
        self.log, self.mask, self.cpus = log, shared.mask, cpus
        self.account = Account()
        """The note, findings, remarks and tests that the reports show."""
        self.executed: list[str] = []
        self.left_out: list[LeftOut] = []
        self.artifacts: list[ArtifactRecord] = []
        self.stats = BuildStats()
        self.excerpt = ""
        """What to show if the step fails; by default the end of its log."""
        self.reproduce = ""

    def __getitem__(self, output: Output[_T]) -> _T:
        return cast(_T, self._shared.results[output])

    def maybe(self, edge: Maybe[_T]) -> _T | None:
        """Return the result, or None if that step did not pass."""
        return cast("_T | None", self._shared.results.get(edge.output))

    def keep(self, path: Path, name: str = "") -> Blob:
        """Put a copy of the file into the store."""
        return self._shared.store.keep(path, name or path.name)

    def take(self, blob: Blob, folder: Path | None = None) -> Path:
        """Return a copy of the blob, under its name, by default in the scratch folder."""
        path = (folder or self.scratch) / blob.name
        self._shared.store.copy_out(blob, path)
        return path

    def view(self, blob: Blob, folder: Path | None = None) -> Path:
        """Like `take`, but with no copy, for a file that only this process needs, and only reads."""
        path = (folder or self.scratch) / blob.name
        self._shared.store.link_out(blob, path)
        return path

    def provide(self, ref: Ref, value: str | Path) -> None:
        """Give `ref` its value in this step's commands."""
        self._known[ref.name] = str(value)

    def resolve(self, word: Word) -> str:
        return fill(word, self._known)

    @property
    def runner(self) -> Runner:
        assert self._shared.runner is not None, "the preflight comes first"
        return self._shared.runner

    @property
    def slots(self) -> Path:
        """The folder in which the compilers of a step that needs "compilers" wait for a CPU."""
        return self._shared.slots

    @property
    def tool_cache(self) -> Path | None:
        """A folder that outlives the run, for what only saves time. A forced run gets none."""
        if self.is_forced or self._step.reuse is Reuse.NEVER:
            return None
        return self._shared.scratch / "cache"

    @property
    def is_forced(self) -> bool:
        """Whether a tool's own cache must be passed over. The result may not depend on it."""
        return self._shared.force

    def attempt(self, command: Command) -> int:
        """Execute one of the step's commands, and return its exit status."""
        assert command in self._declared, "a run may only do what --dry-run shows"
        cancel.check()
        line = command.line(self._known)
        self.executed.append(line)
        self.log.say(f"$ {line}")
        self.log.forget_tail()
        self.reproduce = line
        if not command.on_host:
            plain = command.without_reporting().line(self._known)
            self.reproduce = f"{self.tfci_line('shell', '--')} {plain}"
        try:
            return self.runner.run(
                command.words(self._known),
                self.log.write,
                cwd=self._path(command.cwd),
                env={name: self.resolve(value) for name, value in command.env.items()},
                stdout=self._path(command.stdout),
                place=self._place(command),
            )
        finally:
            self.log.flush()

    def _path(self, word: Word | None) -> Path | None:
        return None if word is None else Path(self.resolve(word))

    def _place(self, command: Command) -> Place:
        if command.on_host:
            return "host"
        return "open" if self._step.reuse is Reuse.NEVER else "sealed"

    def execute(self, command: Command, *, failure: str = "", hint: str = "") -> None:
        """Execute a command that must succeed. `failure` says what it means if it does not."""
        status = self.attempt(command)
        if status == 0:
            return
        self.check_disk()
        cause = Path(self.resolve(command.argv[0])).name
        if status < 0:
            cause += f" was killed by signal {-status}."
        else:
            cause += f" exited with status {status}."
        raise CheckError(f"{failure}: {cause}" if failure else cause, hint=hint)

    def check_disk(self) -> None:
        """After a failed command: do not blame the code for a full disk."""
        signs = ("No space left on device", "Disk quota exceeded")
        if any(sign in self.log.tail for sign in signs):
            raise MachineError("The disk is full.", hint=FULL_DISK_HINT)

    def report(self, findings: Iterable[Finding]) -> None:
        """Record a gate's findings, and fail the step if any is an error."""
        findings = list(findings)
        self.account.findings += findings
        for finding in findings:
            self.log.say(f"{finding.severity}: {finding}")
        if found := errors(findings):
            self.log.forget_tail()
            rules = ", ".join(dict.fromkeys(finding.rule for finding in found))
            raise CheckError(f"The {self._output.name} step failed: {rules}.")

    def tfci_line(self, *arguments: str) -> str:
        """Return the line that a user would type to run tfci with this run's settings."""
        return self._shared.tfci_line(*arguments)

    def perform(self) -> tuple[object, bool]:
        """Return the step's result, and whether it came from the store. The scheduler calls it."""
        step, store = self._step, self._shared.store
        if step.reuse is Reuse.NEVER:
            return self._run(), False
        key = self._key()
        is_gate_of_release = step.reuse is Reuse.UNLESS_FORCED and self._shared.is_release
        if step.reuse is Reuse.ALWAYS or not (self._shared.force or is_gate_of_release):
            entry = store.load(key, typing.get_type_hints(step.run)["return"])
            if entry is not None:
                self.account = entry.account
                self.account.tests = [replace(test, cached=True) for test in entry.account.tests]
                return entry.result, True
        store.forget(key)  # If it fails now, its earlier pass must not count for the next run.
        result = self._run()
        cancel.check()
        if self._key() == key:  # Or else a file that it reads has changed under it.
            store.save(key, Entry(result, masked(self.account, self.mask)))
        return result, False

    def _run(self) -> object:
        remove_tree(self.scratch)
        self.scratch.mkdir(parents=True)
        result = self._step.run(self)
        with contextlib.suppress(OSError):
            remove_tree(self.scratch)
        return result

    def _key(self) -> str:
        is_inside = any(not command.on_host for command in self._declared)
        is_inside &= self._step.reuse is not Reuse.ALWAYS
        is_apart = self._step.reuse is Reuse.WITHIN_KIND and self._shared.is_release
        parts = (self._step, is_inside and self.runner.identity, is_apart)
        return key_of(parts, self._shared.results)

    def include(self, step: Step[_T]) -> _T:
        """Do a part of the work as a step of its own, whose result outlives changes to the rest."""
        assert all(command in self._declared for command in step.commands())
        scratch = self.scratch / type(step).__name__.lower()
        part = Work(
            step, self._shared, output=self._output, scratch=scratch, log=self.log, cpus=self.cpus
        )
        try:
            return cast(_T, part.perform()[0])
        finally:
            self.account.findings += part.account.findings
            self.account.remarks += part.account.remarks
            self.account.tests += part.account.tests
            self.executed += part.executed
            self.stats.executed += part.stats.executed
            self.stats.cache_hits += part.stats.cache_hits
            self.excerpt, self.reproduce = part.excerpt, part.reproduce

    def hint(self, question: object, kind: type[_T]) -> _T | None:
        """Return the answer that was left for `question`. It may be stale, so check it."""
        entry = self._shared.store.load(key_of(question, {}), kind)
        return cast("_T | None", entry and entry.result)

    def leave_hint(self, question: object, answer: object) -> None:
        self._shared.store.save(key_of(question, {}), Entry(answer, Account()))

    @property
    def run(self) -> Shared:
        """The run itself. It is in no key, so only a step that is never reused may have it."""
        assert self._step.reuse is Reuse.NEVER, "a result that is reused must not depend on the run"
        return self._shared

    @property
    def upstream(self) -> Mapping[Output[object], StepRecord]:
        """The records of the set-up, and of all the steps that this one needs."""
        return {output: self.run.records[output] for output in self._upstream}
