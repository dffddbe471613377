"""Writes a commit into a folder where nothing else gets in: the source of a release."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.files import remove_tree, sha256_file
from tfci.base.process import capture
from tfci.source.commit import LINK, SUBMODULE, Commit, names
from tfci.source.compare import checked_out_content

_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\n")
_LARGEST_POINTER = 1024
_UNLESS_UNUSED = "If no build needs it, give it the attribute export-ignore in .gitattributes."


def export(commit: Commit, top: Path, *, keeping: Path) -> list[Path]:
    """Make `top` a checkout of just this commit. Return the folders whose objects it borrows.

    `keeping` is a folder in it that is emptied but stays, as a container may have it mounted.
    """
    keeping.mkdir(parents=True, exist_ok=True)
    _empty(top, keeping)
    exported = _Export(commit, top).write()
    for each in exported:
        each.check_links(top)
    return [each.objects for each in exported]


def _empty(folder: Path, keeping: Path) -> None:
    for child in folder.iterdir():
        if keeping.is_relative_to(child) and not child.is_symlink():
            _empty(child, keeping)
        else:
            remove_tree(child)


class _Export:
    """One repository. It has a .git of its own, with the tags but none of the user's settings."""

    def __init__(self, commit: Commit, top: Path) -> None:
        self._commit, self._top = commit, top
        self.objects = self._git_path("objects")

    def write(self) -> list[_Export]:
        """Return this export, and those of its submodules."""
        self._top.mkdir(parents=True, exist_ok=True)
        self._create_repository()
        self._git("read-tree", "--reset", "-u", "HEAD")
        self._apply_filters()
        written = [self]
        for name, submodule in self._commit.submodules():
            if submodule:
                written += _Export(submodule, self._top / name).write()
            elif not self._attribute("export-ignore", [name]):
                raise UsageError(
                    f"The submodule {self._commit.top / name} is not at hand, and a release needs it.",
                    hint=f"Run `git submodule update --init --recursive`. {_UNLESS_UNUSED}",
                )
        return written

    def check_links(self, outermost: Path) -> None:
        """Refuse a link out of the export. One that leads nowhere can bring nothing in."""
        links = [name for name, entry in self._commit.entries.items() if entry.mode == LINK]
        for name in links:
            link, original = self._top / name, self._commit.top / name
            leaves = not Path(os.path.realpath(link)).is_relative_to(outermost)
            if not leaves or not (os.path.exists(link) or os.path.exists(original)):
                continue
            if not self._attribute("export-ignore", [name]):
                raise UsageError(
                    f"The symlink {original} leads to {os.readlink(link)}, outside the commit.",
                    hint=f"Commit the file itself, or a relative link to it. {_UNLESS_UNUSED}",
                )
            link.unlink()
            self._call_unchanged([name])

    def _create_repository(self) -> None:
        commit, ask = self._commit, self._commit.git
        hashing = "sha256" if len(commit.id) == 64 else "sha1"
        self._git("init", "--quiet", "--template=", f"--object-format={hashing}")
        own = self._top / ".git"
        (own / "objects" / "info" / "alternates").write_bytes(os.fsencode(f"{self.objects}\n"))
        if (shallow := self._git_path("shallow")).exists():
            shutil.copyfile(shallow, own / "shallow")
        tags = ask("for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags")
        self._git("update-ref", "--stdin", feed=tags)
        self._git("update-ref", "--no-deref", "HEAD", commit.id)
        if branch := ask("branch", "--show-current").strip():
            self._git("update-ref", f"refs/heads/{branch}", commit.id)
            self._git("symbolic-ref", "HEAD", f"refs/heads/{branch}")

    def _apply_filters(self) -> None:
        """Give content to the files that the commit holds only a pointer to, or in another form."""
        entries = self._commit.entries
        files = [name for name, entry in entries.items() if entry.mode not in (LINK, SUBMODULE)]
        filtered = self._attribute("filter", files)
        for name, kind in filtered.items():
            if kind == "lfs":
                self._fill_lfs_file(name)
            elif (content := checked_out_content(self._commit, name)) is not None:
                (self._top / name).write_bytes(content)
            else:
                hint = "Make `git checkout` of that file work."
                raise UsageError(f"The git filter {kind} failed on {name}.", hint=hint)
        self._call_unchanged(filtered)

    def _fill_lfs_file(self, name: str) -> None:
        path = self._top / name
        is_small = path.stat().st_size <= _LARGEST_POINTER
        pointer = _LFS_POINTER.match(path.read_bytes()) if is_small else None
        if not pointer:
            return
        digest = pointer[1].decode()
        stored = self.objects.parent / "lfs" / "objects" / digest[:2] / digest[2:4] / digest
        for source in (self._commit.top / name, stored):
            if source.is_file() and sha256_file(shutil.copyfile(source, path)) == digest:
                return
        raise UsageError(
            f"The content of the Git LFS file {self._commit.top / name} is not at hand.",
            hint="Run `git lfs pull`.",
        )

    def _call_unchanged(self, files: Iterable[str]) -> None:
        """A version that is read from git must not call the export dirty."""
        feed = "".join(f"{name}\0" for name in files)
        self._git("update-index", "--assume-unchanged", "-z", "--stdin", feed=feed)

    def _attribute(self, attribute: str, files: Sequence[str]) -> dict[str, str]:
        """Return the value for each file that the commit gives one."""
        feed = "".join(f"{name}\0" for name in files)
        fields = names(self._git("check-attr", "--cached", "-z", "--stdin", attribute, feed=feed))
        values = dict(zip(fields[::3], fields[2::3], strict=True))
        return {name: v for name, v in values.items() if v not in ("unspecified", "unset")}

    def _git_path(self, name: str) -> Path:
        answer = self._commit.git("rev-parse", "--git-path", name).removesuffix("\n")
        return (self._commit.top / answer).resolve()

    def _git(self, *arguments: str, feed: str = "") -> str:
        # With no HOME, git reads neither the user's settings nor the user's attributes.
        environ = {
            "PATH": self._commit.environ.get("PATH", os.defpath),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
        }
        return capture(
            ["git", *arguments],
            what=f"Exporting the commit: git {arguments[0]}",
            cwd=self._top,
            env=environ,
            timeout=600,
            feed=feed,
        )
