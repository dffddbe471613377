"""The wheel's tests, against the install: Bazel's, and a command of the project's own."""

from __future__ import annotations

from dataclasses import replace

from tfci.backends.bazel.results import GPU_TAG
from tfci.backends.bazel.suite import Suite
from tfci.base.errors import CheckError
from tfci.base.files import copy_file, remove_tree
from tfci.base.findings import Finding
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.pipelines import gpu
from tfci.pipelines.wheel.lane import Lane
from tfci.settings.official import facts
from tfci.settings.variables import PLATFORM

WHEEL_TEST_TAG = "wheel_test"
_IN_BAZEL = "TFCI_WHL_BAZEL_TEST_ENABLE"
_HOW_TO_RUN = "The add-on gpu_tests runs them, on a machine with a GPU"


def steps(lane: Lane) -> list[Step]:
    settings = lane.settings
    has_command = settings.text("TFCI_WHL_TEST_COMMAND")
    found = []
    if settings.on(_IN_BAZEL) or not has_command:
        found.append(_bazel_tests(lane, "tests", "wheel_test", _IN_BAZEL))
    if has_command:
        found.append(_own_command(lane))
    if settings.text(gpu.CAPABILITIES):
        step = _bazel_tests(lane, "GPU tests", "wheel_gpu_test", gpu.TESTS)
        found.append(replace(step, off=_HOW_TO_RUN, off_as="not run") if step.off else step)
    return found


def _bazel_tests(lane: Lane, name: str, suite_name: str, switch: str) -> Step:
    settings = lane.settings
    arguments = lane.bazel_options
    if settings.project.official:  # Elsewhere it would only make Bazel check every repository anew.
        arguments += [f"--repo_env=TF_PYTHON_VERSION={lane.python}"]
    arguments += ["--nocache_test_results"] if lane.force else []
    config = f"{settings.text(PLATFORM)}_{suite_name}"
    profile = lane.profile(f"profile-{name.lower().replace(' ', '-')}")
    arguments += [f"--config={config}", *lane.layout.bazel_args]
    suite = Suite(settings, "test", arguments, config=config, profile=profile, env=lane.bazel_env)

    def action(job: Job) -> None:
        if folder := facts(settings.project).wheel_test_folder:
            copy_file(job.path(lane.wheel), settings.root / folder / job.path(lane.wheel).name)
        records, build = suite.run_whole(job)
        proven = [r for r in records if WHEEL_TEST_TAG in build.targets[r.label].tags]
        if switch == gpu.TESTS:
            proven = [r for r in proven if any(map(GPU_TAG.fullmatch, build.targets[r.label].tags))]
        if any(case.status == "passed" for record in proven for case in record.cases):
            return
        if switch == gpu.TESTS:
            raise CheckError(
                "No test that is tagged for a GPU ran against the installed wheel.",
                hint=f"Give a pytest_test the tag gpu, and let {config} select it.",
            )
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

    does = f"run Bazel's wheel {name} against the install"
    commands = [*suite.selecting, *suite.running]
    return lane.step(name, does, *commands, action=action, switch=switch)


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
