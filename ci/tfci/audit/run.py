"""One audit from start to end: read the wheel once, then apply the rules to what was read."""

from __future__ import annotations

from pathlib import Path

from tfci.audit import check_archive, check_gpu, cuda
from tfci.audit.archive import Archive
from tfci.audit.check_linux import check_linux
from tfci.audit.check_metadata import check_metadata, wheel_fields
from tfci.audit.check_record import Record
from tfci.audit.platforms import parse_platform, require_platform
from tfci.audit.report import AuditOptions, WheelReport
from tfci.audit.rules import LINUX_RULES, apply_waivers, finding, in_order, require_known
from tfci.audit.scan import scan
from tfci.audit.wheel import read_wheel
from tfci.base.text import one_line


def audit(path: Path, options: AuditOptions) -> WheelReport:
    require_known(options.waive)
    target = require_platform(options.plat) if options.plat else None
    with Archive(path) as archive:
        wheel = read_wheel(archive)
        record = Record(wheel)
        members = scan(archive, record.algorithms())

    root_is_pure = str(wheel_fields(wheel).get("Root-Is-Purelib", "")).strip().lower() == "true"
    findings = [
        *check_archive.check_paths(archive.entries),
        *check_archive.check_duplicate_paths(wheel, members),
        *record.check(members),
        *check_metadata(wheel, {member.name for member in members}),
        *check_archive.check_purity(wheel, members, root_is_pure=root_is_pure),
        *check_archive.check_duplicate_files(members),
    ]
    binaries = [member.binary for member in members if member.binary]
    findings += check_gpu.check_architectures(binaries, options.cuda_architectures)
    claims = [claim for claim in map(parse_platform, wheel.platforms) if claim]
    is_pure = "any" in wheel.platforms
    verdict = None
    if claims or (is_pure and any(binary.elf.is_host_code for binary in binaries)):
        verdict = check_linux(
            wheel, members, [target, *claims] if target else claims, options.exclude
        )
        findings += verdict.findings
    elif target and not is_pure:
        message = f"The wheel is for {wheel.platforms[0]}, so it cannot earn {target}."
        findings.append(finding("platform-tag", "", message, "Ask for a tag of Linux wheels only."))

    return WheelReport(
        file=path.name,
        size=path.stat().st_size,
        platform_tag=verdict.platform_tag if verdict else wheel.platforms[0],
        findings=in_order(apply_waivers(findings, options.waive)),
        needs_repair=bool(verdict and verdict.needs_repair),
        cuda=[cuda.describe(one_line(b.path), b.gpu_targets) for b in binaries if b.gpu_targets],
        not_applied=[] if verdict or is_pure else list(LINUX_RULES),
        notes=verdict.notes if verdict else [],
    )
