"""The gate that judges a run's wheels, and their sdist, as one release."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tfci.audit import audit_release
from tfci.audit.rules import apply_waivers
from tfci.backends import Sdist, WheelJob
from tfci.base.text import count
from tfci.engine.graph import Maybe, Output
from tfci.engine.step import Step, Work
from tfci.engine.store import Blob


def add_agreement(job: WheelJob, wheels: Sequence[Output[Blob]]) -> list[Output[object]]:
    """Return the step, or none if there is nothing to compare. `job` is any of the run's."""
    gates = job.settings.gates
    if not gates.audit or (len(wheels) < 2 and job.sdist is None):
        return []
    sdist = Maybe(job.sdist) if job.sdist else None
    step = CheckAgreement(wheels=tuple(map(Maybe, wheels)), sdist=sdist, waive=gates.waive)
    return [job.lane.plan.lane().add("agreement", "compare the files of the release", step)]


@dataclass(frozen=True, kw_only=True)
class CheckAgreement(Step[None]):
    wheels: tuple[Maybe[Blob], ...]
    """A Python whose build has failed does not hold the others back."""
    sdist: Maybe[Sdist] | None
    waive: tuple[str, ...]

    def run(self, work: Work) -> None:
        files = {blob.name: blob for blob in map(work.maybe, self.wheels) if blob}
        if sdist := self.sdist and work.maybe(self.sdist):
            files[sdist.archive.name] = sdist.archive
        work.account.note = count(len(files), "file")
        work.report(apply_waivers(audit_release(map(work.take, files.values())), self.waive))
