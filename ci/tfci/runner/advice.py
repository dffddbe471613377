"""The fix for an engine that cannot start a container, where the machine shows the cause."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_APPARMOR_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


def fix_for(
    engine: str, complaint: str, environ: Mapping[str, str], *, apparmor_rule: Path = _APPARMOR_RULE
) -> str:
    """Return "" if nothing is known beyond what the engine said."""
    if engine == "docker":
        return _fix_for_docker(complaint, environ)
    if "newuidmap" in complaint or "newgidmap" in complaint:
        return (
            "A user with a range in /etc/subuid needs newuidmap and newgidmap, with their setuid "
            "bits: install the package uidmap, or on Fedora shadow-utils."
        )
    if engine == "locked-podman" and os.getuid() != 0 and _is_on(apparmor_rule):
        return (
            "AppArmor here allows user namespaces only to programs that have a profile. Install "
            "the Podman that has one (`sudo apt-get install podman uidmap`), or give this one a "
            "profile, as docs/container.md shows."
        )
    return ""


def fix_for_gpus(engine: str) -> str:
    if engine == "docker":
        return "For --gpus, install the NVIDIA Container Toolkit, and restart Docker."
    return (
        "Podman finds GPUs through CDI: install the NVIDIA Container Toolkit, and run "
        "`sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`."
    )


def _fix_for_docker(complaint: str, environ: Mapping[str, str]) -> str:
    if "permission denied while trying to connect" in complaint:
        return "Join the group that owns Docker's socket, and log in again."
    program = shutil.which("docker", path=environ.get("PATH"))
    # Each command of a snap is a link to the program `snap`.
    if program and Path(program).resolve().name == "snap" and "mount" in complaint:
        return (
            "Docker from Snap sees only your home folder: keep the checkout, TFCI_OUTPUT_DIR and "
            "TFCI_CACHE_DIR there."
        )
    return ""


def _is_on(switch: Path) -> bool:
    try:
        return switch.read_text().strip() == "1"
    except OSError:
        return False
