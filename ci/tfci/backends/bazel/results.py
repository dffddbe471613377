"""Turns a `bazel test` into records, and judges it: green means that tests really ran."""

from __future__ import annotations

import re

from tfci.backends.bazel import events, test_log
from tfci.backends.bazel.client import Client
from tfci.backends.bazel.invoke import NO_TESTS, TESTS_FAILED, explain_failure
from tfci.backends.stacks import shorten_stacks
from tfci.backends.test_xml import read_cases
from tfci.base.errors import CheckError
from tfci.base.files import fingerprint
from tfci.base.text import count
from tfci.engine.log import copy_masked
from tfci.engine.record import CaseRecord, LeftOut, TargetRecord, TestStatus
from tfci.engine.step import Work

_STATUSES: dict[str, TestStatus] = {
    "PASSED": "passed",
    "FLAKY": "flaky",
    "FAILED": "failed",
    "TIMEOUT": "timeout",
    "FAILED_TO_BUILD": "not built",
}
# Without XML of its own, a script's exit status is its one case. A C++ or Python test that writes
# none has left its framework early, unless its tags say that it has no framework.
_FRAMEWORK_KINDS = ("cc_test", "py_test")
PLAIN_TAG = "no_test_xml"
GPU_TAG = re.compile(r"gpu|requires-gpu.*")
_PASSING = ("PASSED", "FLAKY")  # A cached attempt has the status of the whole.
_UNFINISHED = "It did not run to its end: it hung, crashed, or ended the process."
_GPU_NAME = re.compile(r"gpu|cuda|rocm", re.IGNORECASE)


def take_results(
    work: Work, client: Client, status: int, build: events.Build
) -> list[TargetRecord]:
    """Add each test of a `bazel test` to the run's record. Raise if the build failed."""
    records = []
    for target in sorted(build.targets.values(), key=lambda target: target.label):
        if target.is_test and target.skipped:
            work.left_out.append(LeftOut(label=target.label, reason="target_compatible_with"))
        elif target.selected:
            records.append(_record(work, client, target))
    work.account.tests += records
    if status not in (0, TESTS_FAILED, NO_TESTS):
        raise explain_failure(work, status, build)
    return records


def _record(work: Work, client: Client, target: events.Target) -> TargetRecord:
    # Shards end in any order, and the record must not depend on it.
    attempts = sorted(target.attempts, key=lambda attempt: (attempt.number, attempt.part))
    last = {attempt.part: attempt for attempt in attempts}.values()
    record = TargetRecord(
        label=target.label,
        status=_STATUSES.get(target.status, "not run" if target.built else "not built"),
        step=work.title,
        seconds=sum(attempt.seconds for attempt in last),
        cached=bool(last) and all(attempt.cached for attempt in last),
        attempts=max((attempt.number for attempt in last), default=0),
    )
    expects_xml = (
        client.uses_glue and target.kind in _FRAMEWORK_KINDS and PLAIN_TAG not in target.tags
    )
    # With --runs_per_test_detects_flakes, a flaky test's last attempt of a run may have failed.
    counted = [a for a in last if record.status != "flaky" or a.status in _PASSING]
    parts = [_cases_of(work, attempt, expects_xml=expects_xml) for attempt in counted]
    record.cases = [case for cases in parts for case in cases or ()]
    if record.status == "flaky":
        _forget_result(counted)
    if record.status in ("passed", "flaky"):
        if any(case.status == "failed" for case in record.cases):
            record.status = "failed"  # It exited with 0 all the same.
        elif not record.cases or None in parts:  # One shard cannot vouch for another.
            record.status = "no cases"
    failing = [attempt for attempt in attempts if attempt.status not in _PASSING] or attempts
    if record.status != "passed" and failing and failing[-1].log:
        name = re.sub(r"[^A-Za-z0-9.]+", "-", target.label).strip("-")[-100:]
        record.log = f"tests/{name}-{fingerprint(target.label, work.title)[:6]}.log"
        copy_masked(failing[-1].log, work.run.folder / record.log, work.mask)
    return record


