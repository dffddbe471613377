"""The source archive: its build, its gates, and its way to the output folder."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tfci.audit import AuditOptions, audit_sdist
from tfci.backends import Backend, Sdist
from tfci.base.errors import CheckError, UsageError
from tfci.base.findings import Finding
from tfci.base.sizes import format_size
from tfci.engine.graph import Output
from tfci.engine.plan import Lane
from tfci.engine.step import Reuse, Step, Work
from tfci.pipelines.collect import COLLECTING, Gate, Outlet, replace_earlier, requirement_of
from tfci.pipelines.start import Pipeline, Request, start
from tfci.release.receipts import GateStatus
from tfci.settings import Settings
from tfci.settings.variables import Gates


@dataclass(frozen=True, kw_only=True)
class CheckedSdist:
    lane: Lane
    settings: Settings
    built: Output[Sdist]
    gates: Sequence[Output[object]]


def plan_sdist(request: Request) -> Pipeline[Backend]:
    if request.settings.build.backend != "pep517":
        raise UsageError(
            "Bazel builds this project, so pip could not build it from a source archive.",
            hint="Publish its wheels. `git archive` makes an archive for those who have Bazel.",
        )
    pipeline = start(request)
    add_collect(pipeline, add_sdist(pipeline, pipeline.plan.lane(), request.settings), wheels=())
    return pipeline


def add_sdist(pipeline: Pipeline[Backend], lane: Lane, settings: Settings) -> CheckedSdist:
    """`settings` are those of the Python that makes it."""
    from tfci.backends.pep517 import Pep517  # A run with Bazel never needs it.

    assert isinstance(pipeline.backend, Pep517)
    built = pipeline.backend.sdist(lane, settings)
    size = CheckSdistSize(built, settings.gates.size_limit)
    sizing = f"hold the sdist to {settings.text(Gates.size_limit)}"
    audit = AuditSdist(built, settings.gates.waive)
    gates = [
        lane.add("audit", "audit the sdist", audit, off=settings.why_off(Gates.audit)),
        lane.add("size", sizing, size, off=settings.why_off(Gates.size)),
    ]
    return CheckedSdist(lane=lane, settings=settings, built=built, gates=gates)


def add_collect(
    pipeline: Pipeline[Backend], sdist: CheckedSdist, *, wheels: Sequence[Output[object]]
) -> None:
    """`wheels` are the steps that let out the wheels which were built from it."""
    step = CollectSdist(
        built=sdist.built,
        gates=Gate.all_of(pipeline.plan, sdist.gates),
        proof={"wheel": "passed" if wheels else "not run"},
        outlet=Outlet.of(pipeline.layout, sdist.settings),
    )
    does = f"copy the sdist, with its receipt, to {sdist.settings.output_dir}"
    sdist.lane.add("collect", does, step, after=wheels)
    replace_earlier(pipeline, "*.tar.gz", lambda receipt: receipt.is_sdist)


@dataclass(frozen=True)
class AuditSdist(Step[None]):
    built: Output[Sdist]
    waive: tuple[str, ...]

    def run(self, work: Work) -> None:
        archive = work.take(work[self.built].archive)
        work.reproduce = work.tfci_line("audit", str(archive))
        try:
            work.report(audit_sdist(archive, AuditOptions(waive=self.waive)))
        except UsageError as error:  # Our build made this file.
            raise CheckError(error.message, hint=error.hint) from error


@dataclass(frozen=True)
class CheckSdistSize(Step[None]):
    built: Output[Sdist]
    limit: int

    def run(self, work: Work) -> None:
        archive = work[self.built].archive
        work.account.note = f"{format_size(archive.size)} of {format_size(self.limit)}"
        if archive.size > self.limit:
            message = f"It is {format_size(archive.size - self.limit)} over the limit."
            fix = f"Keep large files out of the sdist, or raise {Gates.size_limit}."
            work.report([Finding(rule="size", path=archive.name, message=message, fix=fix)])


@dataclass(frozen=True, kw_only=True)
class CollectSdist(Step[None]):
    reuse = Reuse.NEVER
    needs = COLLECTING

    built: Output[Sdist]
    gates: Sequence[Gate]
    proof: Mapping[str, GateStatus]
    outlet: Outlet

    def run(self, work: Work) -> None:
        built, records = work[self.built], work.run.records
        gates = {gate.output.name: gate.status(records[gate.output]) for gate in self.gates}
        if "not run" in self.proof.values():
            work.account.remarks.append(
                "No wheel was built from the sdist. `tfci wheel` does that in a release."
            )
        self.outlet.deliver(
            work,
            built.archive,
            version=built.version,
            gates={**gates, **self.proof},
            build_requirements=[requirement_of(blob) for blob in built.requirements],
        )
