"""What a verification takes, and what it gives back."""

from __future__ import annotations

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
    """A version such as 3.12; by default the oldest locked one that the wheel accepts."""
    imports: tuple[str, ...] = ()
    """By default the wheel's top-level modules, and then its extension modules."""
    code: str = ""
    """Python code to run after the imports, in every check."""
    pip_args: tuple[str, ...] = ()
    checks: tuple[str, ...] = CHECKS
    timeout: float = 600
    """Seconds for one run of the imports and the code."""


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
        order: tuple[Status, ...] = ("failed", "not run", "partial")
        found = {check.status for check in self.checks}
        return next((status for status in order if status in found), "passed")


def problem(rule: str, message: str, fix: str, *, severity: Severity = "error") -> Finding:
    """The message may have several lines, as it quotes the output of pip or of the wheel."""
    return Finding(rule=rule, message=printable(message), fix=one_line(fix), severity=severity)
