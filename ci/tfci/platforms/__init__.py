"""The platforms that a run can build for, and how far each has been tried."""

from __future__ import annotations

import platform
import re
import sys
from dataclasses import dataclass
from typing import Literal

DEFAULT = "linux_x86"


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str
    title: str
    system: Literal["linux", "windows", "macos", "android"]
    machine: str
    """As the system's own `uname -m` and wheel tags spell it."""
    subdir: str
    """conda's name for the platform. Empty if it has none."""
    host: str = DEFAULT
    """The platform whose machines can build for this one."""
    tried: Literal["run", "only built", "never tried"] = "never tried"
    how: str = ""
    """What stands in for the real machine when the result is run."""
    triple: str = ""
    """The prefix of the locked compiler's programs."""

    @property
    def status(self) -> str:
        return f"{self.title}: {self.tried} {self.how}".strip()

    @property
    def is_cross(self) -> bool:
        return self.host != self.name

    @property
    def is_emulated(self) -> bool:
        return self.is_cross and self.system == "linux"

    @property
    def has_python(self) -> bool:
        """Whether wheels and test suites can be built for it, and not only C libraries."""
        return self.system in ("linux", "macos")

    @property
    def is_on_a_mac(self) -> bool:
        """Whether the build itself runs on one, with Xcode's compiler and tools."""
        return self.system == "macos" and not self.is_cross

    @property
    def is_built_blind(self) -> bool:
        """Whether wheels are built for it, though its Python cannot run on the host."""
        return self.system == "macos" and self.is_cross

    @property
    def can_be_verified(self) -> bool:
        """Whether `verify` has old systems of this kind to try a wheel on."""
        return self.name == DEFAULT

    @property
    def can_serve_builds(self) -> bool:
        """Whether `remote-server` runs on such a machine. Its sandbox is made of Linux's namespaces."""
        return self.name == DEFAULT

    def variant(self, group: str) -> str:
        """Return the name of the locked group that stands for `group` on this platform."""
        return f"{group}-{self.name}"


# fmt: off
TARGETS = {target.name: target for target in (
    Target(name="linux_x86", title="Linux on x86-64", system="linux", machine="x86_64", subdir="linux-64",
           tried="run", triple="x86_64-conda-linux-gnu"),
    Target(name="linux_arm64", title="Linux on Arm64", system="linux", machine="aarch64",
           subdir="linux-aarch64", tried="run", how="under qemu, not on Arm hardware",
           triple="aarch64-conda-linux-gnu"),
    Target(name="windows_x86", title="Windows on x86-64", system="windows", machine="amd64", subdir="win-64",
           tried="run", how="under Wine, not on Windows", triple="x86_64-w64-mingw32"),
    Target(name="macos_arm64", title="macOS on Arm64", system="macos", machine="arm64", subdir="osx-arm64",
           host="macos_arm64"),
    Target(name="macos_x86", title="macOS on x86-64", system="macos", machine="x86_64", subdir="osx-64",
           host="macos_x86"),
    Target(name="macos_arm64_cross", title="macOS on Arm64 (from Linux)", system="macos", machine="arm64",
           subdir="osx-arm64", tried="only built"),
    Target(name="android_arm", title="Android on 32-bit Arm", system="android", machine="armv7l", subdir=""),
    Target(name="android_arm64", title="Android on Arm64", system="android", machine="aarch64", subdir=""),
)}
# fmt: on


def this_machine() -> Target | None:
    here = ({"darwin": "macos"}.get(sys.platform, sys.platform), platform.machine())
    return next((t for t in TARGETS.values() if (t.system, t.machine) == here), None)


def split_variant(group: str) -> tuple[str, Target | None]:
    """Return the group that `group` is a variant of, and for which platform; else `group` and None."""
    base, _, suffix = group.rpartition("-")
    return (base, TARGETS[suffix]) if base and suffix in TARGETS else (group, None)


def oldest_macos(platform_tag: str) -> str:
    """Return the version that a wheel's tag such as macosx_12_0_arm64 names, or nothing."""
    found = re.match(r"macosx_(\d+)_(\d+)", platform_tag)
    return f"{found[1]}.{found[2]}" if found else ""
