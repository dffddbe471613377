"""What every pipeline starts with: a backend, a layout, and the steps that make the runner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Generic, TypeVar

from tfci.backends import Backend, Purpose
from tfci.base.sizes import format_size
from tfci.base.text import count
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work
from tfci.pipelines import checks, machine
from tfci.platforms import DEFAULT
from tfci.runner.image import own_tag
from tfci.runner.layout import Layout, Mounts
from tfci.runner.runner import open_runner
from tfci.settings import Settings
from tfci.toolchain import Toolchain

if TYPE_CHECKING:
    from tfci.backends.bazel.wheel import Bazel

_B_co = TypeVar("_B_co", bound=Backend, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the command line says to every pipeline."""

    name: str
    settings: Settings
    toolchain: Toolchain
    arguments: Sequence[str] = ()
    """What follows `--`."""
    force: bool = False
    dry_run: bool = False

    @property
    def afresh(self) -> bool:
        """Whether no earlier gate or test result may count."""
        return self.force or self.settings.general.release


@dataclass(frozen=True)
class Pipeline(Generic[_B_co]):
    plan: Plan
    layout: Layout
    backend: _B_co


def start(
    request: Request,
    *,
    pythons: Sequence[str] = (),
    purpose: Purpose = "build",
    programs: Sequence[str] = (),
) -> Pipeline[Backend]:
    """Return a plan with only its set-up, for the backend that the settings choose.

    `programs` are further groups for a project's own backend.
    """
    settings, toolchain = request.settings, request.toolchain
    if settings.build.backend == "bazel":
        return start_bazel(request, pythons=pythons, purpose=purpose)
    # Like a subcommand, each backend is large, and a project needs only one.
    from tfci.backends import pep517

    groups = pep517.groups(settings, toolchain.lock)
    groups = replace(groups, programs=[*groups.programs, *programs])
    layout = Layout(settings, toolchain, pythons or [settings.general.python], groups)
    return _with_set_up(request, layout, pep517.Pep517(layout, request.arguments), purpose)


def start_bazel(
    request: Request, *, pythons: Sequence[str] = (), purpose: Purpose = "build"
) -> Pipeline[Bazel]:
    from tfci.backends.bazel import workspace
    from tfci.backends.bazel.wheel import Bazel

    settings, toolchain = request.settings, request.toolchain
    groups = workspace.groups(settings, toolchain)
    layout = Layout(settings, toolchain, pythons or [settings.general.python], groups)
    return _with_set_up(request, layout, Bazel(layout, request.arguments), purpose)


_B = TypeVar("_B", bound=Backend)


def _with_set_up(request: Request, layout: Layout, backend: _B, purpose: Purpose) -> Pipeline[_B]:
    plan, target = Plan(request.name), layout.target
    plan.warnings += layout.settings.warnings
    plan.notes += layout.settings.notes
    limits = checks.check_project(layout, dry_run=request.dry_run)
    if layout.settings.project.official:  # Its files were not written for tfci, and are not wrong.
        plan.notes += limits
    else:
        plan.warnings += limits
    if target.name != DEFAULT:
        plan.first(
            "platform", f"check that this host can build for {target.status}", CheckHost(layout)
        )
    does = f"check the disk, install {', '.join(layout.groups)}"
    plan.first("toolchain", does, InstallToolchain(layout))
    plan.first("preflight", _place(layout), StartRunner(layout, backend.mounts))
    backend.set_up(plan, purpose)
    return Pipeline(plan, layout, backend)


def _place(layout: Layout) -> str:
    container = layout.settings.container
    if not container.enabled:
        return "use the host, and no image"
    image = container.image or f"{own_tag(layout.toolchain)}, which is made from the lock"
    return f"start or reuse a container of the image {image}"


@dataclass(frozen=True)
class CheckHost(Step[None]):
    reuse = Reuse.NEVER

    layout: Layout

    def run(self, work: Work) -> None:
        target = self.layout.target
        machine.check_host(self.layout)
        work.account.note = target.status
        if target.how:
            work.account.remarks.append(f"What is built for {target.title} runs {target.how}.")


@dataclass(frozen=True)
class InstallToolchain(Step[None]):
    reuse = Reuse.NEVER

    layout: Layout
    groups: Sequence[str] = ()
    """By default the layout's."""

    def run(self, work: Work) -> None:
        toolchain, groups = self.layout.toolchain, self.groups or self.layout.groups
        machine.check_host(self.layout)
        machine.check_gpu(self.layout)
        machine.check_disk(self.layout, groups)
        with work.run.observer.paused():
            toolchain.need_packages()
            installed = toolchain.ensure(*groups)
        work.account.note = f"installed {', '.join(installed)}" if installed else "in the cache"


@dataclass(frozen=True)
class StartRunner(Step[None]):
    reuse = Reuse.NEVER

    layout: Layout
    mounts: Mounts

    def run(self, work: Work) -> None:
        run = work.run
        run.awaits_engine.set()
        with run.observer.paused():
            opened = open_runner(self.layout, self.mounts, run.record.engine)
            runner = run.runner = run.resources.enter_context(opened)
        resources = f"{count(runner.cpus, 'CPU')} and {format_size(runner.memory)}"
        work.account.note = f"{runner.engine}; {resources}"
