"""Builds a wheel with the project's own PEP 517 backend."""

from __future__ import annotations

from collections.abc import Sequence

from tfci.backends import Built, Installed, Purpose, WheelJob
from tfci.backends.testing import add_test_command
from tfci.base.errors import UsageError
from tfci.engine.graph import Output
from tfci.engine.plan import Plan
from tfci.runner.layout import Groups, Layout, Mounts
from tfci.settings import Settings
from tfci.toolchain.lock import Lock


def groups(settings: Settings, lock: Lock) -> Groups:
    return Groups(built_with=settings.toolchain.groups)


class Pep517:
    def __init__(self, layout: Layout, arguments: Sequence[str]) -> None:
        if not layout.settings.project.has_python_build:
            raise UsageError(
                f"{layout.root} has no pyproject.toml, setup.py, WORKSPACE or MODULE.bazel.",
                hint="Run tfci in your project's folder, or start a project with `tfci init`.",
            )
        self.mounts = Mounts()

    def set_up(self, plan: Plan, purpose: Purpose) -> None:
        pass

    def build(self, job: WheelJob) -> Output[Built]:
        raise UsageError("The pep517 backend cannot build yet.", hint="Use --from FILE.")

    def rebuild(self, job: WheelJob, *, after: Output[object]) -> Output[Built]:
        return self.build(job)

    def tests(
        self, job: WheelJob, installed: Output[Installed], *, after: Output[object]
    ) -> list[Output[object]]:
        return add_test_command(job, installed, after=after)