def _cases_of(work: Work, attempt: events.Attempt, *, expects_xml: bool) -> list[CaseRecord] | None:
    """Return None if the test exited with 0, and left no account of its cases."""
    cases, generated = read_cases(attempt.xml)
    if generated and (name := test_log.unfinished_gtest_case(test_log.end_of(attempt.log))):
        return [CaseRecord(name=name, status="failed", message=_UNFINISHED)]
    if generated and expects_xml and attempt.status in _PASSING:
        return None
    stacks = shorten_stacks(test_log.end_of(attempt.log)) if attempt.status == "TIMEOUT" else ""
    if stacks:
        work.excerpt = work.mask(stacks)
        for case in cases:
            if case.status == "failed":
                case.message += f"\n\n{work.excerpt}"
    return cases


def _forget_result(attempts: list[events.Attempt]) -> None:
    """Bazel would repeat "flaky" for as long as the test stays the same, and never run it again."""
    for attempt in attempts:
        if attempt.log:
            attempt.log.with_name("test.cache_status").unlink(missing_ok=True)


def judge(work: Work, client: Client, status: int, records: list[TargetRecord]) -> None:
    """Raise unless every test passed, and some case really ran."""

    def those(*statuses: TestStatus) -> str:
        labels = [record.label for record in records if record.status in statuses]
        return ", ".join(labels[:5]) + (f" and {len(labels) - 5} more" if len(labels) > 5 else "")

    ran = sum(case.status != "skipped" for record in records for case in record.cases)
    reused = sum(record.cached for record in records)
    work.account.note = f"{count(len(records), 'target')}, {count(ran, 'case')}"
    work.account.note += f"; Bazel reused {reused}" if reused else ""
    if not records:
        raise nothing_matched()
    if failed := those("failed", "timeout", "not built", "not run"):
        work.check_disk()
        raise CheckError(f"Tests failed: {failed}.")
    if status != 0:
        raise CheckError(f"Bazel reported failing tests (exit status {status}).")
    work.log.forget_tail()
    if empty := those("no cases"):
        raise CheckError(
            f"These tests exited with 0, but ran no case: {empty}.",
            hint=f"Check their filters and their main. Tag a test that has no framework {PLAIN_TAG}.",
        )
    if not ran:
        raise CheckError(
            "Every test case was skipped.", hint="The report gives each skip's reason."
        )
    if client.flaky_is_fatal and (flaky := those("flaky")):
        raise CheckError(
            f"These tests passed only on a retry: {flaky}.",
            hint="Mend them, or set TFCI_TEST_FLAKY_FATAL_ENABLE=0.",
        )


def nothing_matched() -> CheckError:
    return CheckError(
        "No test target matched, so nothing was tested.",
        hint="Check the targets and the filters; `tfci pycpp --list` shows what each leaves out.",
    )


def judge_gpu(records: list[TargetRecord], build: events.Build) -> None:
    """Raise if a GPU suite passed without a GPU, on the strength of its other cases."""
    tagged = [r for r in records if any(map(GPU_TAG.fullmatch, build.targets[r.label].tags))]
    cases = [case for record in tagged for case in _gpu_cases(record)]
    if cases and all(case.status == "skipped" for case in cases):
        reason = cases[0].message.strip().partition("\n")[0][:200]
        raise CheckError(
            f"Every GPU case was skipped, so no GPU was tested. {cases[0].name}: {reason}",
            hint="Run on a machine with a GPU, and give the container `--gpus all` in TFCI_DOCKER_ARGS.",
        )


def _gpu_cases(record: TargetRecord) -> list[CaseRecord]:
    """Those named for a GPU; failing that, those whose class is; failing that, all."""
    named = [case for case in record.cases if _GPU_NAME.search(case.name)]
    own = [case for case in named if _GPU_NAME.search(case.name.rpartition(".")[2])]
    return own or named or record.cases
