"""Command lines for Python packages.

pip does all that touches the network, as it alone honours the user's pip configuration.
uv, which is much faster, installs what pip fetched.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tfci.toolchain.lock import PypiPackage

IMAGE_GLIBC_MINOR = 28
WHEELHOUSE = "wheelhouse"
"""The folder in a group's prefix that keeps its pinned wheels."""


def platform_options(glibc_minor: int = IMAGE_GLIBC_MINOR, machine: str = "x86_64") -> list[str]:
    """Return pip's options for wheels that load on that glibc. The host's may be newer."""
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(glibc_minor, 4, -1)]
    legacy = {"2014": 17, "2010": 12, "1": 5}
    tags += [f"manylinux{name}_{machine}" for name, minor in legacy.items() if minor <= glibc_minor]
    return ["--only-binary=:all:", *(f"--platform={tag}" for tag in tags)]


def options_for(subdir: str) -> list[str]:
    """Return pip's options for wheels that load on the platform that conda calls `subdir`."""
    system, _, cpu = subdir.partition("-")
    machine = "x86_64" if cpu == "64" else cpu
    if system == "osx":
        return ["--only-binary=:all:", f"--platform=macosx_14_0_{machine}"]
    return platform_options(machine=machine)


def pin(package: PypiPackage) -> str:
    return f"{package.name}=={package.version} --hash=sha256:{package.sha256}\n"


def pip(prefix: Path) -> list[str]:
    return [str(prefix / "bin" / "python3"), "-I", "-B", "-m", "pip"]


def uv(tools: Path) -> list[str]:
    return [str(tools / "bin" / "uv"), "--no-config", "--offline", "--color=never"]


def find_links(folders: Iterable[Path]) -> list[str]:
    """Return options that make uv or pip look in `folders`. A URI survives blanks and commas."""
    return [f"--find-links={folder.as_uri()}" for folder in folders]
