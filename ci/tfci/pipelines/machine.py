"""Whether this machine can do a run: its kind, its GPU, its disk and its qemu."""

from __future__ import annotations

import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base.cache import is_marked
from tfci.base.errors import FULL_DISK_HINT, MachineError
from tfci.base.process import capture
from tfci.base.sizes import format_size
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work
from tfci.platforms import DEFAULT, TARGETS, this_machine
from tfci.runner.layout import Layout
from tfci.settings.variables import Gates, Gpu, Platform
from tfci.verify import qemu

_LEAST_CACHE_SPACE = 512 << 20
_LEAST_OUTPUT_SPACE = 16 << 20
_UNPACKED_PER_DOWNLOADED = 5
_SECONDS = 60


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
        value = layout.settings.values[Platform.android_ndk.name]
        fault = f"names {value.text}, which holds none for Linux" if value.text else "is empty"
        raise MachineError(
            f"A build for {target.title} needs the Android NDK, and {Platform.android_ndk} "
            f"{fault} ({value.origin}).",
            hint="No locked channel has the NDK. Install r26 or later, and export ANDROID_NDK_HOME.",
        )
    needs_wine = target.system == "windows" and layout.settings.library.test_program
    if needs_wine and not shutil.which("wine", path=layout.toolchain.environ.get("PATH")):
        raise MachineError(
            "The test program for Windows runs under Wine, and there is no `wine` on the PATH.",
            hint="Install it (`apt-get install wine wine64`), or only build: TFCI_LIB_TEST_PROGRAM=.",
        )


def ndk_tools(layout: Layout) -> Path:
    ndk = layout.settings.platform.android_ndk or layout.root
    return ndk / "toolchains" / "llvm" / "prebuilt" / "linux-x86_64" / "bin"


def check_gpu(layout: Layout) -> None:
    """Raise `MachineError` if GPU tests are asked for, and the driver lists no GPU."""
    if not layout.settings.gpu.tests:
        return
    try:
        done = subprocess.run(
            ["nvidia-smi", "-L"],
            env=layout.toolchain.environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        cause = "there is no `nvidia-smi`, which comes with the driver"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = f"`nvidia-smi -L` did not run: {error}"
    else:
        lines = done.stdout.splitlines()
        if done.returncode == 0 and any(line.startswith("GPU ") for line in lines):
            return
        cause = f"`nvidia-smi -L` says: {(done.stdout + done.stderr).strip()[:300] or 'nothing'}"
    raise MachineError(
        f"{layout.settings.origin(Gpu.tests)}: the GPU tests need a GPU, and {cause}.",
        hint="Run on a machine with an NVIDIA GPU, or leave gpu_tests out to build without one.",
    )


def add_qemu_check(plan: Plan, layout: Layout) -> None:
    """`verify` comes last, so what it lacks must be told before the build."""
    if layout.settings.gates.verify and layout.target.can_be_verified:
        plan.first("qemu", "find the emulator for the old-CPU check", CheckQemu(layout))


@dataclass(frozen=True)
class CheckQemu(Step[None]):
    reuse = Reuse.NEVER

    layout: Layout

    def run(self, work: Work) -> None:
        environ = self.layout.toolchain.environ
        fix = f"The lock has no qemu for x86-64, so {qemu.FIX}."
        program = qemu.find_qemu(environ)
        if not program:
            raise MachineError(
                f"{self.layout.settings.origin(Gates.verify)}: {Gates.verify} tries the wheel on "
                f"an emulated old CPU, and {qemu.NOT_FOUND}.",
                hint=fix,
            )
        said = capture([program, "--version"], what=f"`{program} --version`", env=environ, hint=fix)
        work.account.note = said.partition("\n")[0]


def check_disk(layout: Layout, groups: Sequence[str]) -> None:
    """Raise `MachineError` if there is no room for what is missing of `groups`, and for a run."""
    toolchain = layout.toolchain
    # A group that has only lost some files takes the room that it had.
    absent = {name for name in groups if not is_marked(toolchain.prefix(name))}
    missing = [toolchain.lock.group(name) for name in absent]
    download = sum(package.size for group in missing for package in group.packages)
    cache, output = toolchain.cache.root, layout.settings.output_dir
    needs = {
        cache: _LEAST_CACHE_SPACE + _UNPACKED_PER_DOWNLOADED * download,
        output: _LEAST_OUTPUT_SPACE,
    }
    for folder, needed in needs.items():
        if free_space(folder) < needed:
            raise MachineError(
                f"{folder} has {format_size(free_space(folder))} free, and needs {format_size(needed)}.",
                hint=FULL_DISK_HINT,
            )


def free_space(folder: Path) -> int:
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
