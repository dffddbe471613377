"""What makes a run less than the one that the commit describes, whatever its backend."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from tfci.backends.testing.omissions import omitted
from tfci.base.secret_search import lenient_words
from tfci.base.secret_signs import is_login
from tfci.engine import facts
from tfci.engine.record import RunRecord, Weakening, WeakeningKind
from tfci.settings import Settings
from tfci.settings.departures import departures
from tfci.settings.variables import Bazel, Build, Container, Gates, General, Wheel, WheelTests
from tfci.source.watch import Watch

# Each of these chooses which tests run, so another value may run any part of the project's own.
_CHOOSING_TESTS = (WheelTests.command, WheelTests.in_bazel, Bazel.config_prefix)
# These reach the test command, which may then run less. What it did run shows whether it did.
_OF_TEST_COMMAND = (*WheelTests.variables(), Build.environment, General.pass_env)
# The variables from which pytest and GoogleTest take a filter.
_FILTERS = ("PYTEST_ADDOPTS", "GTEST_FILTER", "TESTBRIDGE_TEST_ONLY")
# A hook, an option of the backend or a mount can put into a wheel what the commit lacks.
_OF_BUILD = (*Build.variables(), Container.args, Container.image, Wheel.target)
# The rest of the settings say for which Python and platform it is built, or how fast.
_TOLD = dict.fromkeys([*Gates.variables(), *_OF_TEST_COMMAND, *_OF_BUILD, Bazel.config_prefix])


def of_settings(
    settings: Settings, watch: Watch, environ: Mapping[str, str]
) -> Iterator[Weakening]:
    """Yield each setting of the build, a gate or the tests that does not come from the commit."""
    for variable in _TOLD:
        for place, before, after in departures(settings, variable, is_committed=watch.holds):
            how = ""
            if variable in _CHOOSING_TESTS and before.strip() not in ("", "0"):
                how = ", in place of the project's own choice of tests"
            elif variable is WheelTests.environment and _may_steer_tests(before, after):
                how = ", and a test may skip by a variable"
            kind: WeakeningKind = "test-setting" if variable in _OF_TEST_COMMAND else "setting"
            detail = f"{variable} is set outside the commit ({place}){how}"
            yield Weakening(kind=kind, detail=detail, narrows=bool(how))
    for name in _FILTERS:
        if name in settings.general.pass_env and environ.get(name, "").strip():
            detail = f"{name} is exported, and {General.pass_env} hands it to the tests"
            yield Weakening(kind="test-setting", detail=detail, narrows=True)


def _may_steer_tests(before: str, after: str) -> bool:
    """As with Bazel's --test_env, a login only lets more tests run."""
    changed = set(lenient_words(before)) ^ set(lenient_words(after))
    return not all(is_login(word.partition("=")[0]) for word in changed)


def of_run(record: RunRecord, root: Path, environ: Mapping[str, str]) -> Iterator[Weakening]:
    """Yield all that has weakened the run so far."""
    yield from record.weakenings
    yield from _of_test_command(record, root, environ)
    for target in facts.flaky_targets(record):
        yield Weakening(kind="retry", detail=f"{target.label} is flaky: it passed only on a retry")
    if record.engine.fell_back:
        yield Weakening(kind="host", detail="It fell back to the host, as no container could start")


def _of_test_command(
    record: RunRecord, root: Path, environ: Mapping[str, str]
) -> Iterator[Weakening]:
    """What a committed command leaves out is the project's choice, and so is what Bazel does."""
    is_committed = not any(each.kind == "test-setting" for each in record.weakenings)
    has_targets = any(target.label.startswith(("//", "@")) for target in record.tests)
    if is_committed or has_targets or not record.tests:
        return
    cases = (case.name for target in record.tests for case in target.cases)
    if names := omitted(root, environ, cases):
        shown = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
        detail = f"The tests' settings are not the commit's, and these did not run: {shown}"
        yield Weakening(kind="omitted", detail=detail, narrows=True)
