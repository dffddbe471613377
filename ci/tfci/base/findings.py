"""What a gate has to say. Gates return findings; they neither print nor exit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    rule: str
    message: str
    path: str = ""
    fix: str = ""
    severity: Severity = "error"
    waived: bool = False
    """An error that the user waived by its rule's name. Its severity is then "warning"."""

    def __str__(self) -> str:
        place = f"{self.path}: " if self.path else ""
        return f"[{self.rule}] {place}{self.message}"


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
