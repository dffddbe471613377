"""Audits any wheel in one parallel pass over its archive. Importing this package is cheap."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from tfci.audit.release.files import ReleaseFiles, release_files
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import apply_waivers, in_order
from tfci.base.findings import Finding

__all__ = [
    "AuditOptions",
    "ReleaseFiles",
    "WheelReport",
    "audit_description",
    "audit_folder",
    "audit_native",
    "audit_release",
    "audit_sdist",
    "audit_wheel",
    "release_files",
]


def audit_wheel(path: Path, options: AuditOptions) -> WheelReport:
    """Apply every rule but those of size. Raise `UsageError` if the wheel cannot be read."""
    from tfci.audit.run import audit

    return audit(path, options)


def audit_native(path: Path, options: AuditOptions) -> WheelReport:
    """Apply only the rules for native code."""
    from tfci.audit.run import audit_native_code

    return audit_native_code(path, options)


def audit_description(path: Path, *, strict: bool) -> list[Finding]:
    """Check a wheel as `twine check` does. With `strict`, a warning is an error."""
    from tfci.audit.check_metadata import check_description

    return list(check_description(path, strict=strict))


def audit_sdist(path: Path, options: AuditOptions) -> list[Finding]:
    """Raise `UsageError` if the sdist cannot be read."""
    from tfci.audit.release.sdist import check_sdist, read_sdist

    return in_order(apply_waivers(check_sdist(read_sdist(path)), options.waive))


def audit_release(paths: Iterable[Path]) -> list[Finding]:
    """Return what differs between wheels and sdists that have the same name and version."""
    from tfci.audit.release.check_release import check_release

    return check_release(list(paths), is_one_version=False)


def audit_folder(folder: Path) -> list[Finding]:
    """The same for the files of a folder, where each project must also have only one version."""
    from tfci.audit.release.check_release import check_release

    files = release_files([folder])
    return check_release([*files.wheels, *files.sdists], is_one_version=True)
