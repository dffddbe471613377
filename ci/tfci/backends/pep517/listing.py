"""Which files of a checkout or a plain folder are its source, and which an earlier build left."""

from __future__ import annotations

import functools
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.base.git import git

PROJECT_FILES = ("pyproject.toml", "setup.py")

# A folder that holds one of these is a venv, a cache, or a build folder of CMake or Meson.
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private")
_PRODUCTS = (
    *("__pycache__", "*.pyc", "*.o", "*.cpython-*.so", "*.abi3.so", "CMakeCache.txt", "CMakeFiles"),
    *(".tox", ".nox", ".eggs", ".git", ".hg", ".svn", "dist/*.whl", "dist/*.tar.gz"),
)
# Not all of build/, in which some projects keep scripts.
_OF_SETUPTOOLS = ("lib", "lib.*", "temp.*", "bdist.*", "scripts-*")


@dataclass(kw_only=True)
class Listing:
    top: Path
    """What is copied: the whole checkout, as a project in a subfolder may use the rest of it."""
    files: list[Path] = field(default_factory=list)
    repositories: list[Path] = field(default_factory=list)
    """The checkout and its submodules."""


def list_source(root: Path, environ: Mapping[str, str], *, without: Collection[Path]) -> Listing:
    """Return the source of the project at `root`. `without` are tfci's own folders."""
    top = _checkout_of(root, environ)
    lister = _Lister(root, environ, without, Listing(top=top or root))
    if top is None:
        lister.listing.files += lister.walk(root)
    else:
        lister.add_repository(top)
    lister.listing.files = sorted(set(lister.listing.files))
    return lister.listing


def _checkout_of(root: Path, environ: Mapping[str, str]) -> Path | None:
    """Return the checkout that the project belongs to. An sdist may merely lie in one."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return None
    try:
        top = Path(git(root, environ, "rev-parse", "--show-toplevel").removesuffix("\n"))
    except MachineError as error:
        if not (root / ".git").exists():
            return None
        raise UsageError(
            f"git cannot read the checkout {root}: {error.message}",
            hint="Make `git status` work there. Without git, ignored files would get into the build.",
        ) from error
    if top == root or git(root, environ, "ls-files", "--", "."):
        return top
    return None


def paths(output: str) -> list[str]:
    """Split what git prints with -z."""
    return output.split("\0")[:-1]


@dataclass
class _Lister:
    root: Path
    environ: Mapping[str, str]
    without: Collection[Path]
    listing: Listing

    def add_repository(self, top: Path) -> None:
        self.listing.repositories.append(top)
        for name in paths(git(top, self.environ, "ls-files", "-z", "--cached")):
            self._add(top / name)
        # New files count, as they will once they are committed, but only the project's own.
        start = top if top.is_relative_to(self.root) else self.root
        if start.is_relative_to(top):
            others = git(start, self.environ, "ls-files", "-z", "--others", "--exclude-standard")
            holding_tracked = {folder for path in self.listing.files for folder in path.parents}

            @functools.cache  # A venv that git does not ignore has many thousands of files.
            def stays_out(path: Path) -> bool:
                if path == start:
                    return False
                if path in holding_tracked:
                    return path in self.without or stays_out(path.parent)
                return stays_out(path.parent) or self._is_left_over(path)

            for path in (start / name for name in paths(others)):
                is_worktree = (path / ".git").is_file()
                if not is_worktree and not stays_out(path):
                    self._add(path)

    def _add(self, path: Path) -> None:
        if not path.is_symlink() and (path / ".git").exists():
            self.add_repository(path)
        elif os.path.lexists(path):
            self.listing.files.append(path)

    def walk(self, folder: Path) -> Iterator[Path]:
        for path in folder.iterdir():
            if not self._is_left_over(path):
                yield path
                if path.is_dir() and not path.is_symlink():
                    yield from self.walk(path)

    def _is_left_over(self, path: Path) -> bool:
        if path in self.without or any(map(path.match, _PRODUCTS)):
            return True
        if path.parent == self.root / "build" and any(map(path.match, _OF_SETUPTOOLS)):
            return True
        if path.suffix == ".egg-info":
            # In an sdist it lists the package's data files, as git does in a checkout.
            return not (self.root / "PKG-INFO").exists()
        if path == self.root / "build" and path.is_dir():
            return _is_marked(path) or all(map(self._is_left_over, path.iterdir()))
        return _is_marked(path)


def _is_marked(path: Path) -> bool:
    # os.path, unlike pathlib, takes a folder that cannot be read for one without the file.
    return path.is_dir() and any(os.path.exists(path / marker) for marker in _MARKERS)
