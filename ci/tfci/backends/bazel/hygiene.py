"""The steps that ask Bazel about the build, and hold its answers to the rules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from tfci.backends.bazel import graph
from tfci.backends.bazel import hygiene_rules as rules
from tfci.backends.bazel.client import BazelStep
from tfci.backends.bazel.invoke import explain_failure, run_bazel
from tfci.backends.bazel.query import Rule, query_command, run_query
from tfci.backends.bazel.workspace import Workspace
from tfci.base.errors import BuildError, UsageError
from tfci.base.text import count
from tfci.engine.command import SCRATCH, Command
from tfci.engine.plan import Plan
from tfci.engine.step import Work
from tfci.settings import Settings
from tfci.settings.variables import Suites

_UNLOADABLE = "Bazel cannot load or analyse the BUILD files."
_GRAPH = SCRATCH / "wheel.json"


def add_steps(plan: Plan, workspace: Workspace, files: Sequence[str], *, off: str) -> None:
    settings = workspace.layout.settings
    query = query_command(workspace.client(), "--noimplicit_deps", env={}, when="")
    options = workspace.build_options
    cquery = _cquery(workspace)
    checks: dict[str, tuple[str, BazelStep[None]]] = {
        "sources": (
            "find each source file in a target",
            CheckSources(query, options, _sources(settings, files)),
        ),
        "tags": (
            "see that every test tag is known",
            CheckTags(query, options, settings.suites.known_tags),
        ),
        "licenses": ("find each library's licence in the wheel", CheckLicenses(cquery)),
        "cuda": ("see that the wheel needs nothing of CUDA", CheckNoCuda(cquery)),
    }
    platform = settings.bazel.config_prefix
    for lane, (does, step) in checks.items():
        why_off = off
        if lane == "cuda" and not off and re.search("cuda|gpu", platform):
            why_off = f"{platform} is not a CPU platform"
        plan.lane(lane).add("hygiene", does, step, off=why_off)


@dataclass(frozen=True)
class _OfAllTargets(BazelStep[None]):
    query: Command
    options: Sequence[str]

    def commands(self) -> Sequence[Command]:
        return [self.query]

    def targets(self, work: Work) -> list[Rule]:
        found, is_whole = run_query(work, self.query, "//...", self.options)
        if not is_whole:
            raise BuildError(_UNLOADABLE)
        return found


@dataclass(frozen=True)
class CheckSources(_OfAllTargets):
    sources: Sequence[str]

    def run(self, work: Work) -> None:
        work.account.note = count(len(self.sources), "file")
        work.report(rules.sources_in_targets(self.targets(work), self.sources))


@dataclass(frozen=True)
class CheckTags(_OfAllTargets):
    known: Sequence[str]

    def run(self, work: Work) -> None:
        found = self.targets(work)
        work.account.note = count(len(rules.tests(found)), "test")
        work.report(rules.known_tags(found, self.known))


@dataclass(frozen=True)
class _OfTheWheel(BazelStep[None]):
    cquery: Command

    def commands(self) -> Sequence[Command]:
        return [self.cquery]

    def dependencies(self, work: Work) -> graph.Graph:
        status, build = run_bazel(work, self.cquery)
        if status != 0:
            error = explain_failure(work, status, build)
            if isinstance(error, BuildError):
                raise BuildError(_UNLOADABLE)
            raise error
        work.reproduce = ""
        return graph.read_cquery(Path(work.resolve(_GRAPH)))


@dataclass(frozen=True)
class CheckLicenses(_OfTheWheel):
    def run(self, work: Work) -> None:
        found = self.dependencies(work)
        work.account.note = ", ".join(sorted(rules.libraries(found))) or "no outside library"
        work.report(rules.licenses_shipped(found))


@dataclass(frozen=True)
class CheckNoCuda(_OfTheWheel):
    def run(self, work: Work) -> None:
        found = self.dependencies(work)
        work.account.note = count(len(found), "target")
        work.report(rules.no_cuda(found))


def _sources(settings: Settings, files: Sequence[str]) -> list[str]:
    root = settings.root
    folders = [settings.project.show(root / word) for word in settings.suites.source_folders]
    for folder in folders:
        if not (root / folder).is_dir() or Path(folder).is_absolute():
            raise UsageError(
                f"{settings.origin(Suites.source_folders)}: {Suites.source_folders}: "
                f"{folder} is no folder of the project.",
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


def _cquery(workspace: Workspace) -> Command:
    """Unlike `query`, it follows only the branches of a select() that this platform takes."""
    wheel = workspace.layout.settings.wheel
    arguments = [
        f"deps({wheel.target})",
        *wheel.base_args,
        *wheel.name_args,
        *workspace.arguments,
        *("--noimplicit_deps", "--notool_deps"),
        *("--output=jsonproto", "--proto:output_rule_attrs=linkopts"),
    ]
    return replace(workspace.client().command("cquery", arguments), stdout=_GRAPH)
