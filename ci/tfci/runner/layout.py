"""Where the build environment's parts lie. A path means the same in a container and on the host."""

from __future__ import annotations

import functools
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.base import resources
from tfci.base.cache import is_complete
from tfci.base.files import fingerprint, hash_tree, locked, sha256_file
from tfci.platforms import Target
from tfci.runner import agent
from tfci.runner.emulation import EMULATOR, Emulation
from tfci.settings import Settings
from tfci.toolchain import Toolchain, python_group

TOOLS_MOUNT = Path("/opt/tfci")


@dataclass(frozen=True, kw_only=True)
class Groups:
    """The locked groups that a backend needs, besides Python and the tools."""

    programs: Sequence[str] = ()
    """These only serve on this machine, and nothing of them goes into an artifact."""
    built_with: Sequence[str] = ()
    """Compilers and libraries. Each may have a variant for the target."""


@dataclass(frozen=True)
class Layout:
    settings: Settings
    toolchain: Toolchain
    pythons: Sequence[str]
    wanted: Groups

    @property
    def root(self) -> Path:
        return self.settings.root

    @property
    def target(self) -> Target:
        return self.settings.target

    @functools.cached_property
    def emulation(self) -> Emulation | None:
        if not self.target.is_emulated:
            return None
        return Emulation(self.target, self.toolchain, self.work / self.target.name)

    def for_target(self, group: str) -> str:
        """Return the group's variant for a cross build, if the lock has one; else `group`."""
        variant = self.target.variant(group)
        return variant if self.target.is_cross and variant in self.toolchain.lock.groups else group

    @functools.cached_property
    def work(self) -> Path:
        return self.settings.cache.work(self.root)

    @property
    def home(self) -> Path:
        return self.work / "home"

    @property
    def activity(self) -> Path:
        """Runs hold a lock on this file. The container ends when none has for a while."""
        return self.work / "activity"

    @property
    def zig_cache(self) -> Path:
        """Zig compiles its C++ runtime at the first link, and keeps that here."""
        return self.work / "zig"

    def engine_dir(self, engine: str) -> Path:
        return self.work / engine

    def wheel_dir(self, python: str) -> Path:
        """The wheel that is being checked, and its venvs."""
        return self.work / f"wheel-{python}"

    @property
    def tools(self) -> Path:
        return self.toolchain.prefix("tools")

    def python(self, version: str) -> Path:
        """Return the prefix of that Python, with the pinned test packages."""
        return self.toolchain.prefix(python_group(version, tests=True))

    def target_python(self, version: str) -> Path:
        """Like `python`, but the one that can import what is built."""
        return self.emulation.python(version) if self.emulation else self.python(version)

    @functools.cached_property
    def support(self) -> Path:
        """A copy of our rules, scripts and agent, so that no mount depends on where tfci lies."""
        digest = fingerprint(hash_tree(resources.GLUE), sha256_file(Path(agent.__file__)))
        return self.settings.cache.toolchains / f"support-{digest[:12]}"

    @property
    def agent(self) -> list[str]:
        python = str(self.tools / "bin" / "python3")
        return [python, "-I", "-S", "-B", str(self.support / "agent.py")]

    @property
    def groups(self) -> list[str]:
        return self.groups_for(*self.pythons)

    def groups_for(self, *versions: str) -> list[str]:
        pythons = [python_group(version, tests=True) for version in versions]
        built_with = [*pythons, *self.wanted.built_with]
        if self.target.is_on_a_mac:
            built_with = [group for group in built_with if group != "cc"]
        emulator = [self.target.variant(EMULATOR)] if self.emulation else []
        variants = [self.for_target(group) for group in built_with]
        if self.target.is_built_blind:  # Of the target's Python, only the headers are of use.
            variants += [self.target.variant(python_group(version)) for version in versions]
        return [*dict.fromkeys(["tools", *self.wanted.programs, *built_with, *variants, *emulator])]

    def create(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        self.activity.touch()
        if self.target.is_built_blind:
            self.zig_cache.mkdir(exist_ok=True)
        if not is_complete(self.support):
            with self.settings.cache.making(self.support) as lock:
                if lock is not None:
                    shutil.copytree(resources.GLUE, self.support / "glue")
                    shutil.copyfile(agent.__file__, self.support / "agent.py")
        os.utime(self.support)
        if self.emulation:
            with locked(self.work / "emulation.lock"):
                self.emulation.create(list(self.pythons))


@dataclass(frozen=True, kw_only=True)
class Mounts:
    """What a backend needs a container to see, besides the checkout and the toolchains."""

    writable: Sequence[Path] = ()
    read_only: Sequence[Path] = ()

    def of(self, layout: Layout) -> dict[Path, bool]:
        """Return all that a container must see, and whether it may write there."""
        writable = {layout.root, layout.work, layout.settings.output_dir, *self.writable}
        outermost = [path for path in sorted(writable) if writable.isdisjoint(path.parents)]
        export = layout.settings.project.export
        read_only = [layout.settings.cache.toolchains, *self.read_only]
        read_only += export.borrowed if export else ()
        return dict.fromkeys(outermost, True) | dict.fromkeys(read_only, False)
