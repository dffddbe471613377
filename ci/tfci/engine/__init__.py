"""A pipeline's steps, as data. `--dry-run` prints the same objects that a run executes."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tfci.engine.job import Job


@dataclass(frozen=True)
class Ref:
    """A named output of an earlier step, put into `template` at its first `{}`."""

    name: str
    template: str = "{}"

    def fill(self, outputs: Mapping[str, str]) -> str:
        return self.template.replace("{}", outputs.get(self.name, f"<{self.name}>"), 1)


RUN_FOLDER = "run folder"
Word = str | Path | Ref


@dataclass(frozen=True, eq=False)
class Command:
    argv: Sequence[Word]
    cwd: Path | None = None
    """By default the project's root."""
    env: Mapping[str, str] = field(default_factory=dict)
    stdout: Path | None = None
    """A file that takes the output in place of the log."""
    on_host: bool = False
    """Run with the caller's own environment, and not in the build environment."""
    when: str = ""
    """The condition, in words, if the step does not always run this command."""
    reporting: Sequence[Word] = ()
    """The words of `argv` that only serve our reports, which a user need not repeat."""

    def words(self, outputs: Mapping[str, str]) -> list[str]:
        return [word.fill(outputs) if isinstance(word, Ref) else str(word) for word in self.argv]

    def without_reporting(self) -> Command:
        return replace(self, argv=[word for word in self.argv if word not in self.reporting])

    def line(self, outputs: Mapping[str, str]) -> str:
        variables = [f"{name}={value}" for name, value in self.env.items()]
        return shlex.join([*(["env", *variables] if variables else []), *self.words(outputs)])


def run_commands(job: Job) -> None:
    for command in job.step.commands:
        job.execute(command)


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    name: str
    does: str
    commands: Sequence[Command] = ()
    """All that `action` may execute."""
    action: Callable[[Job], None] = run_commands
    lane: str = ""
    """A failure ends its own lane only. One in a step without a lane ends the run."""
    off: str = ""
    """Why the step is turned off, if it is."""
    off_as: Literal["off", "not run"] = "off"
    """What it is then called: "not run" if it needs hardware, and is no gate that was lifted."""
    inputs: Callable[[Job], object] | None = None
    """What the result depends on, besides the commands and the tools. None: never cached."""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.lane})" if self.lane else self.name


def describe(steps: Sequence[Step]) -> str:
    lines = []
    for step in steps:
        lines.append(f"# {step.title}: {f'{step.off_as} ({step.off})' if step.off else step.does}")
        for command in () if step.off else step.commands:
            remarks = ", ".join(
                filter(None, ["on the host" if command.on_host else "", command.when])
            )
            lines.append(command.line({}) + (f"  # {remarks}" if remarks else ""))
    return "\n".join(lines)
