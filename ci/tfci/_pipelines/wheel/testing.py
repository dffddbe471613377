"""The wheel's tests, against the install: Bazel's, and a command of the project's own."""

from __future__ import annotations

from tfci._bazel.suite import Suite
from tfci._errors import CheckError
from tfci._files import copy_file, remove_tree
from tfci._findings import Finding
from tfci._pipelines.wheel.lane import Lane
from tfci._plan import Command, Step
from tfci._plan.job import Job
from tfci._settings.official import facts
from tfci._settings.variables import PLATFORM

WHEEL_TEST_TAG = "wheel_test"


def steps(lane: Lane) -> list[Step]:
    if not lane.settings.text("TFCI_WHL_TEST_COMMAND"):
        return [_bazel_tests(lane)]
    in_bazel = lane.settings.on("TFCI_WHL_BAZEL_TEST_ENABLE")
    return [*([_bazel_tests(lane)] if in_bazel else []), _own_command(lane)]


def _bazel_tests(lane: Lane) -> Step:
    settings = lane.settings
    arguments = lane.bazel_options
    if settings.project.official:  # Elsewhere it would only make Bazel check every repository anew.
        arguments += [f"--repo_env=TF_PYTHON_VERSION={lane.python}"]
    arguments += ["--nocache_test_results"] if lane.force else []
    config, profile = f"{settings.text(PLATFORM)}_wheel_test", lane.profile("profile-tests")
    arguments += [f"--config={config}", *lane.layout.bazel_args]
    suite = Suite(settings, "test", arguments, config=config, profile=profile, env=lane.bazel_env)

    def action(job: Job) -> None:
        if folder := facts(settings.project).wheel_test_folder:
            copy_file(job.path(lane.wheel), settings.root / folder / job.path(lane.wheel).name)
        records, build = suite.run_whole(job)
        proven = [r for r in records if WHEEL_TEST_TAG in build.targets[r.label].tags]
        if any(case.status == "passed" for record in proven for case in record.cases):
            return
        if lane.layout.uses_glue:
            raise CheckError(
                "Tests passed, but none of them ran against the installed wheel.",
                hint=f"Declare them with pytest_test, and let the config select the tag {WHEEL_TEST_TAG}.",
            )
        message = (
            "This workspace's own tests passed; tfci cannot tell that they used the final wheel."
        )
        fix = "TFCI_WHL_TEST_COMMAND runs tests in the venv that holds it."
        job.report([Finding(rule="tests-unproven", severity="warning", message=message, fix=fix)])

    does = "run Bazel's wheel tests against the install"
    commands = [*suite.selecting, *suite.running]
    return lane.step("tests", does, *commands, action=action, switch="TFCI_WHL_BAZEL_TEST_ENABLE")


def _own_command(lane: Lane) -> Step:
    """It is never cached: only Bazel knows a test's inputs."""
    words = lane.settings.words("TFCI_WHL_TEST_COMMAND")
    scratch = lane.folder / "test-cwd"
    path = f"{lane.folder / 'test-venv' / 'bin'}:{lane.folder / 'venv' / 'bin'}:{{PATH}}"
    argv = [word.replace("{project}", str(lane.layout.root)) for word in words]
    command = Command(argv, cwd=scratch, env={"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"})

    def action(job: Job) -> None:
        remove_tree(scratch)
        scratch.mkdir()
        job.execute(command, failure="The test command failed")

    return lane.step(
        "test command", "run the project's own test command in the venv", command, action=action
    )
