"""`pycpp` and `any`: Bazel's tests, filtered and narrowed, or its plain build and run."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tfci.backends.bazel import test_files
from tfci.backends.bazel.changes import Changes
from tfci.backends.bazel.client import with_options
from tfci.backends.bazel.failures import Failures
from tfci.backends.bazel.plain import BuildOrRun
from tfci.backends.bazel.suite import Suite
from tfci.backends.bazel.suite_steps import RunSelection, SelectTests
from tfci.backends.bazel.wheel import Bazel
from tfci.base.changes import resolve_ref
from tfci.pipelines.checks import need_python, refuse_blind_build
from tfci.pipelines.start import Pipeline, Request, start_bazel

_TESTS_ONLY = "--build_tests_only"


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    only_list: bool = False
    changed_since: str = ""
    only_failed: bool = False
    shard: tuple[int, int] | None = None


def plan_pycpp(request: Request, options: SuiteOptions) -> Pipeline[Bazel]:
    settings = request.settings
    config = f"{settings.bazel.config_prefix}_pycpp_test"
    verb = "build" if settings.suites.only_build else "test"
    arguments = [*settings.conventions.pycpp_options, f"--config={config}"]
    if verb == "build" and _TESTS_ONLY not in settings.bazel.common_args:
        arguments.append(_TESTS_ONLY)  # Without it, `bazel build` ignores the test filters.
    request = replace(request, arguments=[*arguments, *request.arguments])
    return plan_suite(request, options, verb=verb, config=config)


def plan_suite(
    request: Request, options: SuiteOptions, *, verb: str = "test", config: str = ""
) -> Pipeline[Bazel]:
    pipeline, settings = start_bazel(request), request.settings
    need_python(pipeline.layout, "way to run Bazel's tests or programs")
    if verb != "build":
        refuse_blind_build(pipeline.layout, "Bazel's tests and programs")
    afresh = ["--nocache_test_results"] if verb == "test" and request.afresh else []
    suite = Suite(
        client=pipeline.backend.workspace.client(),
        verb=verb,
        arguments=with_options(request.arguments, afresh),
        config=config,
    )
    changes = None
    if options.changed_since:
        resolve_ref(settings.root, request.toolchain.environ, options.changed_since)
        changes = Changes(
            suite=suite,
            ref=options.changed_since,
            output_dir=settings.output_dir,
            settings_files=[settings.project.envs, settings.toolchain.lock],
        )
    failures, lane = Failures.of(suite, pipeline.layout.work), pipeline.plan.lane()
    select = SelectTests(
        suite=suite,
        shard=options.shard,
        only_failed=failures if options.only_failed else None,
        changes=changes,
        show=options.only_list,
    )
    chosen = lane.add("select", "find the tests, and apply each filter", select)
    if options.only_list:
        return pipeline
    run = RunSelection(suite=suite, chosen=chosen, failures=failures)
    if verb == "build":
        lane.add("build tests", "build the selected tests, and run none", run)
    else:
        lane.add("tests", "run the selected tests", run)
        if config:  # `any` is asked for some tests, and not for the project's.
            test_files.add_check(lane, pipeline.backend.workspace)
    return pipeline


def plan_build_or_run(request: Request, verb: str) -> Pipeline[Bazel]:
    pipeline = start_bazel(request)
    command = pipeline.backend.workspace.client().command(verb, request.arguments)
    pipeline.plan.lane().add(verb, f"{verb} the targets", BuildOrRun(verb, command))
    return pipeline
