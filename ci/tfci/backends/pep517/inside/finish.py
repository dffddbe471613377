"""Takes out of a built wheel what ties it to the build folder, before that folder is removed."""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from .folder import Folder
from .request import Exchange, Request

_ELF = b"\x7fELF"


class CannotFinishError(Exception):
    """A tool has refused the wheel, or a file in it."""


def finish(wheel: Path, folder: Folder, request: Request, exchange: Exchange) -> None:
    """Put the wheel, and the libraries that only this build had, into the exchange folder."""
    exchange.wheel.mkdir()
    exchange.libraries.mkdir()
    if not _has_binaries(wheel):
        shutil.copyfile(wheel, exchange.wheel / wheel.name)
        return
    _wheel_tool("unpack", f"--dest={folder.root / 'unpacked'}", wheel)
    (unpacked,) = (folder.root / "unpacked").iterdir()
    binaries = _binaries(unpacked)
    # What the project keeps in its tree as a binary was not built here, and stays as it is.
    prebuilt = _hashes_in(request.archive, sizes={path.stat().st_size for path in binaries})
    cleaner = _Cleaner(folder, request, exchange.libraries)
    before = {binary: _hash(binary) for binary in binaries}
    for binary in binaries:
        if before[binary] not in prebuilt:
            cleaner.clean(binary)
    if all(_hash(binary) == before[binary] for binary in binaries):
        shutil.copyfile(wheel, exchange.wheel / wheel.name)
    else:
        _wheel_tool("pack", f"--dest-dir={exchange.wheel}", unpacked)


def _hash(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


class _Cleaner:
    def __init__(self, folder: Folder, request: Request, kept: Path) -> None:
        self._folder, self._kept, self._keep_debug = folder, kept, request.keep_debug
        self._toolchains = Path(request.tools).resolve().parent
        self._repair_sees_lock = not request.users_image  # There it searches the image.
        self._binutils = next(Path(request.cc).glob("*-conda-linux-gnu/bin"))
        self._library_path = os.environ.get("LD_LIBRARY_PATH", "").split(":")

    def clean(self, binary: Path) -> None:
        sections = _output(self._binutils / "readelf", "--sections", "--wide", binary)
        if not self._keep_debug and ".debug_" in sections:
            _output(self._binutils / "strip", "--strip-debug", binary)
        if " .dynamic " not in sections:
            return
        patchelf = self._folder.programs / "patchelf"
        entries = [e for e in _output(patchelf, "--print-rpath", binary).strip().split(":") if e]
        used = {
            self._keep_library(name, binary, entries)
            for name in _output(patchelf, "--print-needed", binary).split()
        }
        wanted = [entry for entry in entries if entry not in used and not self._is_ours(entry)]
        if wanted != entries:
            # RPATH, unlike RUNPATH, also serves the libraries that this one loads.
            dynamic = _output(self._binutils / "readelf", "--dynamic", binary)
            kind = ["--force-rpath"] if "(RPATH)" in dynamic else []
            # Setting a path overwrites the old one's text, which removing alone would leave.
            _output(patchelf, *kind, "--set-rpath", ":".join(wanted), binary)
            if not wanted:
                _output(patchelf, "--remove-rpath", binary)

    def _is_ours(self, entry: str) -> bool:
        return any(Path(entry).is_relative_to(p) for p in (self._folder.root, self._toolchains))

    def _keep_library(self, name: str, binary: Path, rpath: Sequence[str]) -> str:
        """Keep the library for the repair, unless that can find it by itself.

        Return the folder that it came from, or nothing if it was not kept.
        """
        for entry in rpath:
            beside = entry.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", str(binary.parent))
            if beside != entry and Path(beside, name).exists():
                return ""
        for entry in (*rpath, *self._library_path):
            library, copy = Path(entry, name), self._kept / Path(name).name
            if library.is_absolute() and library.is_file():
                if self._repair_sees_lock and library.resolve().is_relative_to(self._toolchains):
                    return ""
                if not copy.exists():
                    shutil.copyfile(library, copy)
                    self.clean(copy)
                return entry
        return ""


def _has_binaries(wheel: Path) -> bool:
    with zipfile.ZipFile(wheel) as archive:
        return any(archive.open(entry).read(4) == _ELF for entry in archive.infolist())


def _binaries(tree: Path) -> list[Path]:
    found = []
    for path in sorted(tree.rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as stream:
                if stream.read(4) == _ELF:
                    found.append(path)
    return found


def _hashes_in(tar_file: str, *, sizes: set[int]) -> set[bytes]:
    with tarfile.open(tar_file) as archive:
        streams = (archive.extractfile(entry) for entry in archive if entry.size in sizes)
        return {hashlib.sha256(stream.read()).digest() for stream in streams if stream}


def _wheel_tool(*arguments: str | Path) -> None:
    """Run `python -m wheel` in this process, as starting it takes longer than its work."""
    said = io.StringIO()
    sys.argv[1:] = map(str, arguments)
    try:
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            runpy.run_module("wheel", run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise CannotFinishError(said.getvalue().strip().rpartition("\n")[2]) from None
    except Exception as error:  # A damaged wheel makes it raise errors of many kinds.
        raise CannotFinishError(str(error)) from error


def _output(*argv: str | Path) -> str:
    done = subprocess.run(argv, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        raise CannotFinishError(done.stderr.strip().rpartition("\n")[2])
    return done.stdout
