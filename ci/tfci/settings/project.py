"""Finds the project's root and its env files."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import UsageError, did_you_mean

DEFAULTS_FILE = "ci_default"
WORKSPACE_FILES = ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel")
_OFFICIAL = ("ci", "official", "envs")


@dataclass(frozen=True)
class Project:
    root: Path
    envs: Path

    @property
    def official(self) -> bool:
        """Whether this is a checkout with the `ci/official` layout, which we are a guest in."""
        return self.envs.parts[-3:] == _OFFICIAL

    def show(self, path: Path) -> str:
        path = Path(os.path.normpath(path))
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    def env_names(self) -> list[str]:
        if not self.envs.is_dir():
            return []
        names = (path.name for path in self.envs.iterdir() if path.is_file())
        names = (
            n for n in names if n != DEFAULTS_FILE and not re.search(r"^\.|\.(md|bazelrc)$|~$", n)
        )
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
        path = os.path.expanduser(name)
        candidates = (self.envs / path, cwd / path, self.root / path)
        return next((candidate for candidate in candidates if os.path.isfile(candidate)), None)

    def _unknown(self, name: str, listing: str) -> UsageError:
        known = self.env_names()
        listed = f"The env files are: {', '.join(known)}." if known else "Run `tfci init` first."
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
    root = next((f for f in folders if any((f / n).is_file() for n in WORKSPACE_FILES)), start)
    return Project(root, root / "envs")
