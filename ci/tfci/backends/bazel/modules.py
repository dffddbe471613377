"""Decides which Bazel modules tfci provides: its own, and stand-ins for the standard ones.

A `bazel_dep` with neither a version nor an override asks tfci for the module. Bazel alone could not
resolve it, so no stand-in hides anything. The project's files decide, and never the state of the
network: a commit is built with the same rules everywhere.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.bazel import module_file
from tfci.base import resources
from tfci.base.errors import UsageError
from tfci.settings.project import WORKSPACE_FILES

_STAND_INS = "stand_ins"
_RELEASES = {
    "platforms": "1.0.0",
    "rules_cc": "0.2.14",
    "rules_python": "1.7.0",
    "rules_shell": "0.6.1",
}
"""The stand-ins that a project can ask for, each with a real release to suggest in its place."""
_AUTOLOADED = {
    "rules_python": ["+py_binary", "+py_library", "+py_test"],
    "rules_shell": ["+sh_binary", "+sh_test"],
}


def uses_glue(root: Path) -> bool:
    """Whether the project builds with tfci's own rules."""
    return "tfci" in module_file.read(root, is_root=True).versions or _loads_glue(root)


def _loads_glue(root: Path) -> bool:
    return any(b"@tfci//" in file.read_bytes() for file in _workspace_files(root))


def _workspace_files(root: Path) -> list[Path]:
    files = (root / name for name in WORKSPACE_FILES if name != "MODULE.bazel")
    return [file for file in files if file.is_file()]


@dataclass(frozen=True, kw_only=True)
class Modules:
    root: Path
    name: str
    needed: Mapping[str, str]
    """The project's own dependencies, each with its version."""
    folders: Mapping[str, Path]
    """The modules that the project takes from a folder."""
    downloads: frozenset[str]
    registry: str
    """An option by which the project names a source of modules, if there is one."""

    @classmethod
    def of(cls, root: Path, options: Sequence[str]) -> Modules:
        """`options` are Bazel's, each as one word."""
        file, registry = module_file.read(root, is_root=True), ""
        paths = dict(file.folders)
        for option in options:
            name, _, value = option.partition("=")
            if name == "--override_module":
                module, _, path = value.partition("=")
                paths[module] = path.removeprefix("%workspace%/")
            elif name in ("--registry", "--vendor_dir") and value:
                registry = name
        return cls(
            root=root,
            name=file.name,
            needed=file.versions,
            folders={module: root / path for module, path in paths.items() if path},
            downloads=frozenset(file.downloads),
            registry=registry,
        )

    def check(self, bazel_major: int) -> None:
        if self._asked_for and (reason := self._needs_registry):
            why = f"cannot serve a project that uses a registry: {reason}"
        elif bazel_major > 8 and "tfci" in self.needed and "rules_cc" in self.stand_ins:
            why = f"cannot serve tfci's rules, as Bazel {bazel_major} has no C++ rules of its own"
        else:
            return
        names = self._asked_for or ["rules_cc"]
        lines = (f'bazel_dep(name = "{name}", version = "{_RELEASES[name]}")' for name in names)
        raise UsageError(
            f"MODULE.bazel takes tfci's stand-ins for {', '.join(names)}, which {why}.",
            hint=f"Give each a version, so that all are real: {', '.join(lines)}.",
        )

    @property
    def stand_ins(self) -> list[str]:
        """They come together or not at all, as a real module would not work with them."""
        if not (self._asked_for or self._provides_tfci) or self._needs_registry:
            return []
        files = sorted((resources.GLUE / _STAND_INS).glob("*/MODULE.bazel"))
        return [file.parent.name for file in files if file.parent.name not in self.folders]

    def options(self, glue: Path, bazel_major: int) -> list[str]:
        """`glue` is where Bazel finds the folder of our rules."""
        options = [f"--override_module=tfci={glue}"] if self._provides_tfci else []
        if _loads_glue(self.root):
            options.append(f"--override_repository=tfci={glue}")
        if names := self.stand_ins:
            folder = glue / _STAND_INS
            options += [f"--override_module={name}={folder / name}" for name in names]
            # As a registry the folder is empty. So Bazel asks no server, and has nothing to lock.
            options += [f"--registry={folder.as_uri()}", "--lockfile_mode=off"]
            if bazel_major == 8:
                # It gives BUILD files the rules that it has lost, and would load Java's as well.
                rules = [rule for name in names for rule in _AUTOLOADED.get(name, [])]
                options.append(f"--incompatible_autoload_externally={','.join(rules)}")
            elif bazel_major > 8:
                options.append("--incompatible_autoload_externally=")
            if not _workspace_files(self.root):
                options.append("--noenable_workspace")  # Bazel 7's default one downloads.
        return options

    @property
    def _provides_tfci(self) -> bool:
        """The rules belong to this release of tfci, whatever version the project wrote."""
        return "tfci" in self.needed and not self._is_overridden("tfci")

    def _is_overridden(self, name: str) -> bool:
        return name in self.folders or name in self.downloads

    @property
    def _asked_for(self) -> list[str]:
        unversioned = (name for name in _RELEASES if self.needed.get(name) == "")
        return [name for name in unversioned if not self._is_overridden(name)]

    @property
    def _needs_registry(self) -> str:
        """Return why, or nothing if no module has to be downloaded."""
        if self.registry:
            return f"Bazel is given {self.registry}"
        if self.downloads:
            return f"it downloads {min(self.downloads)}"
        at_hand = {"tfci", self.name, *self.folders, *self._asked_for}
        for who, name, version in self._dependencies():
            if name not in at_hand and (version or name not in _RELEASES):
                return f"{who} asks for {name} {version}".rstrip()
        return ""

    def _dependencies(self) -> Iterator[tuple[str, str, str]]:
        """Yield who needs which module in which version: the project, and each of its folders."""
        yield from (("it", name, version) for name, version in self.needed.items())
        for module, folder in self.folders.items():
            for name, version in module_file.read(folder, is_root=False).versions.items():
                yield module, name, version
