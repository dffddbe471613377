"""What a step's action works with: the run, its own record, and its commands."""

from __future__ import annotations

import contextlib
import shlex
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import FULL_DISK_HINT, CheckError, MachineError
from tfci.base.findings import Finding, errors
from tfci.base.network import pip_environment
from tfci.cli.context import Context
from tfci.engine import Command, Ref, Step
from tfci.engine.log import StepLog
from tfci.engine.record import RunRecord, StepRecord
from tfci.report.live import Live
from tfci.runner.layout import Layout
from tfci.runner.runner import Runner
from tfci.settings import Settings


@dataclass
class Run:
    context: Context
    layout: Layout
    record: RunRecord
    folder: Path
    force: bool
    live: Live
    resources: contextlib.ExitStack
    """Closed when the run ends."""
    outputs: dict[str, str] = field(default_factory=dict)
    connected: Runner | None = None
    has_packages: bool = False
    """Whether set-up got far enough for third-party packages to be imported."""

    @property
    def settings(self) -> Settings:
        return self.layout.settings

    @property
    def runner(self) -> Runner:
        assert self.connected is not None, "the preflight comes first"
        return self.connected

    def tfci_line(self, *arguments: str) -> str:
        """Return the line that a user would type to run tfci with this run's settings."""
        shown = self.settings.shown()
        variables = {"TFCI": self.settings.listing} if self.settings.listing else {}
        exported = [n for n, v in self.settings.values.items() if v.origin == "exported"]
        variables |= {n: shown[n] for n in exported if not n.startswith("TFCI_ARTIFACT_")}
        own = self.context.from_checkout and (self.settings.root / "ci" / "tfci.sh").exists()
        words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        return " ".join([*words, "ci/tfci.sh" if own else "tfci", shlex.join(arguments)])


@dataclass
class Job:
    run: Run
    step: Step
    record: StepRecord
    log: StepLog
    outputs: dict[str, str] = field(default_factory=dict)
    products: list[Path] = field(default_factory=list)
    """Files that must be unchanged for a later run to reuse this step's result."""
    excerpt: str = ""
    """What to show if the step fails; by default the end of its log."""
    reproduce: str = ""

    def provide(self, ref: Ref, value: str | Path) -> None:
        self.outputs[ref.name] = self.run.outputs[ref.name] = str(value)

    def path(self, ref: Ref) -> Path:
        return Path(self.run.outputs[ref.name])

    def attempt(self, command: Command) -> int:
        """Execute one of the step's commands, and return its exit status."""
        assert command in self.step.commands, "a run may only do what --dry-run shows"
        line, words = command.line(self.run.outputs), command.words(self.run.outputs)
        self.record.commands.append(line)
        self.log.say(f"$ {line}")
        self.log.forget_tail()
        try:
            if command.on_host:
                self.reproduce = line
                return _run_on_host(words, command, self.run, self.log.write)
            plain = command.without_reporting().line(self.run.outputs)
            self.reproduce = f"{self.run.tfci_line('shell', '--')} {plain}"
            return self.run.runner.run(
                words, self.log.write, cwd=command.cwd, env=command.env, stdout=command.stdout
            )
        finally:
            self.log.flush()

    def execute(self, command: Command, *, failure: str = "", hint: str = "") -> None:
        """Execute a command that must succeed. `failure` says what it means if it does not."""
        status = self.attempt(command)
        if status != 0:
            self.check_disk()
            ending = (
                f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
            )
            name = Path(command.words(self.run.outputs)[0]).name
            raise CheckError(
                f"{failure}: {name} {ending}." if failure else f"{name} {ending}.", hint=hint
            )

    def check_disk(self) -> None:
        """After a failed command: do not blame the code for a full disk."""
        if any(
            sign in self.log.tail for sign in ("No space left on device", "Disk quota exceeded")
        ):
            raise MachineError("The disk is full.", hint=FULL_DISK_HINT)

    def report(self, findings: Iterable[Finding]) -> None:
        """Record a gate's findings, and fail the step if any is an error."""
        findings = list(findings)
        self.record.findings += findings
        for finding in findings:
            self.log.say(f"{finding.severity}: {finding}")
        if found := errors(findings):
            self.log.forget_tail()
            rules = ", ".join(dict.fromkeys(finding.rule for finding in found))
            raise CheckError(f"The {self.step.name} step failed: {rules}.")


def _run_on_host(
    words: list[str], command: Command, run: Run, write: Callable[[bytes], None]
) -> int:
    with subprocess.Popen(
        words,
        cwd=command.cwd or run.settings.root,
        env={**pip_environment(run.context.environ), **command.env},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    ) as child:
        assert child.stdout is not None
        try:
            while data := child.stdout.read(1 << 16):
                write(data)
            return child.wait()
        finally:
            child.kill()
