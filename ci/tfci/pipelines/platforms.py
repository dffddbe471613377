"""What a run for another platform needs of the settings and the machine, and what it says of itself."""

from __future__ import annotations

import platform
import shutil
import sys
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.engine import Step
from tfci.engine.job import Job
from tfci.pipelines import macos
from tfci.platforms import DEFAULT, TARGETS, this_machine
from tfci.runner.layout import Layout
from tfci.settings.variables import TARGET
from tfci.toolchain import python_group

_NDK = "TFCI_ANDROID_NDK_HOME"


def check_settings(layout: Layout) -> None:
    settings, target = layout.settings, layout.target
    origin = settings.values[TARGET].origin
    if target.is_cross and "cc" in layout.groups and not layout.uses_glue:
        raise UsageError(
            f"{origin}: the locked compiler builds for {target.name} only through tfci's Bazel rules.",
            hint="Call tfci_workspace() in WORKSPACE, or take cc out of TFCI_TOOLCHAIN_GROUPS and "
            "select a cross compiler of your own.",
        )
    for version in layout.pythons if target.is_emulated else ():
        name, groups = python_group(version, tests=True), layout.toolchain.lock.groups
        variant = groups.get(target.variant(name))
        if variant is None or variant.pypi_specs != groups[name].pypi_specs:
            raise UsageError(
                f"{origin}: the lock lacks the test packages of Python {version} for {target.name}.",
                hint=f"Run `tfci lock --target {target.name}`.",
            )
    macos.check_settings(layout)
    if target.name != DEFAULT and target.has_python and settings.on("TFCI_WHL_VERIFY_ENABLE"):
        settings.warnings.append(f"A wheel for {target.title} is NOT tried on old systems.")
    if target.tried == "never tried":
        settings.warnings.append(
            f"A build for {target.title} was never tried. See docs/platforms.md."
        )


def need_python(layout: Layout, what: str) -> None:
    """Refuse a pipeline that makes `what` for a platform that only gets C libraries."""
    if not layout.target.has_python:
        raise UsageError(
            f"{layout.settings.values[TARGET].origin}: tfci has no {what} for {layout.target.title}.",
            hint="It builds the C library there: run `tfci libtensorflow`.",
        )


def check_host(layout: Layout) -> None:
    """Raise `MachineError` if this machine cannot build for the target."""
    target, here = layout.target, this_machine()
    host = TARGETS[target.host]
    if here != host:
        raise MachineError(
            f"A build for {target.title} needs {host.title}, and this machine is "
            f"{here.title if here else f'{sys.platform} on {platform.machine()}'}.",
            hint="Run tfci on such a machine. `--dry-run`, `env` and `audit` work anywhere.",
        )
    if host.name != DEFAULT:
        lock = layout.toolchain.lock
        for name in (name for name in layout.groups if lock.group(name).platform != host.subdir):
            raise MachineError(
                f"The lock has the group {name} for {lock.group(name).platform} only.",
                hint=f"Run `tfci lock --group {name} --target {host.name}`, for each group.",
            )
    if target.system == "android" and not (ndk_tools(layout) / "clang").is_file():
        value = layout.settings.values[_NDK]
        fault = f"names {value.text}, which holds none for Linux" if value.text else "is empty"
        raise MachineError(
            f"A build for {target.title} needs the Android NDK, and {_NDK} {fault} ({value.origin}).",
            hint="No locked channel has the NDK. Install r26 or later, and export ANDROID_NDK_HOME.",
        )
    needs_wine = target.system == "windows" and layout.settings.text("TFCI_LIB_TEST_PROGRAM")
    if needs_wine and not shutil.which("wine", path=layout.toolchain.environ.get("PATH")):
        raise MachineError(
            "The test program for Windows runs under Wine, and there is no `wine` on the PATH.",
            hint="Install it (`apt-get install wine wine64`), or only build: TFCI_LIB_TEST_PROGRAM=.",
        )


def ndk_tools(layout: Layout) -> Path:
    return layout.settings.path(_NDK) / "toolchains" / "llvm" / "prebuilt" / "linux-x86_64" / "bin"


def steps(layout: Layout) -> list[Step]:
    """Return the steps that come before the toolchain is installed."""
    target = layout.target
    if target.name == DEFAULT:
        return []
    status = f"{target.title}: {target.tried} {target.how}".strip()

    def action(job: Job) -> None:
        check_host(layout)
        job.record.note = status
        if target.how:
            job.run.record.notes.append(f"What is built for {target.title} runs {target.how}.")

    return [
        Step(name="platform", does=f"check that this host can build for {status}", action=action)
    ]
