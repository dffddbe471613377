"""The gates that look at the final file: audit, size, metadata, and old systems."""

from __future__ import annotations

from pathlib import Path

from tfci._audit import AuditOptions, audit_wheel
from tfci._errors import CheckError, UsageError
from tfci._findings import Finding
from tfci._pipelines.wheel.lane import Lane
from tfci._plan import Command, Step
from tfci._plan.job import Job
from tfci._sizes import format_size

_AUDIT_SETTINGS = ("TFCI_WHL_AUDIT_PLAT", "TFCI_WHL_AUDIT_EXCLUDE", "TFCI_WHL_AUDIT_WAIVE")


def audit_findings(lane: Lane, wheel: Path) -> list[Finding]:
    settings = lane.settings
    options = AuditOptions(
        plat=settings.text("TFCI_WHL_AUDIT_PLAT"),
        exclude=tuple(settings.words("TFCI_WHL_AUDIT_EXCLUDE")),
        waive=tuple(settings.text("TFCI_WHL_AUDIT_WAIVE").split()),
    )
    try:
        return audit_wheel(wheel, options).findings
    except UsageError as error:
        if lane.given:
            raise
        raise CheckError(error.message, hint=error.hint) from error  # Our build made this file.


def audit(lane: Lane) -> Step:
    plat = lane.settings.text("TFCI_WHL_AUDIT_PLAT")

    def action(job: Job) -> None:
        wheel = job.path(lane.wheel)
        job.reproduce = job.run.tfci_line("audit", str(wheel), f"--plat={plat}")
        job.report(audit_findings(lane, wheel))
        job.record.note = f"earns {plat}"

    does = f"apply every rule of `tfci audit`, for {plat}"
    return lane.step(
        "audit", does, action=action, switch="TFCI_WHL_AUDIT_ENABLE", depends_on=_AUDIT_SETTINGS
    )


def size(lane: Lane) -> Step:
    settings = lane.settings
    limit = settings.text("TFCI_WHL_SIZE_LIMIT")

    def action(job: Job) -> None:
        from tfci._audit.size import check_size

        wheel = job.path(lane.wheel)
        has_baseline = settings.text("TFCI_WHL_SIZE_BASELINE")
        job.record.note = f"{format_size(wheel.stat().st_size)} of {limit}"
        job.report(
            check_size(
                wheel,
                limit=settings.size("TFCI_WHL_SIZE_LIMIT"),
                baseline=settings.path("TFCI_WHL_SIZE_BASELINE") if has_baseline else None,
                growth_limit=settings.text("TFCI_WHL_SIZE_GROWTH_LIMIT"),
            )
        )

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
    return []
