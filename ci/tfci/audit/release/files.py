"""Sorts a command's paths into wheels and sdists. Imports only the standard library."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.text import one_line

SDIST = ".tar.gz"


@dataclass(frozen=True, kw_only=True)
class ReleaseFiles:
    wheels: list[Path]
    sdists: list[Path]


def release_files(paths: Iterable[Path]) -> ReleaseFiles:
    """A folder stands for the wheels and sdists directly in it."""
    files: list[Path] = []
    for path in paths:
        files += _in_folder(path) if path.is_dir() else [path]
    unique = dict.fromkeys(files)
    return ReleaseFiles(
        wheels=[path for path in unique if not path.name.endswith(SDIST)],
        sdists=[path for path in unique if path.name.endswith(SDIST)],
    )


def _in_folder(folder: Path) -> list[Path]:
    try:
        files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        message = f"{folder} cannot be read: {error.strerror}."
        raise UsageError(one_line(message), hint="Check its permissions.") from error
    wheels = [path for path in files if path.name.endswith(".whl")]
    # An output folder also has archives that are no sdists, such as that of a C library.
    projects = {_project(path) for path in wheels}
    sdists = [
        path
        for path in files
        if path.name.endswith(SDIST) and (not wheels or _project(path) in projects)
    ]
    if not wheels and not sdists:
        raise UsageError(
            one_line(f"{folder} has no wheel and no sdist."),
            hint="Name the folder that the build wrote to, such as dist.",
        )
    return [*wheels, *sdists]


def _project(path: Path) -> str:
    is_wheel = path.name.endswith(".whl")
    name = path.name.partition("-")[0] if is_wheel else path.name.rpartition("-")[0]
    return "".join(filter(str.isalnum, name.lower()))
