"""The step that copies the source into the store: the files, and what git says of them."""

from __future__ import annotations

import os
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.pep517 import history, requires
from tfci.backends.pep517.history import Repository
from tfci.backends.pep517.inside.request import SOURCE_DATE
from tfci.backends.pep517.listing import Listing, list_source
from tfci.base.files import remove_tree
from tfci.base.text import count
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob

_CYTHON = (".pyx", ".pxd", ".pxi")


@dataclass(frozen=True, kw_only=True)
class Source:
    archive: Blob
    subfolder: str
    """Where the project lies in the archive."""
    repositories: tuple[Repository, ...]
    requires: tuple[str, ...]
    """What its pyproject.toml names."""


@dataclass(frozen=True, kw_only=True)
class CopySource(Step[Source]):
    """Its result is a function of content alone, so a build is reused exactly if nothing changed."""

    reuse = Reuse.NEVER

    root: Path
    without: tuple[Path, ...]
    """tfci's own folders, which may lie in the checkout."""
    git_environ: Mapping[str, str]
    outdates: Path
    """What an earlier run has made from its copy."""

    def run(self, work: Work) -> Source:
        remove_tree(self.outdates)
        declared = requires.declared(self.root)
        listing = list_source(self.root.resolve(), self.git_environ, without=self.without)
        if work.run.watch:
            work.run.watch.used(listing.files)
        archive = work.scratch / "source.tar"
        write_archive(listing, archive)
        repositories = [
            history.describe(work, folder, top=listing.top, environ=self.git_environ)
            for folder in listing.repositories
        ]
        work.account.note = count(sum(not path.is_dir() for path in listing.files), "file")
        return Source(
            archive=work.keep(archive),
            subfolder=str(self.root.resolve().relative_to(listing.top)),
            repositories=tuple(repositories),
            requires=declared,
        )


def write_archive(listing: Listing, path: Path) -> None:
    """Write the files without their dates, owners and permissions, but for the right to execute."""
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        for file in listing.files:
            entry = tarfile.TarInfo(str(file.relative_to(listing.top)))
            entry.mode, entry.mtime = 0o755, SOURCE_DATE
            # A file outside the checkout is copied, so that a change to it changes the result.
            is_outside = file.is_file() and not file.resolve().is_relative_to(listing.top)
            if file.is_symlink() and not is_outside:
                entry.type, entry.linkname = tarfile.SYMTYPE, _link_target(file, listing.top)
                archive.addfile(entry)
            elif file.is_dir():
                entry.type = tarfile.DIRTYPE
                archive.addfile(entry)
            elif file.is_file():
                # Cython goes by dates, and the C file beside a source may be an old translation.
                if file.suffix in _CYTHON:
                    entry.mtime += 2
                with file.open("rb") as stream:
                    found = os.fstat(stream.fileno())
                    entry.size = found.st_size
                    if not found.st_mode & 0o100:
                        entry.mode = 0o644
                    archive.addfile(entry, stream)


def _link_target(link: Path, top: Path) -> str:
    """An absolute link into the checkout must lead into the copy."""
    target = link.readlink()
    if target.is_relative_to(top):
        return os.path.relpath(target, link.parent)
    return str(target)
