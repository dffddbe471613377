"""The steps that ask Bazel about the build, and hold its answers to the rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tfci.backends.bazel.invoke import bazel_command, explain_failure, run_bazel
from tfci.backends.bazel.query import Rule, query_command, run_query
from tfci.base.errors import BuildError, UsageError
from tfci.base.text import count
from tfci.engine import Command, Step
from tfci.engine.job import Job
from tfci.pipelines.code_check import graph, rules
from tfci.runner.layout import Layout
from tfci.settings.variables import PLATFORM

_SOURCES = "TFCI_CODE_CHECK_SOURCES"
_UNLOADABLE = "Bazel cannot load or analyse the BUILD files."


def steps(layout: Layout, files: Sequence[str], *, with_bazel: bool) -> list[Step]:
    settings = layout.settings
    sources = _sources(layout, files)
    targets, wheel = query_command(settings, "--noimplicit_deps", env={}, when=""), _cquery(layout)

    def all_targets(job: Job) -> list[Rule]:
        options = [*settings.words("TFCI_BAZEL_COMMON_ARGS"), *layout.bazel_args]
        found, is_whole = run_query(job, targets, "//...", options)
        if not is_whole:
            raise BuildError(_UNLOADABLE)
        return found

    def check_sources(job: Job) -> None:
        job.record.note = count(len(sources), "file")
        found = all_targets(job)
        job.report(rules.sources_in_targets(found, sources))

    def check_tags(job: Job) -> None:
        found = all_targets(job)
        job.record.note = count(len(rules.tests(found)), "test")
        job.report(rules.known_tags(found, settings.words("TFCI_CODE_CHECK_TAGS")))

    def check_licenses(job: Job) -> None:
        found = _dependencies(job, wheel)
        job.record.note = ", ".join(sorted(rules.libraries(found))) or "no outside library"
        job.report(rules.licenses_shipped(found))

    def check_cuda(job: Job) -> None:
        found = _dependencies(job, wheel)
        job.record.note = count(len(found), "target")
        job.report(rules.no_cuda(found))

    def check_case(job: Job) -> None:
        job.record.note = count(len(files), "file")
        job.report(rules.distinct_paths(files))

    def step(
        lane: str, does: str, action: Callable[[Job], None], *commands: Command, off: str = ""
    ) -> Step:
        if commands and not with_bazel:
            off = "--changed leaves it to the full check"
        return Step(name="hygiene", lane=lane, does=does, commands=commands, action=action, off=off)

    platform = settings.text(PLATFORM)
    for_gpu = f"{platform} is not a CPU platform" if re.search("cuda|gpu", platform) else ""
    return [
        step("case", "see that no two paths differ only by case", check_case),
        step("sources", "find each source file in a target", check_sources, targets),
        step("tags", "see that every test tag is known", check_tags, targets),
        step("licenses", "find each library's licence in the wheel", check_licenses, wheel),
        step("cuda", "see that the wheel needs nothing of CUDA", check_cuda, wheel, off=for_gpu),
    ]


def _sources(layout: Layout, files: Sequence[str]) -> list[str]:
    settings, root = layout.settings, layout.root
    folders = [settings.project.show(root / word) for word in settings.words(_SOURCES)]
    for folder in folders:
        if not (root / folder).is_dir() or Path(folder).is_absolute():
            raise UsageError(
                f"{settings.values[_SOURCES].origin}: {_SOURCES}: {folder} is no folder of the project.",
                hint="Name folders by their paths from the project's root.",
            )
    ignore_file = root / ".bazelignore"
    text = ignore_file.read_text("utf-8-sig", errors="replace") if ignore_file.is_file() else ""
    ignored = [line.strip() for line in text.splitlines() if line.strip()]

    def lies_in(name: str, places: Sequence[str]) -> bool:
        return any(PurePosixPath(name).is_relative_to(place) for place in places)

    return [
        name
        for name in files
        if rules.SOURCE.fullmatch(name)
        and lies_in(name, folders or ["."])
        and not lies_in(name, ignored)
    ]


def _cquery(layout: Layout) -> Command:
    """Unlike `query`, it follows only the branches of a select() that this platform takes."""
    settings = layout.settings
    arguments = [
        f"deps({settings.text('TFCI_WHL_TARGET')})",
        *settings.words("TFCI_BUILD_PIP_PACKAGE_BASE_ARGS"),
        *settings.words("TFCI_BUILD_PIP_PACKAGE_WHEEL_NAME_ARG"),
        *layout.bazel_args,
        *("--noimplicit_deps", "--notool_deps"),
        *("--output=jsonproto", "--proto:output_rule_attrs=linkopts"),
    ]
    command = bazel_command(settings, "cquery", arguments)
    return replace(command, stdout=layout.work / "code-check" / "wheel.json")


def _dependencies(job: Job, command: Command) -> graph.Graph:
    assert command.stdout is not None
    command.stdout.parent.mkdir(exist_ok=True)
    status, build = run_bazel(job, command)
    if status != 0:
        error = explain_failure(job, status, build)
        if isinstance(error, BuildError):
            raise BuildError(_UNLOADABLE)
        raise error
    job.reproduce = ""
    return graph.read_cquery(command.stdout)
