"""Where the build environment's parts lie. A path means the same in a container and on the host."""

from __future__ import annotations

import functools
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base import resources
from tfci.base.cache import is_complete
from tfci.base.files import fingerprint, hash_tree, locked, sha256_file
from tfci.platforms import DEFAULT, TARGETS, Target
from tfci.runner import agent
from tfci.runner.emulation import EMULATOR, Emulation
from tfci.settings import Settings
from tfci.settings.project import WORKSPACE_FILES
from tfci.settings.variables import PLATFORM, TARGET
from tfci.toolchain import Toolchain, python_group

TOOLS_MOUNT = Path("/opt/tfci")
_CACHE_OPTIONS = ("--disk_cache=", "--repository_cache=")


@dataclass
class Layout:
    settings: Settings
    toolchain: Toolchain
    pythons: list[str]
    bazel_args: list[str] = field(default_factory=list)
    """What the user passed to Bazel after `--`."""

    @property
    def root(self) -> Path:
        return self.settings.root

    @functools.cached_property
    def target(self) -> Target:
        # ci/official has no such variable, and builds on a Mac by the name of its configs alone.
        prefix = self.settings.text(PLATFORM)
        is_mac = self.settings.project.official and prefix in TARGETS and prefix.startswith("macos")
        return TARGETS[self.settings.text(TARGET) or (prefix if is_mac else DEFAULT)]

    @functools.cached_property
    def emulation(self) -> Emulation | None:
        if not self.target.is_emulated:
            return None
        return Emulation(self.target, self.toolchain, self.work / self.target.name)

    @property
    def target_options(self) -> list[str]:
        """Bazel's options that select the target, which a project's configs need not repeat."""
        options, name = [], self.target.name
        if self.target.is_cross and self.uses_glue:
            options += [f"--platforms=@tfci//platforms:{name}", f"--platform_suffix={name}"]
        if self.target.system == "macos" and self.settings.on("TFCI_MACOS_BAZEL_TEST_DIR_ENABLE"):
            options.append(f"--test_tmpdir={self.settings.path('TFCI_MACOS_BAZEL_TEST_DIR_PATH')}")
        return options + (self.emulation.bazel_options if self.emulation else [])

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

    def engine_dir(self, engine: str) -> Path:
        return self.work / engine

    def output_base(self, engine: str) -> Path:
        """Each engine has its own: a Bazel server cannot be reached from another's namespaces."""
        return self.engine_dir(engine) / "bazel"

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

    @property
    def downloaded_bazel(self) -> Path:
        return self.work / "downloads" / "bazelisk"

    @functools.cached_property
    def support(self) -> Path:
        """A copy of the Bazel glue and the agent, so that no mount depends on where tfci lies."""
        digest = fingerprint(hash_tree(resources.GLUE), sha256_file(Path(agent.__file__)))
        return self.settings.cache.toolchains / f"support-{digest[:12]}"

    @property
    def agent(self) -> list[str]:
        return [
            str(self.tools / "bin" / "python3"),
            "-I",
            "-S",
            "-B",
            str(self.support / "agent.py"),
        ]

    @property
    def groups(self) -> list[str]:
        return self.groups_for(*self.pythons)

    def groups_for(self, *versions: str) -> list[str]:
        bazel = [] if self.settings.text("TFCI_BAZEL_BIN") else ["bazel"]
        pythons = [python_group(version, tests=True) for version in versions]
        built_with = [*pythons, *self.settings.words("TFCI_TOOLCHAIN_GROUPS")]
        if self.target.system == "macos":  # Only Xcode's compiler has Apple's SDK.
            built_with = [group for group in built_with if group != "cc"]
        emulator = [self.target.variant(EMULATOR)] if self.emulation else []
        variants = map(self.for_target, built_with)
        return [*dict.fromkeys(["tools", *bazel, *built_with, *variants, *emulator])]

    @functools.cached_property
    def uses_glue(self) -> bool:
        files = (self.root / name for name in WORKSPACE_FILES)
        return any(path.is_file() and b"@tfci//" in path.read_bytes() for path in files)

    @functools.cached_property
    def users_bazel(self) -> Path | None:
        """The host's file that `TFCI_BAZEL_BIN` names. None if it is unset, or the image's."""
        name = self.settings.text("TFCI_BAZEL_BIN")
        if self.target.system == "macos" and self.settings.on("TFCI_MACOS_INSTALL_BAZELISK_ENABLE"):
            return self.downloaded_bazel
        if "/" in name:
            name = str(self.root / os.path.expanduser(name))
        elif self.settings.text("TFCI_DOCKER_IMAGE") and self.settings.on("TFCI_DOCKER_ENABLE"):
            return None
        found = shutil.which(name, path=self.toolchain.environ.get("PATH")) if name else None
        if found is None:
            return None
        # npm installs a Node script, beside which lies the binary that needs nothing else.
        program = Path(found).resolve()
        binary = program.with_name("bazelisk-linux_amd64")
        return binary if program.name == "bazelisk.js" and binary.is_file() else program

    def create(self) -> None:
        for path, writable in self.mounts().items():
            if writable or path == self.settings.cache.wheelhouse:
                path.mkdir(parents=True, exist_ok=True)
        self.home.mkdir(exist_ok=True)
        self.activity.touch()
        if not is_complete(self.support):
            with self.settings.cache.making(self.support) as lock:
                if lock is not None:
                    shutil.copytree(resources.GLUE, self.support / "glue")
                    shutil.copyfile(agent.__file__, self.support / "agent.py")
        os.utime(self.support)
        if self.emulation:
            with locked(self.work / "emulation.lock"):
                self.emulation.create(self.pythons)

    def mounts(self) -> dict[Path, bool]:
        """Return what a container must see, and whether it may write there."""
        cache = self.settings.cache
        arguments = [*self.settings.words("TFCI_BAZEL_COMMON_ARGS"), *self.bazel_args]
        caches = [word.partition("=")[2] for word in arguments if word.startswith(_CACHE_OPTIONS)]
        writable = {self.root, self.work, self.settings.output_dir}
        writable |= {Path(os.path.normpath(self.root / path)) for path in caches if path}
        mounts = {p: True for p in sorted(writable) if writable.isdisjoint(p.parents)}
        for path in (cache.toolchains, cache.wheelhouse, self.users_bazel):
            if path is not None:
                mounts[path] = False
        return mounts
