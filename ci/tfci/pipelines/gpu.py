"""What GPU tests need of the settings and the machine."""

from __future__ import annotations

import subprocess

from tfci.base.errors import MachineError, UsageError
from tfci.runner.layout import Layout
from tfci.settings import Settings

CAPABILITIES = "TFCI_CUDA_COMPUTE_CAPABILITIES"
TESTS = "TFCI_GPU_TESTS_ENABLE"
_SECONDS = 60


def check_settings(settings: Settings) -> None:
    if settings.on(TESTS) and not settings.text(CAPABILITIES):
        raise UsageError(
            f"{settings.values[TESTS].origin}: GPU tests need a CUDA build, and {CAPABILITIES} is empty.",
            hint="Choose the platform linux_x86_cuda.",
        )


def check_host(layout: Layout) -> None:
    """Raise `MachineError` if GPU tests are asked for, and the driver lists no GPU."""
    if not layout.settings.on(TESTS):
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
        f"{layout.settings.values[TESTS].origin}: the GPU tests need a GPU, and {cause}.",
        hint="Run on a machine with an NVIDIA GPU, or leave gpu_tests out to build without one.",
    )
