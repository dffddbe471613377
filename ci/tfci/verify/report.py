"""What a verification takes, and what it gives back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from tfci.base.findings import Finding, Severity
from tfci.base.text import one_line, printable

CHECKS = ("glibc", "cpu", "numpy")
"""The checks to choose from. They build on "import", which always runs first."""

Status = Literal["passed", "failed", "partial", "not run", "not applicable"]


@dataclass(frozen=True, kw_only=True)
class VerifyOptions:
    python: str = ""
    """Such as 3.12 or 3.14t; by default the oldest locked one that the wheel accepts."""
    imports: tuple[str, ...] = ()
    """The main modules, which must import. By default they are found in the wheel."""
    only_imports: bool = False
    """Whether to leave out the wheel's other modules, and its entry points."""
    skip: tuple[str, ...] = ()
    """Patterns for modules to leave out, with all below them."""
    code: str = ""
    """Python code to run after the imports, in every check."""
    pip_args: tuple[str, ...] = ()
    checks: tuple[str, ...] = CHECKS
    timeout: float = 600
    """Seconds for one import, or for the code."""


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    status: Status
    """"partial" ran and passed, but on less than the wheel promises."""
    summary: str
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class VerifyReport:
    file: str
    python: str
    checks: list[Check]

    @property
    def status(self) -> Status:
        """The worst among the checks."""
        return worst(check.status for check in self.checks)


def worst(statuses: Iterable[Status]) -> Status:
    found = set(statuses)
    order: tuple[Status, ...] = ("failed", "not run", "partial")
    return next((status for status in order if status in found), "passed")


def problem(
    rule: str, message: str, fix: str, *, path: str = "", severity: Severity = "error"
) -> Finding:
    """The message may have several lines, as it quotes the output of pip or of the wheel."""
    return Finding(
        rule=rule,
        message=printable(message),
        path=one_line(path),
        fix=one_line(fix),
        severity=severity,
    )
