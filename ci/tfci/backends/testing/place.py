"""Where a project's tests run. That is all that differs between the backends."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from tfci.engine.command import Command
from tfci.engine.step import Work


class Place(Protocol):
    """It is a field of the step, so it is a frozen dataclass."""

    def project(self, work: Work) -> Path:
        """Return the folder that `{project}` stands for. It is called once."""

    def share_bytecode(self, work: Work, site: Path, *, locked: Path, without: str) -> None:
        """Let the packages in `site`, but for the one named, use bytecode of earlier runs."""

    def around(self, command: Command) -> Command:
        """Return the command that runs one of the user's in this place."""

    def attempt(self, work: Work, command: Command) -> int:
        """Run a command that `around` gave, and return its exit status."""


@dataclass(frozen=True)
class Checkout:
    """The tests run on the checkout itself, which may be too large to copy."""

    root: Path

    def project(self, work: Work) -> Path:
        return self.root

    def share_bytecode(self, work: Work, site: Path, *, locked: Path, without: str) -> None:
        """No bytecode is written here."""

    def around(self, command: Command) -> Command:
        return replace(command, env={**command.env, "PYTHONDONTWRITEBYTECODE": "1"})

    def attempt(self, work: Work, command: Command) -> int:
        return work.attempt(command)
