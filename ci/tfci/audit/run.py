"""One audit from start to end: read the wheel once, then apply the rules to what was read."""

from __future__ import annotations

from pathlib import Path

from tfci.audit import check_archive
from tfci.audit.archive import Archive
from tfci.audit.check_metadata import check_metadata
from tfci.audit.check_native import check_native
from tfci.audit.check_record import Record
from tfci.audit.platforms import require_platform
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import apply_waivers, in_order, require_known
from tfci.audit.scan import scan
from tfci.audit.wheel import read_wheel


def audit(path: Path, options: AuditOptions) -> WheelReport:
    require_known(options.waive)
    if options.plat:
        require_platform(options.plat)  # A mistyped tag is refused before the long pass.
    with Archive(path) as archive:
        wheel = read_wheel(archive)
        record = Record(wheel)
        members = scan(archive, record.algorithms())

    native = check_native(wheel, members, options)
    findings = [
        *check_archive.check_paths(archive.entries),
        *check_archive.check_duplicate_paths(wheel, members),
        *record.check(members),
        *check_metadata(wheel, {member.name for member in members}),
        *check_archive.check_duplicate_files(members),
        *native.findings,
    ]
    return WheelReport(
        file=path.name,
        size=path.stat().st_size,
        platform_tag=native.platform_tag,
        findings=in_order(apply_waivers(findings, options.waive)),
        needs_repair=native.needs_repair,
        cuda=native.cuda,
        not_applied=native.not_applied,
        notes=native.notes,
    )
