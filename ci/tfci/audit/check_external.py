"""The rule about needed libraries that neither the wheel nor the system has."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from tfci.audit.check_libraries import is_driver
from tfci.audit.member import LINUX, MACOS, WINDOWS, Code
from tfci.audit.rules import finding, some
from tfci.audit.usage import Usage
from tfci.base.findings import Finding, Severity
from tfci.base.text import count

_WORDS = {
    LINUX: ("allowed by the tag", "auditwheel repair"),
    MACOS: ("part of macOS", "delocate-wheel"),
    WINDOWS: ("part of Windows", "delvewheel repair"),
}
_WINDOWS_DRIVERS = ("nvcuda.dll", "nvml.dll", "nvcuvid.dll", "opencl.dll", "vulkan-1.dll")


def check_external(
    missing: Mapping[str, Sequence[Code]], usage: Usage, *, must_earn_tag: bool = False
) -> Iterator[Finding]:
    """`missing` has the files that need each library.

    `must_earn_tag` says that the user asked for a tag, which any outside library forfeits.
    """
    provided, for_plug_ins = [], []
    for name, users in missing.items():
        if usage.has_stand_in(name) and not must_earn_tag:
            continue  # It is of no use, and another rule says why.
        if must_earn_tag or is_driver(name) or name in _WINDOWS_DRIVERS:
            yield _missing(name, users, usage, must_earn_tag=must_earn_tag)
        elif any(usage.may_get_from_dependency(name, user) for user in users):
            provided.append(name)
        elif usage.severity(*users) == "warning":
            for_plug_ins.append(name)
        else:
            yield _missing(name, users, usage, must_earn_tag=False)
    if provided:
        yield finding(
            "external-library",
            missing[provided[0]][0].path,
            f"The wheel needs {some(provided)}, which a dependency seems to provide. If none does, "
            "the wheel fails to load.",
            "Confirm it with `tfci verify`, and name each such library with --exclude.",
            severity="warning",
        )
    if for_plug_ins:
        first, *others = dict.fromkeys(user for name in for_plug_ins for user in missing[name])
        who = f"It and {count(len(others), 'other file')} need" if others else "It needs"
        yield finding(
            "external-library",
            first.path,
            f"{who} {some(for_plug_ins)}, which the wheel lacks. No module is affected, so only a "
            "plug-in or a tool may fail to load.",
            f"Graft what is missing with `{_WORDS[first.system][1]}`, or leave out what needs it.",
            severity="warning",
        )


def _missing(name: str, users: Sequence[Code], usage: Usage, *, must_earn_tag: bool) -> Finding:
    first, *others = sorted(users, key=usage.severity)
    file = posixpath.basename(name)
    origin, tool = _WORDS[first.system]
    severity: Severity = "error"
    harm = "so it does not load on a machine without it"
    fix = f"Graft it with `{tool}`, or --exclude {file} if a dependency provides it."
    if is_driver(name) or name in _WINDOWS_DRIVERS:
        severity = "warning"
        fix = f"It comes with the user's GPU driver: load it on demand, or --exclude {file}."
    elif not must_earn_tag and usage.are_optional(users):
        severity = "warning"
        harm += ", though the Python code allows for that"
    also = f" So do {some(other.path for other in others)}." if others else ""
    return finding(
        "external-library",
        first.path,
        f"It needs {name}, which is neither in the wheel nor {origin}, {harm}.{also}",
        fix,
        severity="error" if must_earn_tag else severity,
    )
