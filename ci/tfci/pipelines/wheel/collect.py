"""Lets a wheel out. One that serves several Pythons must have passed on all of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tfci.backends import Built, WheelJob
from tfci.base.errors import CheckError
from tfci.engine.graph import Maybe, Output
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob
from tfci.pipelines.collect import COLLECTING, Gate, Outlet, requirement_of
from tfci.release.receipts import GateStatus


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A wheel, with the steps that judge it."""

    built: Output[Built]
    wheel: Output[Blob]
    gates: Sequence[Output[object]]
    also: Sequence[Output[object]] = ()
    """Steps that must pass, though they are no gates."""
    left_out: Mapping[str, GateStatus] = field(default_factory=dict)
    """Gates that have no step in this run."""


@dataclass(frozen=True, kw_only=True)
class _Sibling:
    """Another lane's wheel, which may turn out to be the same one."""

    built: Maybe[Built]
    wheel: Maybe[Blob]
    gates: Sequence[tuple[Maybe[object], GateStatus | None]]
    also: Sequence[Maybe[object]]
    is_earlier: bool

    def has_passed(self, work: Work) -> bool:
        needed = [self.wheel, *self.also, *(edge for edge, left_out in self.gates if not left_out)]
        return all(edge.output in work.run.results for edge in needed)


def add_collect(
    job: WheelJob, own: Candidate, every: Sequence[Candidate], *, built_elsewhere: bool
) -> Output[None]:
    plan = job.lane.plan
    siblings = [
        _Sibling(
            built=Maybe(other.built),
            wheel=Maybe(other.wheel),
            gates=[(Maybe(g.output), g.left_out_as) for g in Gate.all_of(plan, other.gates)],
            also=[Maybe(output) for output in other.also],
            is_earlier=index < every.index(own),
        )
        for index, other in enumerate(every)
        if other is not own
    ]
    step = CollectWheel(
        built=own.built,
        wheel=own.wheel,
        gates=Gate.all_of(plan, own.gates),
        left_out=own.left_out,
        siblings=siblings,
        outlet=Outlet.of(job.layout, job.settings),
        built_elsewhere=built_elsewhere,
    )
    does = f"copy the wheel, with its receipt, to {job.settings.output_dir}"
    return job.lane.add("collect", does, step, after=own.also)


@dataclass(frozen=True, kw_only=True)
class CollectWheel(Step[None]):
    reuse = Reuse.NEVER
    needs = COLLECTING

    built: Output[Built]
    wheel: Output[Blob]
    gates: Sequence[Gate]
    left_out: Mapping[str, GateStatus]
    siblings: Sequence[_Sibling]
    outlet: Outlet
    built_elsewhere: bool

    def run(self, work: Work) -> None:
        wheel, built, records = work[self.wheel], work[self.built], work.run.records
        judges = {gate.output.name: gate for gate in self.gates}
        for sibling in self._sharing(work):
            lane = sibling.wheel.output.lane
            if not sibling.has_passed(work):
                raise CheckError(f"{wheel.name} also serves Python {lane}, where it did not pass.")
            if sibling.is_earlier:
                work.account.note = f"the wheel of {lane} serves this Python too"
                return
            if work.maybe(sibling.wheel) == wheel:
                judges |= {e.output.title: Gate(e.output, status) for e, status in sibling.gates}
        gates: dict[str, GateStatus] = {}
        for name, gate in judges.items():
            gates[name] = gate.status(records[gate.output])
            if gates[name] in ("not run", "none"):
                work.account.remarks.append(f"{name}: {gates[name]}. {records[gate.output].note}.")
        self.outlet.deliver(
            work,
            wheel,
            version=wheel.name.split("-")[1],
            gates={**gates, **self.left_out},
            built_elsewhere=self.built_elsewhere,
            build_requirements=[requirement_of(blob) for blob in built.requirements],
            sdist_sha256=built.sdist_sha256,
            other_steps=[records[gate.output] for gate in judges.values()],
        )

    def _sharing(self, work: Work) -> list[_Sibling]:
        """Return the lanes that built a file of the same name, those that failed first."""
        name = work[self.built].wheel.name
        found = [s for s in self.siblings if (b := work.maybe(s.built)) and b.wheel.name == name]
        return sorted(found, key=lambda sibling: sibling.has_passed(work))
