"""Finds the project's root and its env files."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tfci.base import resources
from tfci.base.errors import UsageError, did_you_mean

DEFAULTS_FILE = "ci_default"
WORKSPACE_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")
PYTHON_BUILD_FILES = ("pyproject.toml", "setup.py")
SHIPPED = "tfci's "
"""How the origin of a value starts, if it is one of the env files that come with tfci."""
# The others in this repository's envs/ need its .bazelrc. pyproject.toml packs the same list.
_STANDARD_ENVS = re.compile(
    r"py3\d+t?|linux_(x86|x86_cuda|arm64)|macos_arm64_cross"
    r"|disk_cache|gpu_tests|no_docker|rbe|release|remote_cache.*"
)
_OFFICIAL = ("ci", "official", "envs")


@dataclass(frozen=True, kw_only=True)
class Export:
    """What a project knows of its origin, if it is the export that a release is built from."""

    of: Project
    borrowed: tuple[Path, ...]
    """The folders of git objects that the export reads."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Project:
    root: Path
    envs: Path
    export: Export | None = None

    @property
    def checkout(self) -> Path:
        """The root where the user works, also if this is an export."""
        return self.export.of.root if self.export else self.root

    def exported(self, root: Path, export: Export) -> Project:
        return Project(root, _moved(self.envs, self.root, root), export)

    def in_checkout(self, path: str) -> Path:
        """Return the place of what is no part of the source, such as a cache or a baseline."""
        return _moved(self.checkout / path, self.root, self.checkout)

    @property
    def official(self) -> bool:
        """Whether this is a checkout with the `ci/official` layout, which we are a guest in."""
        return self.envs.parts[-3:] == _OFFICIAL

    @property
    def is_set_up(self) -> bool:
        """Whether it has env files of its own, and so no Python or platform by default."""
        return (self.envs / DEFAULTS_FILE).is_file()

    @property
    def has_workspace(self) -> bool:
        return _holds(self.root, WORKSPACE_FILES)

    @property
    def has_python_build(self) -> bool:
        return _holds(self.root, PYTHON_BUILD_FILES)

    def show(self, path: Path) -> str:
        path = Path(os.path.normpath(path))
        if path.parent == resources.ENVS != self.envs:
            return f"{SHIPPED}envs/{path.name}"
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def env_names(self) -> list[str]:
        own = (path.name for path in self.envs.glob("*") if path.is_file())
        names = {name for name in own if not re.search(r"^\.|\.(md|bazelrc)$|~$", name)}
        names = (names | self._shipped().keys()) - {DEFAULTS_FILE}
        return sorted(names, key=lambda name: re.sub(r"\d+", lambda m: m[0].zfill(4), name))

    def env_files(self, listing: str, cwd: Path) -> list[tuple[str, Path]]:
        """Return each item of `TFCI` with its file. Blanks separate too, except in a real path."""
        files = []
        for item in (part.strip() for part in listing.split(",")):
            for name in [item] if self._find(item, cwd) else item.split():
                path = self._find(name, cwd)
                if path is None:
                    raise self._unknown(name, listing)
                files.append((name, path))
        return files

    def _find(self, name: str, cwd: Path) -> Path | None:
        if self.export and (original := self.export.of._find(name, cwd)):
            # One that the commit lacks was named by the caller, and the receipt says so.
            committed = _moved(Path(os.path.normpath(original)), self.checkout, self.root)
            return committed if committed.is_file() else original
        path = os.path.expanduser(name)
        candidates = [self.envs / path, cwd / path, self.root / path]
        # A script called `release` in the project's root is not the add-on of that name.
        if name in self._shipped():
            candidates = [self.envs / path, self._shipped()[name]]
        return next((candidate for candidate in candidates if os.path.isfile(candidate)), None)

    def _shipped(self) -> dict[str, Path]:
        if self.official:
            return {}
        return {p.name: p for p in resources.ENVS.glob("*") if _STANDARD_ENVS.fullmatch(p.name)}

    def _unknown(self, name: str, listing: str) -> UsageError:
        known = self.env_names()
        listed = f"The env files are: {', '.join(known)}."
        return UsageError(
            f"TFCI={listing}: there is no env file {name!r} in {self.show(self.envs)}, or at that path.",
            hint=f"{did_you_mean(os.path.basename(name), known)} {listed}".strip(),
        )


def find_project(start: Path, envs_dir: Path | None = None) -> Project:
    """Return the nearest project at or above `start`; failing that, `start` as an empty one."""
    if envs_dir is not None:
        envs = (start / envs_dir).resolve()
        if not envs.is_dir():
            raise UsageError(f"{envs_dir} is not a folder.", hint="Give the folder of env files.")
        return Project(envs.parents[2] if envs.parts[-3:] == _OFFICIAL else envs.parent, envs)
    folders = (start, *start.parents)
    for folder in folders:
        for envs in (folder / "envs", folder.joinpath(*_OFFICIAL)):
            if (envs / DEFAULTS_FILE).is_file() and folder.parts[-2:] != _OFFICIAL[:2]:
                return Project(folder, envs)
        if (folder / ".git").exists() and _holds(folder, PYTHON_BUILD_FILES):
            break  # A checkout of its own, whatever project it lies in.
    markers = (*WORKSPACE_FILES, *PYTHON_BUILD_FILES)
    root = next((folder for folder in folders if _holds(folder, markers)), start)
    return Project(root, root / "envs")


def _moved(path: Path, old: Path, new: Path) -> Path:
    return new / path.relative_to(old) if path.is_relative_to(old) else path


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any((folder / name).is_file() for name in names)
