"""What is checked and set up before any build. `tfci doctor` runs the same checks."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from tfci.base.errors import FULL_DISK_HINT, MachineError, UsageError
from tfci.base.sizes import format_size
from tfci.base.text import count
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.pipelines import gpu, macos, platforms
from tfci.runner.layout import Layout
from tfci.runner.runner import Runner, open_runner
from tfci.settings.project import WORKSPACE_FILES
from tfci.toolchain import python_group
from tfci.toolchain.lock import Group

_LEAST_CACHE_SPACE = 512 << 20
_LEAST_OUTPUT_SPACE = 16 << 20
_LEAST_MEMORY = 768 << 20
_UNPACKED_PER_DOWNLOADED = 5


def check_project(layout: Layout, *, dry_run: bool = False) -> None:
    """Raise `UsageError` for what is wrong before anything is installed."""
    settings, lock = layout.settings, layout.toolchain.lock
    if not any((layout.root / name).is_file() for name in WORKSPACE_FILES):
        raise UsageError(
            f"{layout.root} has no WORKSPACE or MODULE.bazel.",
            hint="Run tfci in a Bazel project, or make this folder one with `tfci init`.",
        )
    if ":" in str(settings.cache.root):
        raise UsageError(
            f"The cache folder {settings.cache.root} has a colon in its path, which PATH cannot hold.",
            hint="Set TFCI_CACHE_DIR to another folder.",
        )
    for version in layout.pythons:
        if python_group(version, tests=True) not in lock.groups:
            locked = [f"3.{m[1]}" for g in lock.groups if (m := re.fullmatch(r"py3(\d+)-test", g))]
            error = UsageError(
                f"{settings.values['TFCI_PYTHON_VERSION'].origin}: the lock has no Python {version}.",
                hint=f"Choose from {', '.join(locked)}, or add it with `tfci lock --python {version}`.",
            )
            if not (dry_run and settings.project.official):
                raise error
            settings.warnings.append(f"{error.message} A run needs `tfci lock --python {version}`.")
            lock.groups[python_group(version, tests=True)] = Group()
    for group in layout.groups:
        lock.group(group)
    platforms.check_settings(layout)
    gpu.check_settings(settings)
    if not settings.text("TFCI_BAZEL_BIN"):
        _check_bazel_version(layout, lock.version_of("bazel", "bazel"), "The lock's Bazel")


def _check_bazel_version(layout: Layout, version: str, whose: str) -> None:
    path = layout.root / ".bazelversion"
    words = path.read_text("utf-8-sig", errors="replace").split() if path.is_file() else []
    wanted = words[0] if words else ""
    pattern = re.escape(wanted).replace("x", ".+").replace(r"\*", ".+")
    if wanted[:1].isdigit() and not re.fullmatch(pattern, version):
        raise UsageError(
            f"{whose} is version {version}, but .bazelversion asks for {wanted}.",
            hint=f"Set TFCI_BAZEL_BIN=bazelisk, or run `tfci lock --group bazel bazel={wanted}`.",
        )


def check_machine(layout: Layout) -> str:
    """Raise `MachineError` if this machine cannot build. Return a line about its disk."""
    platforms.check_host(layout)
    gpu.check_host(layout)
    toolchain = layout.toolchain
    groups = [toolchain.lock.group(name) for name in toolchain.missing(layout.groups)]
    download = sum(package.size for group in groups for package in group.packages)
    cache, output = toolchain.cache.root, layout.settings.output_dir
    needs = {
        cache: _LEAST_CACHE_SPACE + _UNPACKED_PER_DOWNLOADED * download,
        output: _LEAST_OUTPUT_SPACE,
    }
    for folder, needed in needs.items():
        if _free(folder) < needed:
            raise MachineError(
                f"{folder} has {format_size(_free(folder))} free, and needs {format_size(needed)}.",
                hint=FULL_DISK_HINT,
            )
    return f"{format_size(_free(cache))} free"


def _free(folder: Path) -> int:
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free


def check_memory(runner: Runner) -> str:
    if runner.memory < _LEAST_MEMORY:
        raise MachineError(
            f"The build may use {format_size(runner.memory)} of memory, and Bazel alone needs "
            f"{format_size(_LEAST_MEMORY)}.",
            hint="Raise the limit of the cgroup or the container.",
        )
    return f"{count(runner.jobs, 'job')} for {count(runner.cpus, 'CPU')} and {format_size(runner.memory)}"


def check_bazel(layout: Layout, status: int, said: str) -> None:
    """Judge what `bazel --version` gave in the build environment."""
    name = layout.settings.text("TFCI_BAZEL_BIN")
    whose = f"TFCI_BAZEL_BIN={name}" if name else "The lock's Bazel"
    found = re.search(r"^bazel (\d[^\s-]*)", said, re.MULTILINE)
    if status != 0 or not found:
        raise MachineError(
            f"{whose} does not run in the build environment: {said.strip()[-500:]}",
            hint="Name a self-contained bazelisk or bazel, one in TFCI_DOCKER_IMAGE, or use no_docker.",
        )
    _check_bazel_version(layout, found[1], whose)


def first_steps(layout: Layout) -> list[Step]:
    version = [Command(["bazel", "--version"])] if layout.settings.text("TFCI_BAZEL_BIN") else []

    def set_up(job: Job) -> None:
        check_machine(layout)
        with job.run.live.paused():
            job.run.context.need_packages()
            job.run.has_packages = True
            installed = layout.toolchain.ensure(*layout.groups)
        job.record.note = f"installed {', '.join(installed)}" if installed else "in the cache"

    def preflight(job: Job) -> None:
        run = job.run
        with run.live.paused():
            run.connected = run.resources.enter_context(open_runner(layout, run.record.engine))
        job.record.note = f"{run.runner.engine}; {check_memory(run.runner)}"
        for command in version:
            check_bazel(layout, job.attempt(command), job.log.tail)

    place = (
        "start or reuse the container"
        if layout.settings.on("TFCI_DOCKER_ENABLE")
        else "use the host"
    )
    return [
        *platforms.steps(layout),
        Step(
            name="toolchain",
            does=f"check the disk, install {', '.join(layout.groups)}",
            action=set_up,
        ),
        *macos.steps(layout),
        Step(name="preflight", does=f"{place}, check memory", commands=version, action=preflight),
    ]
