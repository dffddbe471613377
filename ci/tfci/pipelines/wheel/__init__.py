"""The wheel pipeline: build, repair, gates, install, tests, and only then the output folder."""

from __future__ import annotations

from collections.abc import Sequence

from tfci.engine import Step, output
from tfci.engine.job import Job, Run
from tfci.pipelines.collect import collect, lane_records, refresh_release_files
from tfci.pipelines.platforms import need_python
from tfci.pipelines.wheel import build, gates, install, repair, testing
from tfci.pipelines.wheel.lane import Lane
from tfci.platforms import DEFAULT
from tfci.release import receipts
from tfci.settings.variables import PLATFORM, PYTHON


def steps(lane: Lane) -> list[Step]:
    need_python(lane.layout, "wheel")
    checks = [gates.audit(lane), gates.size(lane), gates.metadata(lane)]
    trials = [install.import_check(lane), *testing.steps(lane)]
    trials += gates.verify(lane) if lane.layout.target.name == DEFAULT else []
    trials += build.reproducible(lane)
    return [
        build.build(lane),
        repair.step(lane),
        *checks,
        install.install(lane),
        *trials,
        collect_step(lane, [*checks, *trials]),
    ]


def collect_step(lane: Lane, gate_steps: Sequence[Step]) -> Step:
    def action(job: Job) -> None:
        records = {record.name: record for record in lane_records(job)}
        statuses: dict[str, receipts.GateStatus] = {}
        for step in gate_steps:
            waived = any(finding.waived for finding in records[step.title].findings)
            statuses[step.name] = step.off_as if step.off else "waived" if waived else "passed"
            note = f"{step.name}: not run. {step.off}."
            if statuses[step.name] == "not run" and note not in job.run.record.notes:
                job.run.record.notes.append(note)
        wheel = job.path(lane.wheel)
        collect(
            job,
            wheel,
            lane.settings,
            sha256=lane.sha256(job),
            version=wheel.name.split("-")[1],
            gates=statuses,
            built_elsewhere=lane.given is not None,
        )

    does = f"copy the wheel, with its receipt, to {lane.settings.output_dir}"
    return lane.step("collect", does, action=action)


def clear_earlier_wheels(run: Run, lanes: Sequence[Lane]) -> None:
    """Wheels for other Pythons and platforms stay: several runs may fill one folder."""
    ours = {(lane.python, lane.settings.text(PLATFORM)) for lane in lanes}

    def is_replaced(receipt: receipts.Receipt) -> bool:
        installer = receipt.settings.get("TFCI_INSTALLER_WHL_ENABLE") == "1"
        same_kind = installer == run.settings.on("TFCI_INSTALLER_WHL_ENABLE")
        return same_kind and (receipt.settings.get(PYTHON), receipt.settings.get(PLATFORM)) in ours

    for lane in lanes:
        lane.keep_given()
    output.move_aside(run.settings.output_dir, "*.whl", is_replaced)
    refresh_release_files(run)
