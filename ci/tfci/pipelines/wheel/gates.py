"""The gates that look at the final file: audit, size, metadata, and old systems."""

from __future__ import annotations

from pathlib import Path

from tfci.audit import AuditOptions, audit_wheel
from tfci.base.errors import CheckError, MachineError, UsageError
from tfci.base.findings import Finding
from tfci.base.sizes import format_size
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.pipelines.gpu import CAPABILITIES
from tfci.pipelines.wheel.lane import Lane
from tfci.platforms.capabilities import architectures

_AUDIT_SETTINGS = (
    "TFCI_WHL_AUDIT_PLAT",
    "TFCI_WHL_AUDIT_EXCLUDE",
    "TFCI_WHL_AUDIT_WAIVE",
    CAPABILITIES,
)


def _linux_tag(lane: Lane) -> str:
    """On macOS it is delocate that holds the wheel to its tag."""
    return lane.settings.text("TFCI_WHL_AUDIT_PLAT") if lane.layout.target.system == "linux" else ""


def audit_findings(lane: Lane, wheel: Path) -> list[Finding]:
    settings = lane.settings
    options = AuditOptions(
        plat=_linux_tag(lane),
        exclude=tuple(settings.words("TFCI_WHL_AUDIT_EXCLUDE")),
        waive=tuple(settings.text("TFCI_WHL_AUDIT_WAIVE").split()),
        cuda_architectures=architectures(settings.text(CAPABILITIES)),
    )
    try:
        return audit_wheel(wheel, options).findings
    except UsageError as error:
        if lane.given:
            raise
        raise CheckError(error.message, hint=error.hint) from error  # Our build made this file.


def audit(lane: Lane) -> Step:
    plat = _linux_tag(lane)
    options, tag = ([f"--plat={plat}"], plat) if plat else ([], "its own tag")
    if capabilities := lane.settings.text(CAPABILITIES):
        options.append(f"--cuda={capabilities}")
        tag += f", with {' '.join(architectures(capabilities))}"

    def action(job: Job) -> None:
        wheel = job.path(lane.wheel)
        job.reproduce = job.run.tfci_line("audit", str(wheel), *options)
        job.report(audit_findings(lane, wheel))
        job.record.note = f"earns {tag}"

    does = f"apply every rule of `tfci audit`, for {tag}"
    return lane.step(
        "audit", does, action=action, switch="TFCI_WHL_AUDIT_ENABLE", depends_on=_AUDIT_SETTINGS
    )


def size(lane: Lane) -> Step:
    settings = lane.settings
    limit = settings.text("TFCI_WHL_SIZE_LIMIT")

    def action(job: Job) -> None:
        from tfci.audit.rules import apply_waivers
        from tfci.audit.size import check_size

        wheel = job.path(lane.wheel)
        has_baseline = settings.text("TFCI_WHL_SIZE_BASELINE")
        job.record.note = f"{format_size(wheel.stat().st_size)} of {limit}"
        findings = check_size(
            wheel,
            limit=settings.size("TFCI_WHL_SIZE_LIMIT"),
            baseline=settings.path("TFCI_WHL_SIZE_BASELINE") if has_baseline else None,
            growth_limit=settings.text("TFCI_WHL_SIZE_GROWTH_LIMIT"),
        )
        job.report(apply_waivers(findings, tuple(settings.text("TFCI_WHL_AUDIT_WAIVE").split())))

    return lane.step(
        "size",
        f"hold the final file to {limit}",
        action=action,
        switch="TFCI_WHL_SIZE_LIMIT_ENABLE",
    )


def metadata(lane: Lane) -> Step:
    command = Command(lane.tool("twine", "--no-color", "check", "--strict", lane.wheel))

    def action(job: Job) -> None:
        job.execute(
            command, failure="An index would refuse the metadata", hint="Mend pyproject.toml."
        )

    switch = "TFCI_WHL_METADATA_CHECK_ENABLE"
    return lane.step(
        "metadata",
        "check it as an index would",
        command,
        action=action,
        switch=switch,
        depends_on=(),
    )


def verify(lane: Lane) -> list[Step]:
    """It is never cached: the newest NumPy changes from day to day."""
    settings = lane.settings
    if not settings.on("TFCI_WHL_VERIFY_ENABLE"):
        return []

    def action(job: Job) -> None:
        from tfci.verify import VerifyOptions, verify_wheel

        options = VerifyOptions(
            python=lane.python,
            imports=tuple(settings.text("TFCI_WHL_IMPORT_NAMES").split()),
            code=settings.text("TFCI_WHL_IMPORT_CODE"),
            pip_args=tuple(settings.words("TFCI_PYTHON_VERIFY_PIP_INSTALL_ARGS")),
        )
        report = verify_wheel(
            job.path(lane.wheel),
            options,
            lane.layout.toolchain,
            on_check=lambda check: job.log.say(f"{check.name}: {check.status}: {check.summary}"),
        )
        job.record.note = ", ".join(f"{check.name} {check.status}" for check in report.checks)
        findings = [finding for check in report.checks for finding in check.findings]
        job.report(findings)
        for check in report.checks:
            if check.status in ("failed", "not run"):
                error = CheckError if check.status == "failed" else MachineError
                fix = next((finding.fix for finding in check.findings), "")
                raise error(f"The {check.name} check: {check.status}: {check.summary}.", hint=fix)

    does = "on the host, try the oldest glibc, an old CPU, and the oldest and newest NumPy"
    return [lane.step("verify", does, action=action)]
