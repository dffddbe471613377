"""Bazel's build of the C library's archive."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tfci.backends.bazel.artifact import BuildArtifact
from tfci.backends.bazel.client import version_options
from tfci.backends.bazel.suite import Suite
from tfci.backends.bazel.suite_steps import RunWholeSuite
from tfci.backends.bazel.workspace import Workspace
from tfci.engine.graph import Output
from tfci.engine.plan import Lane
from tfci.engine.step import Work
from tfci.engine.store import Blob
from tfci.settings import Settings
from tfci.settings.variables import Library

_EXTENSION = ".tar.gz"


def _official_configs(settings: Settings) -> Mapping[str, str]:
    """In the `ci/official` layout, a config for each of Bazel's verbs stands for the target."""
    if not settings.library.target:
        for start, configs in settings.conventions.library_configs.items():
            if settings.bazel.config_prefix.startswith(start):
                return configs
    return {}


def check_target(settings: Settings) -> None:
    if not settings.library.target and not _official_configs(settings):
        hint = "Set it to the target that builds the .tar.gz."
        raise settings.refusal(Library.target, "is empty", hint=hint)


def add_archive(lane: Lane, workspace: Workspace, version_suffix: str) -> Output[Blob]:
    settings, client = workspace.layout.settings, workspace.client()
    options = [*version_options(version_suffix), *workspace.arguments]
    configs = _official_configs(settings)
    tested = []
    if config := configs.get("test"):
        arguments = [f"--config={config}", *options]
        suite = Suite(
            client=client, verb="test", arguments=arguments, config=config, profile="profile-tests"
        )
        tested.append(lane.add("tests", f"run {config}", RunWholeSuite(suite)))
    wanted, ending = [settings.library.target, "--verbose_failures"], _EXTENSION
    if config := configs.get("build"):
        # That config builds several archives, one of which is named like the command.
        wanted, ending = [f"--config={config}"], lane.plan.name + _EXTENSION
    step = BuildArchive(
        client=client,
        command=client.command("build", [*wanted, *options]),
        target=settings.library.target,
        ending=ending,
        name_suffix=settings.library.suffix,
    )
    return lane.add("build", "build the archive with Bazel", step, after=tested)


@dataclass(frozen=True, kw_only=True)
class BuildArchive(BuildArtifact[Blob]):
    ending: str
    name_suffix: str

    def run(self, work: Work) -> Blob:
        built = self.build(work, self.ending, Library.target.name)
        name = built.name.removesuffix(_EXTENSION) + self.name_suffix + _EXTENSION
        return replace(built, name=name)
