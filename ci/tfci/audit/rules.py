"""The audit's rules by name, and how one is waived. Imports only the standard library."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Mapping

from tfci.audit.native_rules import NATIVE_RULES
from tfci.base.errors import UsageError, did_you_mean
from tfci.base.findings import Finding, Severity
from tfci.base.secret_search import URL_PASSWORD
from tfci.base.secret_signs import TOKEN_FORMS
from tfci.base.text import one_line

RULES: Mapping[str, str] = {
    **NATIVE_RULES,
    "record": "RECORD lacks a file, or has a wrong or missing hash or size.",
    "duplicate-path": "Two members would be installed at one path.",
    "unsafe-path": "A member would be installed outside its folder, or is a link.",
    "name-version": "The name or version differs between the file name and the metadata.",
    "metadata": "An index or an installer would refuse the metadata.",
    "upload": "PyPI would refuse the file, though installers take it.",
    "requires-python": "Requires-Python excludes every Python of the wheel's tags.",
    "no-code": "The wheel installs no code, or the sdist cannot be built.",
    "missing-module": "The code imports a module of its own that is not in the wheel.",
    "undeclared-import": "The code imports a package that the wheel does not require.",
    "standard-library": "The code imports what the standard library of an allowed Python lacks.",
    "syntax": "A module does not compile on the oldest Python that the wheel allows.",
    "entry-point": "An entry point is malformed, or its target does not exist.",
    "stray-file": "Tests, bytecode or other leftovers would be installed.",
    "secret": "A file holds a login, a token or a private key.",
    "duplicate-file": "Several files have the same contents.",
    "release-metadata": "Files of one release differ in Requires-Dist or Requires-Python.",
    "release-version": "A folder holds several versions of one project.",
    "release-modules": "Files of one release differ in their modules.",
    "vanished-module": "A public module of the baseline is gone.",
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
        message=one_line(_without_secrets(message), limit=2000),
        fix=one_line(fix),
        severity=severity,
    )


def _without_secrets(message: str) -> str:
    """A message may quote a field of the metadata, such as a URL with a password."""
    message = URL_PASSWORD.sub("://***@", message)
    for start, form in TOKEN_FORMS.items():
        if start in message:
            message = form.sub("***", message)
    return message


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
