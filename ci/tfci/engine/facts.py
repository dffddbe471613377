"""What every view says about a run, worked out once so that the views cannot disagree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from tfci.base.findings import Finding, errors
from tfci.base.text import count, format_seconds
from tfci.engine.record import CaseRecord, RunRecord, StepRecord, TargetRecord

TARGET_FAULTS = {
    "failed": "The test failed.",
    "timeout": "The test ran out of time.",
    "no cases": "The test ran no case.",
    "not built": "The test could not be built.",
}


def verdict(record: RunRecord) -> str:
    return "unfinished" if record.verdict == "running" else record.verdict


def verdict_line(record: RunRecord) -> str:
    return f"{verdict(record).upper()}: {record.pipeline} {outcome(record)}"


def outcome(record: RunRecord) -> str:
    """Return the time and what qualifies the verdict, as in "in 3.0 s (1 step off)"."""
    time = format_seconds(record.seconds)
    if record.verdict != "passed":
        stopped = stopped_steps(record)
        place = f', at "{stopped[0].name}"' if stopped else ""
        status = f" (exit status {record.exit_code})" if record.exit_code else ""
        return f"after {time}{place}{status}"
    steps = Counter(step.status for step in record.steps)
    remarks = [f"{count(steps[s], 'step')} {s}" for s in ("off", "not run") if steps[s]]
    if flaky := flaky_targets(record):
        remarks.append(count(len(flaky), "flaky test"))
    if found := warnings(record):
        remarks.append(count(len(found), "warning"))
    return f"in {time}" + (f" ({', '.join(remarks)})" if remarks else "")


def stopped_steps(record: RunRecord) -> list[StepRecord]:
    return [step for step in record.steps if step.status in ("failed", "interrupted")]


def cause(step: StepRecord) -> str:
    if step.failure:
        return step.failure.cause
    if step.status == "interrupted":
        return "The step was interrupted."
    return step.note or "The step failed."


def step_errors(step: StepRecord) -> list[Finding]:
    return errors(step.findings)


def warnings(record: RunRecord) -> list[Finding]:
    return [f for step in record.steps for f in step.findings if f.severity == "warning"]


def failed_targets(record: RunRecord) -> list[TargetRecord]:
    return [target for target in record.tests if target.status in TARGET_FAULTS]


def flaky_targets(record: RunRecord) -> list[TargetRecord]:
    return [target for target in record.tests if target.status == "flaky"]


def failed_cases(target: TargetRecord) -> list[CaseRecord]:
    return [case for case in target.cases if case.status == "failed"]


def target_counts(record: RunRecord) -> str:
    counts = _tally("target", (target.status for target in record.tests))
    cached = sum(target.cached for target in record.tests)
    return counts + (f" ({cached:,} cached)" if cached else "")


def case_counts(record: RunRecord) -> str:
    return _tally("case", (case.status for target in record.tests for case in target.cases))


def cache_hit_rate(record: RunRecord) -> int | None:
    """Return a percentage, rounded down so that 100 means that nothing was executed."""
    total = record.build.cache_hits + record.build.executed
    return 100 * record.build.cache_hits // total if total else None


def remote_work(record: RunRecord) -> str:
    """Return what a remote server did for the run, or "" if it neither used nor asked for one."""
    build = record.build
    asked = any(step.name == "remote" and step.status == "passed" for step in record.steps)
    if not (asked or build.remote_hits or build.remote_executed):
        return ""
    return (
        f"{count(build.remote_hits, 'cache hit')}, {count(build.remote_executed, 'action')} "
        f"executed remotely, {build.executed - build.remote_executed:,} locally"
    )


def engine(record: RunRecord) -> str:
    if record.engine.fell_back:
        return "the host, WITHOUT a container, because no container engine could be used"
    if record.engine.name == "host":
        return "the host, without a container"
    image = f", image {record.engine.image}" if record.engine.image else ""
    return record.engine.name + image


def _tally(noun: str, statuses: Iterable[str]) -> str:
    counts = Counter(statuses)
    order = sorted(counts, key=lambda status: (status != "passed", status))
    parts = ", ".join(f"{counts[status]:,} {status}" for status in order)
    return count(counts.total(), noun) + (f": {parts}" if parts else "")
