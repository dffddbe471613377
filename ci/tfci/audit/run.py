"""One audit from start to end: read the wheel once, then apply the rules to what was read."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from tfci.audit import check_archive
from tfci.audit.archive import Archive
from tfci.audit.check_layout import check_layout
from tfci.audit.check_metadata import check_metadata
from tfci.audit.check_native import NativeVerdict, check_native
from tfci.audit.check_record import Record
from tfci.audit.index.check_upload import check_upload
from tfci.audit.member import Member
from tfci.audit.platforms import require_platform
from tfci.audit.python.entry_points import check_script_files
from tfci.audit.python.run import check_python
from tfci.audit.python.sources import Sources
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import apply_waivers, in_order, require_known, some
from tfci.audit.scan import is_source, scan
from tfci.audit.secret_files import find_secret
from tfci.audit.wheel import read_wheel
from tfci.base.findings import Finding
from tfci.base.text import one_line


def audit(path: Path, options: AuditOptions) -> WheelReport:
    _require_sound(options)
    secrets: list[Finding] = []
    with Archive(path) as archive, closing(Sources()) as sources:

        def read(member: Member, data: bytes) -> None:
            if is_source(member):
                sources.add(member.name, data)
            if secret := find_secret(member.name, data):
                secrets.append(secret)

        wheel = read_wheel(archive)
        record = Record(wheel)
        with scan(archive, record.algorithms(), read) as members:
            names = [member.name for member in members]
            python = check_python(wheel, names, sources, options.not_modules)
            findings = [
                *python.findings,
                *check_archive.check_paths(archive.entries),
                *check_metadata(wheel, set(names)),
                *check_upload(wheel, archive),
                *check_layout(wheel, names),
            ]
        native = check_native(wheel, members, options, is_optional=python.is_optional)
    findings += check_archive.check_duplicate_paths(wheel, members)
    findings += record.check(members)
    findings += check_script_files(members)
    findings += check_archive.check_duplicate_files(members)
    findings += sorted(secrets, key=lambda item: item.path)
    report = _report(path, native, findings, options)
    if unread := [m.name for m in members if m.name.endswith(".py") and not is_source(m)]:
        report.notes.append(one_line(f"Too large to be read as Python code: {some(unread)}."))
    return report


def audit_native_code(path: Path, options: AuditOptions) -> WheelReport:
    _require_sound(options)
    with Archive(path) as archive:
        wheel = read_wheel(archive)
        with scan(archive, {}, lambda member, data: None) as members:
            pass
    return _report(path, check_native(wheel, members, options), [], options)


def _require_sound(options: AuditOptions) -> None:
    """A mistyped rule or tag is refused before the long pass."""
    require_known(options.waive)
    if options.plat:
        require_platform(options.plat)


def _report(
    path: Path, native: NativeVerdict, findings: list[Finding], options: AuditOptions
) -> WheelReport:
    return WheelReport(
        file=path.name,
        size=path.stat().st_size,
        platform_tag=native.platform_tag,
        findings=in_order(apply_waivers([*findings, *native.findings], options.waive)),
        needs_repair=native.needs_repair,
        cuda=native.cuda,
        not_applied=native.not_applied,
        notes=native.notes,
    )
