"""Applies the rules for native code that fit the wheel's platform."""

from __future__ import annotations

from dataclasses import dataclass

from tfci.audit import check_archive, check_gpu, cuda
from tfci.audit.check_linux import check_linux
from tfci.audit.check_metadata import wheel_fields
from tfci.audit.member import Member
from tfci.audit.native_rules import LINUX_RULES
from tfci.audit.platforms import parse_platform, require_platform
from tfci.audit.report import AuditOptions, CudaCode
from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding
from tfci.base.text import one_line


@dataclass(frozen=True, kw_only=True)
class NativeVerdict:
    platform_tag: str
    findings: list[Finding]
    needs_repair: bool
    cuda: list[CudaCode]
    not_applied: list[str]
    notes: list[str]


def check_native(wheel: Wheel, members: list[Member], options: AuditOptions) -> NativeVerdict:
    target = require_platform(options.plat) if options.plat else None
    root_is_pure = str(wheel_fields(wheel).get("Root-Is-Purelib", "")).strip().lower() == "true"
    findings = [*check_archive.check_purity(wheel, members, root_is_pure=root_is_pure)]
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

    return NativeVerdict(
        platform_tag=verdict.platform_tag if verdict else wheel.platforms[0],
        findings=findings,
        needs_repair=bool(verdict and verdict.needs_repair),
        cuda=[cuda.describe(one_line(b.path), b.gpu_targets) for b in binaries if b.gpu_targets],
        not_applied=[] if verdict or is_pure else list(LINUX_RULES),
        notes=verdict.notes if verdict else [],
    )
