"""The project's own tests, against the installed wheel."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from pathlib import Path

from tfci.backends import WheelJob, checkout
from tfci.backends.requirements import Python
from tfci.backends.testing import discovery, pytest_config
from tfci.backends.testing.place import Checkout, Place
from tfci.backends.testing.step import RunTests, RunTestsAlways
from tfci.backends.testing.venv import Venv
from tfci.engine.graph import Output
from tfci.engine.plan import OffAs
from tfci.engine.store import Blob
from tfci.settings import Settings
from tfci.settings.variables import WheelTests

_NO_TESTS = f"There is no {WheelTests.command}, and no file that pytest would take for a test"


def add_test_command(
    job: WheelJob, wheel: Output[Blob], *, after: Output[object]
) -> list[Output[object]]:
    """Add the step for a backend that has tests of its own, to which a command is an addition."""
    if not job.settings.tests.command:
        return []
    place = Checkout(job.layout.root)
    step = _step(RunTestsAlways, job, wheel, place, job.settings.tests.command, sees_locked=True)
    does = "run the project's own test command against the install"
    off, off_as = _why_skipped(job.settings)
    return [job.lane.add("test command", does, step, after=[after], off=off, off_as=off_as)]


def add_tests(job: WheelJob, wheel: Output[Blob], place: Place) -> list[Output[object]]:
    """Add the step that runs the project's command, or else pytest on the tests that it finds."""
    tests = job.settings.tests
    command = tests.command.strip() or default_command(
        job.layout.root, job.layout.toolchain.environ
    )
    off, off_as = _why_skipped(job.settings)
    if not command and not off:
        off, off_as = _NO_TESTS, "none"
    # A project that says what its tests need gets no NumPy that it did not ask for.
    says_needs = bool(tests.requires or tests.groups or tests.extras)
    step = _step(RunTests, job, wheel, place, command, sees_locked=not says_needs)
    does = "run the project's tests against the install"
    return [job.lane.add("tests", does, step, off=off, off_as=off_as)]


def default_command(root: Path, environ: Mapping[str, str]) -> str:
    """Return nothing if there is no file that pytest would collect."""
    files = checkout.not_ignored(root, environ, discovery.find_tests(root, checkout.walk(root)))
    places = set()
    for file in files:
        # pytest applies `collect_ignore` and its like only to what it finds in a folder.
        usual = [folder for folder in file.parents if folder.name in ("tests", "test")]
        places.add(usual[-1] if usual else file.parent if file.parent.parts else file)
    named = sorted(str(place) for place in places if places.isdisjoint(place.parents))
    if pytest_config.read(root).get("testpaths"):
        named = []
    # From the root, as a developer runs them: many tests open their data by a relative path.
    return f"cd {{project}} && python -m pytest {shlex.join(named)}".strip() if files else ""


def _why_skipped(settings: Settings) -> tuple[str, OffAs]:
    if not settings.tests.skip:
        return "", "off"
    origin = settings.origin(WheelTests.skip)
    if "[tool.cibuildwheel" in origin:  # The project itself says that they cannot run here.
        return f"Skipped by {origin}", "not run"
    if settings.general.release:
        raise settings.refusal(
            WheelTests.skip,
            "is on, but a release needs every gate",
            hint=f"Set {WheelTests.skip}=0, or leave `release` out of TFCI.",
        )
    return f"{WheelTests.skip} is on: {origin}", "off"


def _step(
    kind: type[RunTests],
    job: WheelJob,
    wheel: Output[Blob],
    place: Place,
    command: str,
    *,
    sees_locked: bool,
) -> RunTests:
    settings, tests = job.settings, job.settings.tests
    # As in the venv of the import gate.
    extras = settings.gpu.test_extras if settings.gpu.tests else ()
    numpy = ("numpy<2",) if settings.gates.numpy == "1" else ()
    return kind(
        wheel=wheel,
        place=place,
        venv=Venv(python=Python.of(job.layout, job.python), sees_locked=sees_locked),
        command=command,
        is_default=not tests.command.strip(),
        before=tests.before.strip(),
        environment=settings.build.environment,
        test_environment=tests.environment,
        requires=(*tests.requires, *numpy),
        extras=(*tests.extras, *extras),
        groups=tests.groups,
        sources=tests.sources,
        flaky_is_fatal=settings.suites.flaky_is_fatal,
    )
