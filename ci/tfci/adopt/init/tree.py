"""The files of a project that `init` looks at."""

from __future__ import annotations

import os
import posixpath
import re
from pathlib import Path

from tfci.base.errors import UsageError

MAX_FILES = 50_000
_MAX_READ = 2 << 20
_NOT_SOURCE = re.compile(r"\..*|bazel-.*|.*\.(egg|dist)-info|__pycache__|node_modules|CMakeFiles")
_OUTPUT_FOLDERS = ("build", "build_output", "dist", "wheelhouse", "_skbuild")
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta", "CMakeCache.txt", "include/pybind11/pybind11.h")
_ASIDE = re.compile(r"tests?|testing|docs?|examples?|samples?|bench(marks?)?|fuzz\w*|ci|envs")


class Tree:
    """Paths are relative, with `/`. Build outputs, venvs and a copy of pybind11 are left out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[str] = []
        self.ignored: list[str] = []
        """Folders that Bazel should not look into either."""
        for parent, children, names in os.walk(root):
            folder = Path(parent).relative_to(root)
            children[:] = [name for name in sorted(children) if self._is_source(folder / name)]
            self.files += [(folder / name).as_posix() for name in sorted(names) if name[0] != "."]
            if len(self.files) > MAX_FILES:
                raise UsageError(
                    f"{root} holds more than {MAX_FILES:,} files.",
                    hint="Run `tfci init` in the folder of one project.",
                )
        self._known = set(self.files)

    def _is_source(self, folder: Path) -> bool:
        if _NOT_SOURCE.fullmatch(folder.name):
            return False
        foreign = any(os.path.exists(self.root / folder / sign) for sign in _ENVIRONMENT_SIGNS)
        if foreign or str(folder) in _OUTPUT_FOLDERS:
            self.ignored.append(folder.as_posix())
            return False
        return True

    def __contains__(self, path: object) -> bool:
        return path in self._known

    def read(self, path: str) -> str:
        return read_text(self.root / path)

    def ending(self, *suffixes: str) -> list[str]:
        return [path for path in self.files if path.endswith(suffixes)]

    def named(self, *names: str) -> list[str]:
        return [path for path in self.files if posixpath.basename(path) in names]


def read_text(path: Path) -> str:
    """Return the text, or "" for what is missing or is not a regular file."""
    if not os.path.isfile(path):
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MAX_READ)


def is_aside(path: str) -> bool:
    """Whether the file lies among tests, examples or the like, and is no part of the product."""
    return any(_ASIDE.fullmatch(part.lower()) for part in path.split("/")[:-1])
