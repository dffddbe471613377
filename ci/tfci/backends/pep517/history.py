"""What a build may ask git, as a value: the commit, its history and tags, and what is changed.

The checkout's own .git cannot serve. A worktree's lies elsewhere, a build might write to it, and
its configuration may hold credentials. inside/checkout.py makes a new one from this value.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tfci.backends.pep517.listing import paths
from tfci.base.errors import MachineError
from tfci.base.git import git
from tfci.base.process import capture
from tfci.engine.step import Reuse, Step, Work
from tfci.engine.store import Blob


@dataclass(frozen=True, kw_only=True)
class Repository:
    path: str
    """Within the copy."""
    commit: str = ""
    """Empty before the first commit."""
    branch: str = ""
    tags: tuple[str, ...] = ()
    """Those in the commit's history, as lines of git's file packed-refs."""
    shallow: str = ""
    """The commits at which a shallow clone's history ends."""
    pack: Blob | None = None
    added: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    """The tracked files that differ from the commit's."""


@dataclass(frozen=True, kw_only=True)
class _PackHistory(Step[Blob]):
    """The commits and their trees, with the files' contents of the last commit only."""

    reuse = Reuse.ALWAYS

    folder: Path
    commit: str
    tags: tuple[str, ...]
    shallow: str
    environ: Mapping[str, str]

    def run(self, work: Work) -> Blob:
        def objects(*options: str, tips: list[str]) -> set[str]:
            listing = ["rev-list", "--objects", "--no-object-names", "--missing=allow-promisor"]
            return set(self._git(*listing, *options, "--stdin", lines=tips).split())

        tags = [line.split()[0] for line in self.tags]
        wanted = objects("--filter=blob:none", tips=[self.commit, *tags])
        wanted |= objects(tips=[f"{self.commit}^{{tree}}"])
        self._git("pack-objects", "--threads=1", str(work.scratch / "pack"), lines=sorted(wanted))
        return work.keep(next(work.scratch.glob("*.pack")), f"{self.commit}.pack")

    def _git(self, *arguments: str, lines: list[str]) -> str:
        return capture(
            ["git", "--no-replace-objects", "-c", "pack.packSizeLimit=0", *arguments],
            what=f"git {arguments[0]}",
            cwd=self.folder,
            env=self.environ,
            timeout=600,
            feed="".join(f"{line}\n" for line in lines),
        )


def describe(work: Work, folder: Path, *, top: Path, environ: Mapping[str, str]) -> Repository:
    def ask(*arguments: str) -> str:
        return git(folder, environ, *arguments)

    path = str(folder.relative_to(top))
    try:
        commit = ask("rev-parse", "--verify", "HEAD").strip()
    except MachineError:
        return Repository(path=path, added=tuple(paths(ask("ls-files", "-z"))))
    merged = ask("for-each-ref", "--merged=HEAD", "--format=%(objectname) %(refname)", "refs/tags")
    tags = tuple(merged.splitlines())
    shallow_file = folder / ask("rev-parse", "--git-path", "shallow").removesuffix("\n")
    shallow = shallow_file.read_text() if shallow_file.exists() else ""
    # Each entry is two letters of status, a blank and the path.
    status = paths(ask("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"))
    packing = _PackHistory(
        folder=folder, commit=commit, tags=tags, shallow=shallow, environ=environ
    )
    return Repository(
        path=path,
        commit=commit,
        branch=ask("branch", "--show-current").strip(),
        tags=tags,
        shallow=shallow,
        pack=work.include(packing),
        added=tuple(entry[3:] for entry in status if "A" in entry[:2]),
        changed=tuple(entry[3:] for entry in status),
    )
