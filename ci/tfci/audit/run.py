"""One audit from start to end: read the wheel once, then apply the rules to what was read.

The rules and the packages that they need take a tenth of a second to import. That is done after
the pass has begun, so that another core inflates the largest library meanwhile.
"""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

from tfci.audit.archive import Archive
from tfci.audit.member import Member
from tfci.audit.python.sources import Sources
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import require_known
from tfci.audit.scan import is_source, scan
from tfci.audit.secret_files import find_secret
from tfci.base.findings import Finding


def audit(path: Path, options: AuditOptions) -> WheelReport:
    require_known(options.waive)
    secrets: list[Finding] = []
    with Archive(path) as archive, closing(Sources()) as sources:

        def read(member: Member, data: bytes) -> None:
            if is_source(member):
                sources.add(member.name, data)
            if secret := find_secret(member.name, data):
                secrets.append(secret)

        with scan(archive, read) as members:
            from tfci.audit.judge import Judge

            judge = Judge(archive, members, options)
            judge.check_all_but_contents(sources)
        judge.check_contents(secrets)
        return judge.report()


def audit_native_code(path: Path, options: AuditOptions) -> WheelReport:
    require_known(options.waive)
    with Archive(path) as archive:
        with scan(archive, lambda member, data: None) as members:
            from tfci.audit.judge import Judge

            judge = Judge(archive, members, options)
        return judge.report()
