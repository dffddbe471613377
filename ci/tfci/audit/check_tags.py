"""The rule about tags that no installer would pick, and platform tags that PyPI refuses.

What installers pick comes from `packaging.tags`. What PyPI takes follows `_valid_platform_tag`
in warehouse/forklift/legacy.py.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from packaging.tags import Tag, mac_platforms

from tfci.audit.rules import finding, some
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding

_ON_PYPI = re.compile(
    r"""any | win32 | win_(amd64|arm64|ia64)
    | manylinux(1|2010)_(x86_64|i686)
    | manylinux2014_(x86_64|i686|aarch64|armv7l|ppc64|ppc64le|s390x)
    | (many|musl)linux_\d+_\d+_(x86_64|i686|aarch64|armv7l|ppc64le|s390x|riscv64)
    | manylinux_\d+_\d+_ppc64
    | macosx_(10_\d+|(1[1-5]|2[6-9]|3\d)_0)_(ppc|ppc64|i386|x86_64|arm64|intel|fat|fat3|fat64
                                             |universal|universal2)
    | ios_\d+_\d+_(arm64|x86_64)_(iphoneos|iphonesimulator)
    | android_\d+_(armeabi_v7a|arm64_v8a|x86|x86_64)
    | pyemscripten_\d+_\d+_wasm32
    """,
    re.VERBOSE,
)
_MACOS = re.compile(r"macosx_([0-9]{1,2})_([0-9]{1,2})_\w+")
_LINUX_CPUS = "x86_64|i686|aarch64|armv[678]l|ppc64|ppc64le|s390x|riscv64|loongarch64"
_PORTABLE_LINUX = re.compile(
    rf"(manylinux_2_\d+|musllinux_1_\d+|manylinux2014)_({_LINUX_CPUS})"
    r"|manylinux(1|2010)_(x86_64|i686)"
)
_CPYTHON = re.compile(r"cp([23])([0-9]{1,2})")


def check_tags(wheel: Wheel) -> Iterator[Finding]:
    faults = {tag: _platform_fault(tag.platform) or _python_fault(tag) for tag in wheel.tags}
    is_lost = all(faults.values())
    for fault in sorted(set(faults.values()) - {""}):
        tags = sorted(str(tag) for tag, text in faults.items() if text == fault)
        harm = "so nobody gets this wheel" if is_lost else "though another of its tags will do"
        yield finding(
            "wheel-tag",
            "",
            f"No installer picks {some(tags)}, {harm}: {fault}.",
            "Correct the tag in the build, or with `wheel tags`.",
            severity="error" if is_lost else "warning",
        )
    for platform in wheel.platforms:
        # The rule `metadata` reports linux_*, which is the usual tag before a repair.
        if not _ON_PYPI.fullmatch(platform) and not platform.startswith("linux_"):
            if is_lost and _platform_fault(platform):
                continue
            yield finding(
                "wheel-tag",
                "",
                f"PyPI refuses the platform tag {platform}.",
                "Drop or change that tag if the wheel is meant for PyPI.",
                severity="warning",
            )


def _platform_fault(platform: str) -> str:
    if platform.startswith("macos"):
        return _macos_fault(platform)
    if platform.startswith("win") and not re.fullmatch(
        r"win32|win_(amd64|arm64|arm32|ia64)", platform
    ):
        return "the tags for Windows are win32, win_amd64 and win_arm64"
    if platform.startswith(("manylinux", "musllinux")) and not _PORTABLE_LINUX.fullmatch(platform):
        return "a tag for Linux is like manylinux_2_28_x86_64 or musllinux_1_2_aarch64"
    if platform in ("linux", "linux_amd64", "linux_arm64", "linux_x64", "darwin", "none", "all"):
        return "that is not how `sysconfig.get_platform()` names a platform"
    return ""


def _macos_fault(platform: str) -> str:
    match = _MACOS.fullmatch(platform)
    if not match:
        return "a tag for macOS is like macosx_11_0_arm64"
    version = int(match[1]), int(match[2])
    for cpu in ("arm64", "x86_64", "i386", "ppc", "ppc64"):
        # An Arm Mac has macOS 11 or later.
        on = max(version, (11, 0)) if cpu == "arm64" else version
        if platform in mac_platforms(on, cpu):
            return ""
    if version[0] >= 11 and version[1]:
        return f"from macOS 11 on, a tag has 0 as its minor version, as in macosx_{version[0]}_0"
    if platform.endswith("_arm64"):
        return "the oldest tag for arm64 is macosx_11_0_arm64"
    return "a tag for macOS is like macosx_11_0_arm64, with x86_64, arm64 or universal2"


def _python_fault(tag: Tag) -> str:
    if tag.platform == "any" and tag.abi != "none":
        return "the platform `any` goes only with the ABI `none`"
    if tag.interpreter.startswith("py") and not tag.interpreter.startswith("pyston"):
        if not re.fullmatch(r"py[23][0-9]{0,2}", tag.interpreter):
            return "a tag for every Python is like py3 or py312"
        return "" if tag.abi == "none" else f"{tag.interpreter} goes only with the ABI `none`"
    if not tag.interpreter.startswith("cp"):
        return ""
    match = _CPYTHON.fullmatch(tag.interpreter)
    if not match:
        return "a tag for CPython is like cp312, and only its ABI tag has letters after that"
    version = int(match[1]), int(match[2])
    if tag.abi == "none" or (tag.abi in ("abi3", "abi3t") and version >= (3, 2)):
        return ""
    flags = "d?m?u?" if version < (3, 3) else "d?m" if version < (3, 8) else "d?"
    if version >= (3, 13):
        flags = "t?d?"
    if re.fullmatch(tag.interpreter + flags, tag.abi):
        return ""
    return f"Python {version[0]}.{version[1]} has no ABI named {tag.abi}"
