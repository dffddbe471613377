"""Lists the files of a project's checkout, for checks on what its build or its tests leave out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from tfci.base.errors import MachineError
from tfci.base.git import git

# A folder that holds one of these is a venv, a cache, or a build folder of CMake or Meson.
_NOT_SOURCE = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private"}
_OTHER_PROJECT = (".git", "setup.py", "pyproject.toml", "WORKSPACE", "MODULE.bazel")
_ASIDE = re.compile(
    r"docs?|examples?|samples?|bench(marks?)?|fuzz\w*|ci|envs|scripts|tools"
    r"|_?vendor(ed)?|third[-_]?party|3rdparty|extern(al)?|deps|subprojects",
    re.IGNORECASE,
)


def walk(
    root: Path, *, without: Sequence[Path] = (), endings: tuple[str, ...] = ("",)
) -> Iterator[PurePosixPath]:
    """Yield each file and link from the root, but for those in hidden folders, venvs and caches.

    Most of the time goes into making the paths, which `endings` saves for all other names.
    """
    for parent, folders, files in os.walk(root):
        here = Path(parent)
        if here != root and (here in without or not _NOT_SOURCE.isdisjoint([*folders, *files])):
            folders.clear()
            continue
        names = [name for name in files if name.endswith(endings)]
        names += [name for name in folders if name.endswith(endings) and (here / name).is_symlink()]
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if names:
            base = PurePosixPath(here.relative_to(root))
            yield from (base / name for name in sorted(names))


def is_aside(root: Path, path: PurePosixPath) -> bool:
    """Whether the file lies among examples and the like, or belongs to a project within this one."""
    return any(
        _ASIDE.fullmatch(folder.name)
        or any(os.path.exists(root / folder / name) for name in _OTHER_PROJECT)
        for folder in path.parents[:-1]
    )


def not_ignored(
    root: Path, environ: Mapping[str, str], paths: Sequence[PurePosixPath]
) -> list[PurePosixPath]:
    """Return those that git does not ignore. Outside a checkout that is all of them."""
    if not paths:
        return []
    try:
        listed = git(root, environ, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except MachineError:
        return list(paths)
    # An export or an sdist may merely lie in a checkout, which then knows nothing of it.
    known = set(listed.split("\0")[:-1])
    return [path for path in paths if not known or str(path) in known]
