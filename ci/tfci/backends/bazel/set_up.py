"""The step that gives the runner a `bazel`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel import action_cache, server
from tfci.backends.bazel.edits import Edits
from tfci.backends.bazel.environment import bazel_variables
from tfci.backends.bazel.inputs import inputs_among
from tfci.backends.bazel.launcher import job_count, program_of, write_launcher
from tfci.backends.bazel.query import query_command
from tfci.backends.bazel.remote import configured, credentials
from tfci.backends.bazel.version import check_version, release_of
from tfci.backends.bazel.weakenings import of_options
from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import MachineError
from tfci.base.files import locked, remove_tree, sha256_file, write_text
from tfci.base.sizes import format_size
from tfci.base.text import count
from tfci.engine.command import Command, Ref
from tfci.engine.record import Tool
from tfci.engine.step import Reuse, Step, Work
from tfci.runner.runner import Runner

_LEAST_MEMORY = 768 << 20
_PROGRAM = Ref("Bazel")
_VERSION = Command([_PROGRAM, "--version"])


@dataclass(frozen=True)
class SetUpBazel(Step[None]):
    reuse = Reuse.NEVER

    workspace: Workspace
    try_locked: bool = False
    """Whether to start even the lock's Bazel once, to see that it runs."""

    def commands(self) -> Sequence[Command]:
        return [*([_VERSION] if self._asks_version else []), self._query]

    @property
    def _asks_version(self) -> bool:
        return self.workspace.bazel.source != "lock" or self.try_locked

    @property
    def _query(self) -> Command:
        when = "if a file changed during the last run"
        return query_command(self.workspace.client(), env={}, when=when)

    def run(self, work: Work) -> None:
        layout, runner = self.workspace.layout, work.runner
        if runner.memory < _LEAST_MEMORY:
            raise MachineError(
                f"The build may use {format_size(runner.memory)} of memory, and Bazel alone needs "
                f"{format_size(_LEAST_MEMORY)}.",
                hint="Raise the limit of the cgroup or the container.",
            )
        runner.jobs = layout.settings.bazel.jobs or job_count(runner.cpus, runner.memory)
        variables = bazel_variables(self.workspace, runner)
        # The launcher of an earlier run must not answer for the Bazel that is chosen now.
        runner.variables |= variables | {"PATH": variables["PATH"].partition(":")[2]}
        if self._asks_version:
            self.workspace.bazel.version = self._version(work)
        runner.variables |= variables
        work.run.record.tools.append(self._tool())
        if (remote := configured(layout.settings)) and remote.headers:
            serving = credentials.serving(remote.headers, layout.work)
            runner.variables |= work.run.resources.enter_context(serving)
        runner.add_daemon("bazel", server.daemon(layout.work, runner.engine))
        self._forget_server_of_another_container(runner)
        write_launcher(self.workspace, runner)
        note = f"{count(runner.jobs, 'job')} for {count(runner.cpus, 'CPU')}"
        note += f" and {format_size(runner.memory)}"
        work.account.note = f"{note}; bazel {self.workspace.bazel.version}"
        self._guard_against_edits(work)
        if (watch := work.run.watch) and watch.source.commit:
            work.run.record.weakenings += of_options(self.workspace, watch)

    def _guard_against_edits(self, work: Work) -> None:
        layout, engine = self.workspace.layout, work.runner.engine
        settings, options = layout.settings, self.workspace.build_options
        without = (settings.output_dir, settings.cache.root, *self.workspace.mounts.writable)
        edits = Edits(layout.root, layout.engine_dir(engine) / "edits", without=without)

        def has_inputs(paths: Sequence[Path]) -> bool:
            found = inputs_among(work, self._query, layout.root, paths, options)
            if found:  # The cache would bring the deleted outputs back.
                remove_tree(action_cache.root(layout))
            return bool(found)

        if deleted := edits.settle(server.output_base(layout.work, engine), has_inputs):
            work.account.remarks.append(
                f"An input changed during an earlier run, so {count(deleted, 'file')} that "
                "it built will be built again."
            )
        work.run.resources.enter_context(edits.noting())

    def _forget_server_of_another_container(self, runner: Runner) -> None:
        """Its process id would mean another process in this one."""
        layout = self.workspace.layout
        mark = layout.engine_dir(runner.engine) / "served-in"
        with locked(layout.work / "connect.lock"):
            known = mark.read_text() if mark.exists() else ""
            if known != runner.container_id:
                remove_tree(server.output_base(layout.work, runner.engine) / "server")
                write_text(mark, runner.container_id)

    def _version(self, work: Work) -> str:
        bazel, name = self.workspace.bazel, self.workspace.layout.settings.bazel.program
        whose = f"TFCI_BAZEL_BIN={name}" if name else f"Bazel {bazel},"
        work.provide(_PROGRAM, program_of(self.workspace))
        status = work.attempt(_VERSION)
        found = re.search(r"^bazel (.+)", work.log.tail, re.MULTILINE)
        if status != 0 or not found:
            raise MachineError(
                f"{whose} does not run in the build environment: {work.log.tail.strip()[-500:]}",
                hint="Name a self-contained bazelisk or bazel, one in TFCI_DOCKER_IMAGE, or use no_docker.",
            )
        version = release_of(found[1])
        check_version(version, bazel.wanted, whose if name else program_of(self.workspace))
        return version

    def _tool(self) -> Tool:
        """A program in the user's image has no hash of its own here: the image is named."""
        bazel, sha256 = self.workspace.bazel, ""
        if bazel.source == "lock":
            packages = self.workspace.layout.toolchain.lock.group(bazel.group).packages
            sha256 = next((package.sha256 for package in packages if package.name == "bazel"), "")
        elif file := self.workspace.users_bazel or bazel.program:
            sha256 = sha256_file(file)
        return Tool(name="bazel", version=bazel.version, sha256=sha256, source=bazel.source)
