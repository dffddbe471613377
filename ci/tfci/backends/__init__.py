"""A backend gives the steps that build a wheel, and those that test it. All else is shared."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from tfci.engine.graph import Output
from tfci.engine.plan import Lane, Plan
from tfci.engine.store import Blob, Folder
from tfci.runner.layout import Layout, Mounts
from tfci.settings import Settings

Purpose = Literal["build", "doctor", "shell"]
"""What a set-up is for. The last two run no other step."""


@dataclass(frozen=True, kw_only=True)
class WheelJob:
    """One wheel's way through the pipeline: one Python and one distribution name."""

    lane: Lane
    settings: Settings
    """Those of this Python. The layout has those of the first."""
    layout: Layout
    extra_name: str = ""
    version_suffix: str = ""
    afresh: bool = False
    """Whether no earlier test result may count."""
    sdist: Output[Sdist] | None = None
    """What to build the wheel from, if not the checkout."""

    @property
    def python(self) -> str:
        return self.settings.general.python

    @property
    def folder(self) -> Path:
        """Where the wheel is installed."""
        return self.layout.wheel_dir("-".join(filter(None, [self.python, self.extra_name])))


@dataclass(frozen=True)
class Built:
    """A wheel as it was built, before its repair."""

    wheel: Blob
    requirements: tuple[Blob, ...] = ()
    """The wheels that were installed to build it. The receipt lists them."""
    libraries: tuple[Blob, ...] = ()
    """Shared libraries that only the build had, for the repair to graft."""
    sdist_sha256: str = ""
    """The source archive that it was built from, if any."""


@dataclass(frozen=True)
class Sdist:
    """A source archive, named NAME-VERSION.tar.gz."""

    archive: Blob
    requirements: tuple[Blob, ...] = ()

    @property
    def version(self) -> str:
        return self.archive.name.removesuffix(".tar.gz").rpartition("-")[2]


@dataclass(frozen=True)
class Installed:
    """The final wheel, in a clean venv with only what it depends on."""

    wheel: Blob
    folder: Folder

    @property
    def venv(self) -> Path:
        return self.folder.path / "venv"

    @property
    def manifest(self) -> Path:
        """Says what is installed where, and which modules the wheel has."""
        return self.folder.path / "installed.json"


class Backend(Protocol):
    """It is made from a layout and the words after `--`, and refuses what it cannot honour."""

    @property
    def mounts(self) -> Mounts: ...

    def set_up(self, plan: Plan, purpose: Purpose) -> None:
        """Add to the set-up what it needs once the runner is there."""

    def build(self, job: WheelJob) -> Output[Built]:
        """Add the steps that build the wheel. It is called for each job, in their order."""

    def rebuild(self, job: WheelJob, *, after: Output[object]) -> Output[Built]:
        """Add the steps that build it again, in another folder and with no cache."""

    def tests(
        self,
        job: WheelJob,
        wheel: Output[Blob],
        installed: Output[Installed],
        *,
        after: Output[object],
    ) -> list[Output[object]]:
        """Add the steps that test the final wheel, and return those that the receipt names.

        Tests that use `installed`, and not a venv of their own, come `after` its import.
        """
