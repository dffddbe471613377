"""The audit's rules by name, and how one is waived. Imports only the standard library."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Mapping

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.findings import Finding, Severity
from tfci.base.text import one_line

LINUX_RULES: Mapping[str, str] = {
    "platform-tag": "The contents do not earn a manylinux or musllinux tag that the wheel claims.",
    "machine-type": "A binary is built for another processor than the tag names.",
    "python-tag": "The Python or ABI tag does not fit the extension modules.",
    "external-library": "A needed library is neither in the wheel nor allowed by the tag.",
    "unreachable-library": "A needed library is in the wheel, but no RPATH leads to it.",
    "absolute-rpath": "An RPATH or RUNPATH entry does not start at $ORIGIN.",
    "libpython": "A binary links to libpython.",
    "executable-stack": "A binary asks for an executable stack.",
    "cuda-driver": "The wheel holds a library of the NVIDIA driver.",
    "unloadable": "The dynamic loader would refuse a binary.",
    "module-init": "An extension module does not export its init function.",
    "undefined-symbol": "A binary needs a symbol or a symbol version that nothing provides.",
    "debug-sections": "A binary holds debug sections.",
    "cxx-runtime-exports": "A library exports C++ runtime symbols that can clash with others.",
    "cuda-coverage": "A library's GPU code has no PTX for later GPUs, or cannot be read.",
}
RULES: Mapping[str, str] = {
    **LINUX_RULES,
    "cuda-architectures": "The GPU code is not for the compute capabilities that were asked for.",
    "pure-wheel": "A wheel that claims to be pure holds native code.",
    "record": "RECORD lacks a file, or has a wrong or missing hash or size.",
    "duplicate-path": "Two members would be installed at one path.",
    "unsafe-path": "A member would be installed outside its folder, or is a link.",
    "name-version": "The name or version differs between the file name and the metadata.",
    "metadata": "An index or an installer would refuse the metadata.",
    "duplicate-file": "Several files have the same contents.",
    "release-metadata": "Wheels of one release differ in Requires-Dist or Requires-Python.",
    "size": "The wheel is larger than the limit.",
    "size-growth": "The wheel has grown over its baseline by more than the limit.",
}


def finding(
    rule: str, path: str, message: str, fix: str, *, severity: Severity = "error"
) -> Finding:
    """Return a finding whose text is safe to print, whatever the wheel held."""
    assert rule in RULES, rule
    return Finding(
        rule=rule,
        path=one_line(path),
        message=one_line(message, limit=2000),
        fix=one_line(fix),
        severity=severity,
    )


def some(items: Iterable[str], *, most: int = 5) -> str:
    """Return the first few of `items` as a phrase that counts the rest."""
    listed = list(items)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def require_known(names: Iterable[str]) -> None:
    for name in names:
        if name not in RULES:
            raise UsageError(
                f"There is no audit rule named {name!r}.",
                hint=did_you_mean(name, RULES, otherwise="`tfci audit --list-rules` names them."),
            )


def apply_waivers(findings: Iterable[Finding], names: Collection[str]) -> list[Finding]:
    """Turn the errors of the named rules into marked warnings, and drop their other warnings."""
    require_known(names)
    kept = []
    for item in findings:
        if item.rule not in names or item.waived:
            kept.append(item)
        elif item.severity == "error":
            kept.append(dataclasses.replace(item, severity="warning", waived=True))
    return kept


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort by rule: the errors, then what was waived, then the warnings."""
    return sorted(findings, key=lambda item: (item.severity, not item.waived, item.rule))
