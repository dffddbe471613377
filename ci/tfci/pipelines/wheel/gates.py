"""The gates that look at the final file: audit, size and metadata."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

from tfci.audit import AuditOptions, audit_description, audit_wheel
from tfci.audit.rules import apply_waivers
from tfci.audit.size import check_size
from tfci.backends import WheelJob
from tfci.backends.bazel.modules import uses_glue
from tfci.base.errors import CheckError, UsageError
from tfci.base.findings import Finding
from tfci.base.sizes import format_size
from tfci.engine.command import Ref
from tfci.engine.graph import Output
from tfci.engine.keys import InputFile
from tfci.engine.step import Step, Work
from tfci.engine.store import Blob
from tfci.settings.variables import Gates

WHEEL = Ref("wheel")


def audit_options(job: WheelJob) -> AuditOptions:
    gates = job.settings.gates
    return AuditOptions(
        # On macOS it is delocate that holds the wheel to its tag.
        plat=gates.platform_tag if job.layout.target.system == "linux" else "",
        exclude=gates.exclude,
        waive=gates.waive,
        not_modules=gates.not_modules,
        cuda_architectures=job.settings.gpu.architectures,
    )


def add_file_gates(
    job: WheelJob,
    wheel: Output[Blob],
    options: AuditOptions,
    *,
    is_given: bool,
    with_baseline: bool = True,
) -> list[Output[object]]:
    settings, gates, add = job.settings, job.settings.gates, job.lane.add
    audit = AuditWheel(wheel=wheel, options=options, is_given=is_given)
    size = CheckSize(
        wheel=wheel,
        limit=gates.size_limit,
        baseline=InputFile(gates.baseline) if gates.baseline and with_baseline else None,
        growth_limit=gates.growth_limit if with_baseline else "",
        waive=gates.waive,
    )
    # Many published projects have no long description, or no type for it. An index takes them.
    strict = settings.build.backend == "bazel" and uses_glue(settings.root)
    metadata = CheckMetadata(wheel=wheel, strict=strict)
    auditing = f"apply every rule of `tfci audit`, for {audit.goal}"
    sizing = f"hold the final file to {settings.text(Gates.size_limit)}"
    return [
        add("audit", auditing, audit, off=settings.why_off(Gates.audit)),
        add("size", sizing, size, off=settings.why_off(Gates.size)),
        add(
            "metadata", "check it as an index would", metadata, off=settings.why_off(Gates.metadata)
        ),
    ]


def audit_findings(wheel: Path, options: AuditOptions, *, is_given: bool) -> list[Finding]:
    try:
        return audit_wheel(wheel, options).findings
    except UsageError as error:
        if is_given:
            raise
        raise CheckError(error.message, hint=error.hint) from error  # Our build made this file.


@dataclass(frozen=True, kw_only=True)
class AuditWheel(Step[None]):
    wheel: Output[Blob]
    options: AuditOptions
    is_given: bool

    @property
    def goal(self) -> str:
        goal = self.options.plat or "its own tag"
        if self.options.cuda_architectures:
            goal += f", with {' '.join(self.options.cuda_architectures)}"
        return goal

    def run(self, work: Work) -> None:
        wheel, options = work.view(work[self.wheel]), self.options
        flags = [f"--exclude={name}" for name in options.exclude]
        flags += [f"--not-module={pattern}" for pattern in options.not_modules]
        if options.plat:
            flags.append(f"--plat={options.plat}")
        if options.cuda_architectures:
            flags.append(f"--cuda={','.join(options.cuda_architectures)}")
        work.reproduce = work.tfci_line("audit", str(wheel), *flags)
        work.report(audit_findings(wheel, options, is_given=self.is_given))
        work.account.note = f"earns {self.goal}"


@dataclass(frozen=True, kw_only=True)
class CheckSize(Step[None]):
    wheel: Output[Blob]
    limit: int
    baseline: InputFile | None
    growth_limit: str
    waive: tuple[str, ...]

    def run(self, work: Work) -> None:
        wheel = work[self.wheel]
        work.account.note = f"{format_size(wheel.size)} of {format_size(self.limit)}"
        findings = check_size(
            work.view(wheel),
            limit=self.limit,
            baseline=self.baseline.path if self.baseline else None,
            growth_limit=self.growth_limit,
        )
        work.report(apply_waivers(findings, self.waive))


@dataclass(frozen=True, kw_only=True)
class CheckMetadata(Step[None]):
    wheel: Output[Blob]
    strict: bool
    """Whether a missing description fails the gate."""

    def run(self, work: Work) -> None:
        wheel = work.view(work[self.wheel])
        work.reproduce = shlex.join(["twine", "check", *["--strict"] * self.strict, str(wheel)])
        work.report(audit_description(wheel, strict=self.strict))
