"""The rule about native code in a wheel, or a part of one, that claims to have none."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from tfci.audit.check_metadata import wheel_fields
from tfci.audit.member import WINDOWS, Code, Member
from tfci.audit.modules import is_module
from tfci.audit.rules import finding
from tfci.audit.usage import is_sample, names_a_platform
from tfci.audit.wheel import Wheel, scheme_of
from tfci.base.findings import Finding


def check_purity(wheel: Wheel, members: list[Member]) -> Iterator[Finding]:
    native = [member.code for member in members if member.code and _counts(member.code)]
    if "any" in wheel.platforms:
        yield from _check_any(native, {member.name for member in members})
        return
    if not any("linux" in platform for platform in wheel.platforms):
        return  # Only Linux systems have a lib64 folder.
    for code in native:
        if scheme_of(code.path) == "purelib":
            yield finding(
                "pure-wheel",
                code.path,
                "It is native code in purelib, which auditwheel refuses, and which systems with a "
                "lib64 folder install apart from the libraries in platlib.",
                "Move it to platlib.",
                severity="warning",
            )
    at_root = [code for code in native if not scheme_of(code.path)]
    if at_root and str(wheel_fields(wheel).get("Root-Is-Purelib", "")).strip().lower() == "true":
        yield finding(
            "pure-wheel",
            at_root[0].path,
            "It is native code, but WHEEL has `Root-Is-Purelib: true`.",
            "Set it to false, so that systems with a lib64 folder install it in the right place.",
            severity="warning",
        )


def _counts(code: Code) -> bool:
    """Windows launchers, as in pip, do not count. Nor does a .NET assembly, or a test's input."""
    is_launcher = code.system == WINDOWS and code.is_program
    return bool(code.cpus) and not is_launcher and not is_sample(code.path)


def _check_any(native: list[Code], names: set[str]) -> Iterator[Finding]:
    # A wheel with a payload for each system chooses among them, and knows that one may not fit.
    chooses = len({code.system for code in native}) > 1
    modules_for = {code.system for code in native if is_module(code)}
    for code in native:
        if names_a_platform(code.path):
            continue
        if not is_module(code):
            if not chooses:
                # Portable code often has a helper that only Windows needs.
                yield _offered_to_all(code, is_optional=code.system == WINDOWS)
        elif len(modules_for) == 1:
            folder, file = posixpath.split(code.path)
            has_source = posixpath.join(folder, f"{file.partition('.')[0]}.py") in names
            yield _offered_to_all(code, is_optional=chooses or has_source)


def _offered_to_all(code: Code, *, is_optional: bool) -> Finding:
    return finding(
        "pure-wheel",
        code.path,
        f"It runs only on {code.system} for {' and '.join(code.cpus)}, but the platform tag `any` "
        "offers the wheel to every system.",
        "Give the wheel a platform tag, and set `Root-Is-Purelib: false`.",
        severity="warning" if is_optional else "error",
    )
