"""Builds a wheel with the project's own PEP 517 backend."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tfci.backends import Built, Installed, Purpose, Sdist, WheelJob, pip_settings
from tfci.backends.pep517.compiler_cache import CompilerCache
from tfci.backends.pep517.doctor import TryCompiler
from tfci.backends.pep517.inside.request import Exchange
from tfci.backends.pep517.recipe import BUILD_TOOLS, Recipe, prepare
from tfci.backends.pep517.requires import pin_group
from tfci.backends.pep517.sharing import may_serve_several
from tfci.backends.pep517.source import CopySource, Source
from tfci.backends.pep517.source_copy import SourceCopy
from tfci.backends.pep517.steps import (
    AskRequirements,
    BuildSdist,
    BuildWheel,
    ChooseWheel,
    RebuildWheel,
)
from tfci.backends.requirements import Python
from tfci.backends.testing import add_tests
from tfci.base.errors import UsageError
from tfci.engine.graph import Maybe, Output
from tfci.engine.plan import Lane, Plan
from tfci.engine.store import Blob
from tfci.platforms import split_variant
from tfci.runner.layout import Groups, Layout, Mounts
from tfci.settings import Settings, variables
from tfci.toolchain import lock as lock_file
from tfci.toolchain.lock import Group, Lock, PypiPackage

_NO_LIBRARY = re.compile(
    rf"cc|tools|{BUILD_TOOLS}|bazel|podman|lint|buildbox|sysroot_.*|py3\d+t?(-test|-build)?"
)
_AFTER_BEFORE_ALL = "after-before-all"
_FOR_GIT = re.compile(r"PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG\w*")


def groups(settings: Settings, lock: Lock) -> Groups:
    """A build gets the compiler, each group that the project has locked, and those that it names."""
    # Reading a lock takes time, and most projects have none of their own.
    shipped = lock_file.load().groups if settings.toolchain.lock.exists() else lock.groups
    libraries = [
        name
        for name, group in lock.groups.items()
        if group != shipped.get(name) and not split_variant(name)[1]
    ]
    # The default names conda's pybind11, which would hide the one that the project requires.
    if settings.origin(variables.Tools.groups) != "default":
        libraries += settings.toolchain.groups
    libraries = [name for name in dict.fromkeys(libraries) if not _NO_LIBRARY.fullmatch(name)]
    return Groups(programs=[BUILD_TOOLS], built_with=["cc", *libraries])


class Pep517:
    def __init__(self, layout: Layout, arguments: Sequence[str]) -> None:
        if not layout.settings.project.has_python_build:
            raise UsageError(
                f"{layout.root} has no pyproject.toml, setup.py, WORKSPACE or MODULE.bazel.",
                hint="Run tfci in your project's folder, or start a project with `tfci init`.",
            )
        if arguments:
            raise UsageError(
                f"What follows -- is for Bazel, which does not build this: {shlex.join(arguments)}",
                hint=f"Give the backend its options in {variables.Build.config_settings}.",
            )
        self._layout = layout
        self._source: Output[Source] | None = None
        self._builds: list[Output[Built]] = []
        self._rebuilds: list[Output[Built]] = []
        # pip runs in the container for a hook, and for a requirement that has no wheel.
        folders = pip_settings.local_folders(layout.toolchain.environ)
        # The checkout is mounted already, and must stay writable.
        apart = [folder for folder in folders if not folder.is_relative_to(layout.root)]
        self._cache = CompilerCache.of(layout.settings)
        self.mounts = Mounts(read_only=apart, writable=[self._cache.folder] if self._cache else [])

    def set_up(self, plan: Plan, purpose: Purpose) -> None:
        plan.warnings += _without_a_variant(self._layout)
        if purpose == "doctor":
            step = TryCompiler(Recipe.of(self._layout, self._layout.settings))
            plan.first("compiler", "compile and run a C++ program, as a build would", step)

    def build(self, job: WheelJob) -> Output[Built]:
        _refuse_what_only_bazel_does(job)
        step = replace(self._build_step(BuildWheel, job, self._builds), cache=self._cache)
        if step.recipe.before_all:
            step = replace(step, after_before_all=self._layout.work / _AFTER_BEFORE_ALL)
        does = "run the project's build backend"
        self._builds.append(self._add_build(job, "build", does, step))
        return self._builds[-1]

    def rebuild(self, job: WheelJob, *, after: Output[object]) -> Output[Built]:
        step = self._build_step(RebuildWheel, job, self._rebuilds)
        does = "build the wheel again, with no cache"
        self._rebuilds.append(self._add_build(job, "rebuild", does, step, after=[after]))
        return self._rebuilds[-1]

    def tests(
        self,
        job: WheelJob,
        wheel: Output[Blob],
        installed: Output[Installed],
        *,
        after: Output[object],
    ) -> list[Output[object]]:
        place = SourceCopy.of(self._copy_source(job.lane.plan), Recipe.of(job.layout, job.settings))
        return add_tests(job, wheel, place)

    def sdist(self, lane: Lane, settings: Settings) -> Output[Sdist]:
        """Add the step that makes the source archive, with the Python that `settings` name."""
        python = settings.general.python
        step = BuildSdist(
            source=self._copy_source(lane.plan),
            recipe=Recipe.of(self._layout, settings).without_hooks(),
            python=Python.of_host(self._layout, python),
            pins=self._pins(python),
            is_release=settings.general.release,
        )
        return lane.add("build", f"make the source archive, with Python {python}", step)

    def ask(self, lane: Lane) -> Output[tuple[str, ...]]:
        """Add the steps that find out all the build requirements, whatever the lock pins."""
        layout = self._layout
        step = AskRequirements(
            source=self._copy_source(lane.plan),
            recipe=Recipe.of(layout, layout.settings),
            python=Python.of_host(layout, layout.settings.general.python),
        )
        return lane.add("build requirements", "ask the backend what it needs", step)

    @contextlib.contextmanager
    def with_tools(self, command: Sequence[str]) -> Iterator[list[str]]:
        """Yield a command that runs `command` in the checkout, with the tools that a build has."""
        layout = self._layout
        recipe = Recipe.of(layout, layout.settings)
        with tempfile.TemporaryDirectory(dir=layout.work) as folder:
            exchange = Exchange(Path(folder))
            prepare(exchange, recipe.request(name="shell", project=layout.root))
            exchange.pip_config.write_text(pip_settings.read(layout.toolchain))
            yield [*map(str, recipe.start(exchange.root)), *command]

    def _add_build(
        self,
        job: WheelJob,
        name: str,
        does: str,
        step: BuildWheel,
        *,
        after: Sequence[Output[object]] = (),
    ) -> Output[Built]:
        if step.recipe.hooks():
            # Hooks may write anywhere, and what before-all makes may name the build folder.
            return job.lane.add(name, does, step, after=after, queue="hooks")
        step = replace(step, folder_name=f"build-{job.python}")
        if not step.earlier or may_serve_several(job.settings):
            return job.lane.add(name, does, step, after=after)
        own = job.lane.add(name, does, replace(step, earlier=()), after=after)
        choose = ChooseWheel(own=own, earlier=step.earlier, python=job.python)
        return job.lane.add(f"choose {name}", "take an earlier wheel, if one suits", choose)

    def _build_step(
        self, kind: type[BuildWheel], job: WheelJob, earlier: Sequence[Output[Built]]
    ) -> BuildWheel:
        layout = self._layout
        return kind(
            source=self._copy_source(job.lane.plan),
            recipe=Recipe.of(layout, job.settings),
            python=Python.of_host(layout, job.python),
            pins=self._pins(job.python),
            sdist=job.sdist,
            earlier=tuple(map(Maybe, earlier)),
            is_release=job.settings.general.release,
        )

    def _pins(self, python: str) -> tuple[PypiPackage, ...]:
        return tuple(self._layout.toolchain.lock.groups.get(pin_group(python), Group()).pypi)

    def _copy_source(self, plan: Plan) -> Output[Source]:
        if self._source is None:
            layout, environ = self._layout, self._layout.toolchain.environ
            for_git = {name: text for name, text in environ.items() if _FOR_GIT.fullmatch(name)}
            # The locked git serves on a machine that has none.
            locked_git = layout.toolchain.prefix(BUILD_TOOLS) / "bin"
            for_git["PATH"] = f"{environ.get('PATH', os.defpath)}:{locked_git}"
            step = CopySource(
                root=layout.root,
                without=(layout.settings.output_dir, layout.settings.cache.root),
                git_environ=for_git,
                outdates=layout.work / _AFTER_BEFORE_ALL,
            )
            self._source = plan.lane().add("source", "copy the source, for builds to run in", step)
        return self._source


def _without_a_variant(layout: Layout) -> list[str]:
    target = layout.target.name
    return [
        f"The lock has no {group} for {target}, so the build gets only its programs. "
        f"For its libraries, run `tfci lock --group {group} --target {target}`."
        for group in layout.wanted.built_with
        if layout.emulation and layout.for_target(group) == group
    ]


def _refuse_what_only_bazel_does(job: WheelJob) -> None:
    settings, wheel = job.settings, variables.Wheel
    if settings.target.system != "linux":
        raise settings.refusal(
            variables.Platform.target,
            f"is {settings.target.name}, but the pep517 backend builds only for Linux",
            hint="Use the env file linux_x86 or linux_arm64. Builds for other platforms need Bazel.",
        )
    version = "The project's backend decides the version: set it there, or with a git tag."
    name = "The project's backend decides the name: set it in pyproject.toml."
    for variable, is_set, hint in (
        (wheel.version_suffix, settings.wheel.version_suffix, version),
        (wheel.nightly, settings.wheel.nightly, version),
        (wheel.name_args, settings.wheel.name_args, name),
        (wheel.more_names, settings.wheel.more_names, name),
    ):
        if is_set:
            raise settings.refusal(variable, "cannot be honoured by the pep517 backend", hint=hint)
