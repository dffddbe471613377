"""Gives a source archive fixed bytes, and puts one in the place of the checkout."""

from __future__ import annotations

import contextlib
import gzip
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from .finish import CannotFinishError
from .folder import Folder
from .request import SOURCE_DATE, Request

# Later than every source file, so that what the backend has generated stays the newest.
_LATEST_DATE = SOURCE_DATE + 10


def repack(built: Path, folder: Path) -> None:
    """Copy the archive into `folder` without what differs between builds: dates, owners, order."""
    folder.mkdir()
    try:
        with (
            tarfile.open(built, "r:gz") as source,
            gzip.GzipFile(folder / built.name, "wb", mtime=0) as stream,
            tarfile.open(fileobj=stream, mode="w", format=tarfile.PAX_FORMAT) as copy,
        ):
            # A hard link must follow the file that it names.
            for entry in sorted(source, key=lambda entry: (entry.islnk(), entry.name)):
                copy.addfile(_plain(entry), source.extractfile(entry) if entry.isfile() else None)
    except (tarfile.TarError, EOFError) as error:
        raise CannotFinishError(f"{built.name} is no gzipped tar file: {error}") from error


def _plain(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    plain = tarfile.TarInfo(entry.name)
    plain.type, plain.size, plain.linkname = entry.type, entry.size, entry.linkname
    plain.mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    plain.mtime = min(int(entry.mtime), _LATEST_DATE)
    return plain


def replace_checkout(folder: Folder, request: Request) -> None:
    """Leave in the tree only the files of the sdist, and what the hooks have written."""
    for repository in request.repositories:
        shutil.rmtree(folder.tree / repository["path"] / ".git", ignore_errors=True)
    with tarfile.open(request.archive) as checkout:
        for entry in checkout:
            _remove_if_untouched(folder.tree / entry.name, entry)
    project = folder.tree / request.subfolder
    for parent, _, _ in os.walk(folder.tree, topdown=False):
        if not project.is_relative_to(parent):
            with contextlib.suppress(OSError):  # Only an empty folder goes.
                os.rmdir(parent)
    unpack = ["--extract", "--gzip", "--no-same-owner", "--strip-components=1", "--skip-old-files"]
    with open(request.sdist, "rb") as archive:
        subprocess.run([folder.programs / "tar", *unpack], stdin=archive, cwd=project, check=True)


def _remove_if_untouched(path: Path, entry: tarfile.TarInfo) -> None:
    """Every source file has a date of long ago, so one that a hook has edited stands out."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if not entry.isdir() and path.lstat().st_mtime == entry.mtime:
            path.unlink()
