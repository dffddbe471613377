"""The preparations that `TFCI_MACOS_*` ask for. They run on the host, and none was ever tried."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tfci.backends.bazel.workspace import Workspace
from tfci.engine.command import Command, Word
from tfci.engine.plan import Plan
from tfci.engine.step import Reuse, Step, Work


def add_preparations(plan: Plan, workspace: Workspace) -> None:
    layout = workspace.layout
    macos, python = layout.settings.macos, layout.settings.general.python

    def add(name: str, does: str, *lines: list[Word]) -> None:
        plan.first(name, does, Prepare(lines))

    if macos.install_bazelisk:
        bazelisk = workspace.downloaded_bazelisk
        curl: list[Word] = ["curl", "--fail", "--location", "--proto", "=https", "--create-dirs"]
        download = [*curl, "--output", bazelisk, "--url", macos.bazelisk_url]
        add("bazelisk", "download Bazelisk into the cache", download, ["chmod", "+x", bazelisk])
    if macos.upgrade_pyenv:
        add("pyenv", "upgrade pyenv", ["brew", "upgrade", "pyenv"])
    if macos.install_python:
        does = f"install Python {python} with pyenv"
        add("pyenv python", does, ["pyenv", "install", "--skip-existing", python])
    if macos.check_twine:
        version: list[Word] = [layout.tools / "bin" / "python3", "-I", "-m", "twine", "--version"]
        add("twine", "see that the locked twine is installed", version)
    if macos.own_test_dir and macos.test_dir:
        does = "make the folder for tests' temporary files"
        add("test folder", does, ["mkdir", "-p", macos.test_dir])
    if macos.copy_sdk and (source := macos.sdk_source) and (copy := macos.sdk_copy):
        does = "copy the SDK's headers and frameworks, for a cross compiler"
        add(
            "sdk",
            does,
            ["mkdir", "-p", copy],
            ["cp", "-R", source / "usr", source / "System", copy],
        )


@dataclass(frozen=True)
class Prepare(Step[None]):
    reuse = Reuse.NEVER

    lines: Sequence[Sequence[Word]]

    def commands(self) -> Sequence[Command]:
        return [Command(argv, on_host=True) for argv in self.lines]

    def run(self, work: Work) -> None:
        for command in self.commands():
            work.execute(command)
