"""A Bazel workspace under these settings: which Bazel builds it, and with whose rules."""

from __future__ import annotations

import functools
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel import rc, read_only
from tfci.backends.bazel.client import Client, python_options
from tfci.backends.bazel.modules import Modules, uses_glue
from tfci.backends.bazel.version import ChosenBazel, choose
from tfci.base.errors import UsageError
from tfci.runner.layout import Groups, Layout, Mounts
from tfci.settings import Settings
from tfci.settings.variables import Platform
from tfci.toolchain import Toolchain

_CACHE_OPTIONS = ("--disk_cache=", "--repository_cache=")
_PYTHON_VARIABLE = "HERMETIC_PYTHON_VERSION"


def groups(settings: Settings, toolchain: Toolchain) -> Groups:
    group = choose(settings, toolchain).group
    programs = [*filter(None, [group]), *settings.toolchain.external_groups]
    return Groups(programs=programs, built_with=settings.toolchain.groups)


def _with_caches(words: Sequence[str], settings: Settings) -> list[str]:
    """A release's export is made anew each time, so its caches stay with the checkout."""
    moved = []
    for word in words:
        option, _, path = word.partition("=")
        if settings.project.export and word.startswith(_CACHE_OPTIONS) and path[:1] not in "~":
            word = f"{option}={settings.project.in_checkout(path)}"
        moved.append(word)
    return moved


@dataclass(frozen=True)
class Workspace:
    layout: Layout
    arguments: Sequence[str]
    """What the user passed to Bazel after `--`."""

    def check(self) -> None:
        """Raise `UsageError` for what is wrong before anything is installed."""
        layout, settings = self.layout, self.layout.settings
        if not settings.project.has_workspace:
            raise UsageError(
                f"{layout.root} has no WORKSPACE or MODULE.bazel.",
                hint="Run tfci in a Bazel project, or make this folder one with `tfci init`.",
            )
        self.modules.check(self.bazel.major)
        if layout.target.is_cross and self.detects_compiler:
            raise UsageError(
                f"{settings.origin(Platform.target)}: the locked compiler builds for "
                f"{layout.target.name} only through tfci's Bazel rules.",
                hint="Use them (docs/bazel-rules.md), or take cc out of TFCI_TOOLCHAIN_GROUPS "
                "and select a cross compiler of your own.",
            )

    @functools.cached_property
    def bazel(self) -> ChosenBazel:
        return choose(self.layout.settings, self.layout.toolchain)

    def client(self, settings: Settings | None = None) -> Client:
        """`settings` are those of another Python than the layout's first."""
        settings = settings or self.layout.settings
        common, forced = read_only.options(
            settings, _with_caches(settings.bazel.common_args, settings)
        )
        if self.switches_python and not any(_PYTHON_VARIABLE in word for word in self.rc_words):
            # Bazel gets the variable anyway. A change of this option would reload every package.
            option = f"--repo_env={_PYTHON_VARIABLE}={settings.general.python}"
            if [word for word in common if _PYTHON_VARIABLE in word] == [option]:
                common.remove(option)
        common = [*python_options(settings), *common]
        return Client(
            root=settings.root,
            startup_args=settings.bazel.startup_args,
            common_args=common,
            forced_args=forced,
            python=settings.general.python,
            uses_glue=self.uses_glue,
            flaky_is_fatal=settings.suites.flaky_is_fatal,
        )

    @functools.cached_property
    def uses_glue(self) -> bool:
        return uses_glue(self.layout.root)

    @functools.cached_property
    def modules(self) -> Modules:
        lines, settings = self._rc_lines, self.layout.settings
        always = [line.words for line in lines if rc.applies(line) and not line.config]
        given = [*always, settings.bazel.common_args, self.arguments]
        options = [option for words in given for option in rc.options(words)]
        expanded = [each for option in options for each in rc.expanded(option, lines)]
        return Modules.of(self.layout.root, expanded)

    @property
    def build_options(self) -> list[str]:
        """For a query before any build: what a build is given, and a query does not read itself."""
        lines = (line for line in self._rc_lines if line.command == "build" and not line.config)
        from_rc = [option for line in lines for option in rc.options(line.words)]
        return [*from_rc, *self.client().common_args, *self.arguments]

    @functools.cached_property
    def switches_python(self) -> bool:
        """Whether our rules build for several Pythons here, in this run or from run to run."""
        earlier = (folder.name.split("-")[1] for folder in self.layout.work.glob("wheel-3.*"))
        return self.uses_glue and len({*self.layout.pythons, *earlier}) > 1

    @functools.cached_property
    def _rc_lines(self) -> list[rc.Line]:
        layout = self.layout
        return rc.read_all(layout.root, layout.home, layout.settings.bazel.startup_args)

    @property
    def rc_words(self) -> list[str]:
        """The options in the rc files, whatever their command or config."""
        return [word for line in self._rc_lines for word in line.words]

    @property
    def detects_compiler(self) -> bool:
        """Whether Bazel must find the locked compiler by itself, as our rules do not register it."""
        return "cc" in self.layout.groups and not self.uses_glue

    @property
    def binutils(self) -> list[str]:
        """The folder of the locked `ld`, if Bazel is to find it: it looks on the PATH."""
        if not self.detects_compiler:
            return []
        prefix = self.layout.toolchain.prefix("cc")
        return [str(path) for path in prefix.glob("*-conda-linux-gnu/bin")]

    @property
    def downloaded_bazelisk(self) -> Path:
        return self.layout.work / "downloads" / "bazelisk"

    @functools.cached_property
    def users_bazel(self) -> Path | None:
        """The host's file that the user names as Bazel. None if there is none, or it is the image's."""
        settings = self.layout.settings
        name = settings.bazel.program
        if not name and self.bazel.source == "user":
            name = str(self.bazel.program)
        if settings.target.is_on_a_mac and settings.macos.install_bazelisk:
            return self.downloaded_bazelisk
        if "/" in name:
            name = str(settings.project.in_checkout(os.path.expanduser(name)))
        elif not name or (settings.container.image and settings.container.enabled):
            return None
        found = shutil.which(name, path=self.layout.toolchain.environ.get("PATH"))
        if found is None:
            return None
        # npm installs a Node script, beside which lies the binary that needs nothing else.
        program = Path(found).resolve()
        binary = program.with_name("bazelisk-linux_amd64")
        return binary if program.name == "bazelisk.js" and binary.is_file() else program

    @property
    def mounts(self) -> Mounts:
        settings = self.layout.settings
        arguments = [*_with_caches(settings.bazel.common_args, settings), *self.arguments]
        caches = [word.partition("=")[2] for word in arguments if word.startswith(_CACHE_OPTIONS)]
        return Mounts(
            writable=[Path(os.path.normpath(self.layout.root / path)) for path in caches if path],
            read_only=[self.users_bazel] if self.users_bazel else [],
        )
