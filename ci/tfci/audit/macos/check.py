"""Rules about each Mach-O file by itself: its minimum macOS and its signature."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from tfci.audit.macos.image import MachO, Slice
from tfci.audit.macos.linkage import check_install_names
from tfci.audit.modules import is_named_as_module
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.base.findings import Finding

_TAG = re.compile(r"macosx_([0-9]{1,3})_([0-9]{1,3})_(\w+)")
# No Python of today runs on the 32-bit and PowerPC parts of the old groups.
_GROUPS = {
    "universal2": ["arm64", "x86_64"],
    **{name: ["x86_64"] for name in ("intel", "fat3", "fat64", "universal")},
    "fat": ["i386"],
}
_FIRST_ON_ARM = (11, 0)
_SIGN = "Run `codesign --force --sign -` on it, after the last strip or install_name_tool."


def promises(platforms: list[str]) -> dict[str, tuple[int, int]]:
    """Return the oldest macOS that these tags promise, for each processor."""
    oldest: dict[str, tuple[int, int]] = {}
    for match in filter(None, map(_TAG.fullmatch, platforms)):
        for cpu in _GROUPS.get(match[3], [match[3]]):
            version = int(match[1]), int(match[2])
            if cpu == "arm64":
                version = max(version, _FIRST_ON_ARM)
            oldest[cpu] = min(version, oldest.get(cpu, version))
    return oldest


def check_macos(promised: dict[str, tuple[int, int]], usage: Usage) -> list[Finding]:
    files = [code for code in usage.own if isinstance(code, MachO)]
    findings: list[Finding] = []
    for cpu, oldest in promised.items():
        present = [file for file in files if cpu in file.slices]
        findings += _check_minimum(present, cpu, oldest, usage)
        for file in present:
            findings += _check_signature(file, file.slices[cpu], usage)
        findings += check_install_names(present, cpu, usage)
    for file in files:
        if file.is_program and is_named_as_module(file.path):
            message = "It is a program, which cannot be loaded as a library."
            findings.append(finding("unloadable", file.path, message, "Link it with -bundle."))
    # The slices of a universal file mostly share their faults.
    return list(dict.fromkeys(findings))


def _check_minimum(
    files: list[MachO], cpu: str, oldest: tuple[int, int], usage: Usage
) -> Iterator[Finding]:
    too_new: dict[tuple[int, int], list[MachO]] = defaultdict(list)
    for file in files:
        part = file.slices[cpu]
        if part.platform != "macOS":
            yield finding(
                "platform-tag",
                file.path,
                f"It is built for {part.platform}, so macOS refuses to load it.",
                "Build it with the SDK for macOS.",
                severity=usage.severity(file),
            )
        elif part.minimum > oldest:
            too_new[part.minimum].append(file)
    for minimum, group in sorted(too_new.items(), reverse=True):
        first, *others = sorted(group, key=usage.severity)
        needed, promised = ("{}.{}".format(*version) for version in (minimum, oldest))
        also = f" So are {some((other.path for other in others), most=3)}." if others else ""
        # From 11 on, a tag cannot name a minor version, and Macs get those as updates.
        is_update = minimum[0] == oldest[0] >= 11
        yield finding(
            "platform-tag",
            first.path,
            f"It is built for macOS {needed} and later on {cpu}, but the tag lets pip install it "
            f"on {promised}, where it may fail to load or crash.{also}",
            f"Build it with MACOSX_DEPLOYMENT_TARGET={promised}, or raise the tag.",
            severity="warning" if is_update else usage.severity(first),
        )


def _check_signature(file: MachO, part: Slice, usage: Usage) -> Iterator[Finding]:
    if part.signature_fault:
        yield finding(
            "code-signature",
            file.path,
            f"Its signature is not valid: {part.signature_fault}. An Arm Mac kills the process "
            "that loads it.",
            _SIGN,
            severity=usage.severity(file),
        )
    elif part.cpu == "arm64" and not part.is_signed:
        yield finding(
            "code-signature",
            file.path,
            "Its arm64 code has no signature, so an Arm Mac refuses to load it.",
            _SIGN,
            # A stub with no instructions in it has nothing that a user could call.
            severity=usage.severity(file) if part.has_machine_code else "warning",
        )
