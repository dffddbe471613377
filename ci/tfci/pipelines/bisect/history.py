"""The commits in question, and the worktree in which git bisects them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.base.files import remove_tree
from tfci.base.git import git
from tfci.pipelines.bisect.caller import Caller

# A hook or an alias that starts us sets these, and they would lead git to the user's checkout.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class History:
    def __init__(self, caller: Caller, *, good: str, bad: str) -> None:
        settings = caller.settings
        self.root = settings.root
        self.environ = {k: v for k, v in caller.environ.items() if k not in _GIT_PLACES}
        self.folder = settings.cache.work(self.root) / "bisect"
        self.tree = self.folder / "tree"
        hint = "Run it in a git checkout."
        prefix = git(
            self.root, self.environ, "rev-parse", "--show-prefix", error=UsageError, hint=hint
        )
        self.project = self.tree / prefix.removesuffix("\n")
        if not good:
            raise UsageError("No good commit is named.", hint="Give --good, or TF_BISECT_GOOD.")
        self.bad, named = self._commit(bad), self._commit(good)
        # A release's tag may lie on a side branch. The search starts where that one left.
        self.good = ""
        with contextlib.suppress(MachineError):
            self.good = self._git(self.root, "merge-base", named, self.bad)
        if self.good in ("", self.bad):
            raise UsageError(
                f"The good commit, {good}, does not come before the bad one, {bad}.",
                hint="Check that they are not swapped. In a shallow clone, fetch more history.",
            )
        self._goods, self._skipped = [self.good], set[str]()
        self._last: tuple[str, ...] = ("start", "--no-checkout", self.bad, self.good, "--")

    @property
    def newest_good(self) -> str:
        return self._goods[-1]

    def _git(self, folder: Path, *arguments: str) -> str:
        return git(folder, self.environ, *arguments, hooks=False).strip()

    def _commit(self, ref: str) -> str:
        try:
            return self._git(
                self.root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
            )
        except MachineError as error:
            raise UsageError(
                f"{ref!r} is not a commit of this checkout.",
                hint="Name a branch, a tag or a hash. In a shallow clone, fetch more history.",
            ) from error

    def tracks(self, path: Path) -> bool:
        """Whether the checkout or one of the two ends has this file under version control."""
        if not path.is_relative_to(self.root):
            return False
        name = f":(literal){path.relative_to(self.root)}"
        return any(
            self._git(self.root, "ls-files", f"--with-tree={commit}", "--", name)
            for commit in (self.bad, self.good)
        )

    def title(self, commit: str) -> str:
        return self.show(commit, "%h %s")

    def show(self, commit: str, layout: str) -> str:
        return self._git(
            self.root, "log", "-1", "--no-show-signature", f"--format={layout}", commit
        )

    def suspects(self) -> list[str]:
        """Return the commits that may be the first bad one, the newest first."""
        return self._git(self.root, "rev-list", self.bad, "--not", *self._goods, "--").split()

    def untried(self) -> list[str]:
        return [c for c in self.suspects() if c != self.bad and c not in self._skipped]

    @contextlib.contextmanager
    def worktree(self) -> Iterator[None]:
        """Git keeps the state of a bisection with its worktree, so the user's own is safe."""
        self._remove_worktree()  # A killed bisection may have left one.
        try:
            options = ("--force", "--force", "--detach", "--no-checkout")
            self._git(self.root, "worktree", "add", *options, str(self.tree), self.bad)
            yield
        finally:
            self._remove_worktree()

    def _remove_worktree(self) -> None:
        remove_tree(self.tree)
        with contextlib.suppress(MachineError):
            self._git(self.root, "worktree", "remove", "--force", "--force", str(self.tree))

    def check_out(self, commit: str) -> None:
        self._git(self.tree, "checkout", "--quiet", "--force", "--detach", commit)
        self._git(self.tree, "clean", "--quiet", "--force", "--force", "-d", "-x")

    def next_commit(self) -> str:
        """Return git's choice of the commit to try, or "" when none is left."""
        if not self.untried():
            return ""
        self._git(self.tree, "bisect", *self._last)
        return self._git(self.tree, "rev-parse", "BISECT_HEAD")

    def mark(self, commit: str, verdict: str) -> None:
        """Take "good", "bad" or "skip" for what `next_commit` gave."""
        if verdict == "good":
            self._goods.append(commit)
        elif verdict == "bad":
            self.bad = commit
        else:
            self._skipped.add(commit)
        self._last = (verdict, commit)
