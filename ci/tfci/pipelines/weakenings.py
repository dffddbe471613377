"""What makes a run less than the one that the commit describes, whatever its backend."""

from __future__ import annotations

from collections.abc import Iterator

from tfci.engine import facts
from tfci.engine.record import RunRecord, Weakening
from tfci.settings import Settings
from tfci.settings.departures import departures
from tfci.settings.variables import Bazel, Build, Gates, General, WheelTests
from tfci.source.watch import Watch

# Each of these chooses which tests run, so another value may run any part of the project's own.
_CHOOSING_TESTS = (WheelTests.command, WheelTests.in_bazel, Bazel.config_prefix)
# The rest of the settings say what is built, or where, and not how hard it is tried.
_OF_CHECKS = (
    *Gates.variables(),
    *WheelTests.variables(),
    *(Bazel.config_prefix, Build.may_fail, Build.environment, General.pass_env),
)


def of_settings(settings: Settings, watch: Watch) -> Iterator[Weakening]:
    """Yield each setting of a gate or of the tests that does not come from the commit."""
    for variable in _OF_CHECKS:
        for place, before, _ in departures(settings, variable, is_committed=watch.holds):
            narrows = variable in _CHOOSING_TESTS and before.strip() not in ("", "0")
            detail = f"{variable} is set outside the commit ({place})"
            if narrows:
                detail += ", in place of the project's own choice of tests"
            yield Weakening(kind="setting", detail=detail, narrows=narrows)


def of_run(record: RunRecord) -> Iterator[Weakening]:
    """Yield all that has weakened the run so far."""
    yield from record.weakenings
    for target in facts.flaky_targets(record):
        yield Weakening(kind="retry", detail=f"{target.label} is flaky: it passed only on a retry")
    if record.engine.fell_back:
        yield Weakening(kind="host", detail="It fell back to the host, as no container could start")
