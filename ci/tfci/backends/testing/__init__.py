"""The project's own tests of the installed wheel, by a command."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends import Installed, WheelJob
from tfci.backends.shell import shell_command
from tfci.engine.command import SCRATCH, Command
from tfci.engine.graph import Output
from tfci.engine.step import Reuse, Step, Work


def add_test_command(
    job: WheelJob, installed: Output[Installed], *, after: Output[object]
) -> list[Output[object]]:
    if not job.settings.tests.command:
        return []
    step = RunTestCommand(installed, job.settings.tests.command, job.layout.root, job.folder)
    does = "run the project's own test command in the venv"
    return [job.lane.add("test command", does, step, after=[after])]


@dataclass(frozen=True)
class RunTestCommand(Step[None]):
    reuse = Reuse.NEVER

    installed: Output[Installed]
    text: str
    root: Path
    folder: Path

    def commands(self) -> Sequence[Command]:
        path = f"{self.folder / 'test-venv' / 'bin'}:{self.folder / 'venv' / 'bin'}:{{PATH}}"
        env = {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        return [shell_command(self.text, {"project": self.root}, cwd=SCRATCH, env=env)]

    def run(self, work: Work) -> None:
        work.execute(self.commands()[0], failure="The test command failed")
