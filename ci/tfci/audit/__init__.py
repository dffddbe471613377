"""Audits any wheel in one parallel pass over its archive. Importing this package is cheap."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tfci.audit.report import AuditOptions, WheelReport
from tfci.base.findings import Finding

__all__ = ["AuditOptions", "WheelReport", "audit_release", "audit_wheel"]


def audit_wheel(path: Path, options: AuditOptions) -> WheelReport:
    """Apply every rule but those of size. Raise `UsageError` if the wheel cannot be read."""
    from tfci.audit.run import audit

    return audit(path, options)


def audit_release(paths: Iterable[Path]) -> list[Finding]:
    """Return what differs between wheels that have the same name and version."""
    from tfci.audit.check_release import check_release

    return check_release(paths)
