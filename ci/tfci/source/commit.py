"""The files of the commit that is checked out, with those of its submodules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tfci.base.errors import MachineError
from tfci.base.git import git

FILE, LINK, PROGRAM, SUBMODULE = "100644", "120000", "100755", "160000"


class Entry(NamedTuple):
    mode: str
    id: str
    """The hash of the content, or for a submodule that of its commit."""


@dataclass(frozen=True)
class Commit:
    top: Path
    """The checkout's top folder."""
    id: str
    entries: Mapping[str, Entry]
    environ: Mapping[str, str]

    def git(self, *arguments: str) -> str:
        return git(self.top, self.environ, *arguments)

    def submodules(self) -> Iterator[tuple[str, Commit | None]]:
        """Yield each with the commit that this one names, or None if that is not at hand."""
        for name, entry in self.entries.items():
            if entry.mode == SUBMODULE:
                yield name, _submodule(self.top / name, entry.id, self.environ)

    def with_submodules(self) -> Iterator[Commit]:
        yield self
        for _, commit in self.submodules():
            if commit:
                yield from commit.with_submodules()


def checked_out(root: Path, environ: Mapping[str, str]) -> Commit:
    """Return the commit that holds the project at `root`, or raise `MachineError`."""
    # Such variables, as a git hook has them, would lead every call to the one repository.
    local = git(root, environ, "rev-parse", "--local-env-vars").split()
    local = [name for name in local if not name.startswith("GIT_CONFIG")]
    environ = {name: text for name, text in environ.items() if name not in local}
    environ["GIT_NO_REPLACE_OBJECTS"] = "1"
    top = Path(git(root, environ, "rev-parse", "--show-toplevel").removesuffix("\n"))
    commit = _read(top, git(root, environ, "rev-parse", "--verify", "HEAD").strip(), environ)
    inside = "" if root == top else f"{root.relative_to(top)}/"
    if not any(name.startswith(inside) for name in commit.entries):
        raise MachineError(f"The commit of {top} holds no file of the project.")
    return commit


def names(output: str) -> list[str]:
    """Split what git prints with -z."""
    return output.split("\0")[:-1]


def _read(top: Path, commit: str, environ: Mapping[str, str]) -> Commit:
    entries = {}
    for line in names(git(top, environ, "ls-tree", "-r", "-z", "--full-tree", commit)):
        details, _, name = line.partition("\t")
        mode, _, content = details.split()
        entries[name] = Entry(mode, content)
    return Commit(top, commit, entries, environ)


def _submodule(folder: Path, commit: str, environ: Mapping[str, str]) -> Commit | None:
    if not (folder / ".git").exists():
        return None
    try:
        return _read(folder, commit, environ)
    except MachineError:
        return None
