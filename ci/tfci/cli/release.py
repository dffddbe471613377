"""Moves a release out of the checkout, into an export of its commit."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tfci.base.errors import MachineError, UsageError
from tfci.base.files import locked, write_text
from tfci.base.text import printable
from tfci.cli.context import Context
from tfci.runner.runner import CHECKOUT_FILE
from tfci.settings import Settings
from tfci.settings.departures import uncommitted_hooks
from tfci.settings.project import Export
from tfci.source import compare
from tfci.source.commit import Commit, checked_out
from tfci.source.export import export

_WITHOUT = "or leave `release` out of TFCI"
_MOST_NAMED = 5


@contextlib.contextmanager
def source_of_run(context: Context) -> Iterator[Context]:
    """Yield the context to build in: for a release that of an export, and else `context` itself."""
    settings = context.settings()
    if not settings.general.release or context.dry_run:
        yield context
        return
    commit, cache = _commit_of(settings, context), settings.cache
    work = cache.work(settings.root)
    # It has build state of its own, as every folder does, which no other run's inputs can spoil.
    top = work / "export" / commit.top.name
    root = top / settings.root.relative_to(commit.top)

    def tell_of_waiting() -> None:
        print(printable(f"Waiting for another release of {settings.root}..."), file=sys.stderr)

    cache.create()
    with cache.using(work), locked(cache.lock_file(work, "export"), on_wait=tell_of_waiting):
        write_text(work / CHECKOUT_FILE, str(settings.root))
        borrowed = export(commit, top, keeping=root)
        made = Export(
            of=settings.project, borrowed=tuple(borrowed), notes=_left_out(commit, settings)
        )
        exported = replace(context, export=settings.project.exported(root, made))
        _refuse_uncommitted_hooks(exported.settings(), top)
        yield exported


def _refuse_uncommitted_hooks(settings: Settings, top: Path) -> None:
    for hook in uncommitted_hooks(settings, is_committed=lambda file: file.is_relative_to(top)):
        raise settings.refusal(
            hook,
            "is not in the commit, and may change the source of the release",
            hint=f"Commit it in an env file or in [tool.cibuildwheel], {_WITHOUT}.",
        )


def _commit_of(settings: Settings, context: Context) -> Commit:
    try:
        commit = checked_out(settings.root, context.environ)
    except MachineError as error:
        raise UsageError(
            f"A release is built from a git commit, and {settings.root} has none. {error.message}",
            hint=f"Commit the project, {_WITHOUT}.",
        ) from None
    if changes := compare.uncommitted(commit, settings.root):
        raise UsageError(
            f"A release is built from the commit, and would lack the uncommitted changes to "
            f"{_listed(changes)}.",
            hint=f"Commit or stash them, {_WITHOUT}.",
        )
    return commit


def _left_out(commit: Commit, settings: Settings) -> tuple[str, ...]:
    """Name the new files, as one of them may just have been forgotten."""
    ours = (settings.output_dir, settings.cache.root)

    def is_users(path: Path) -> bool:
        return not path.match("bazel-*") and not any(map(path.is_relative_to, ours))

    new = [path for path in compare.others(commit, with_ignored=False) if is_users(path)]
    names = [os.path.relpath(p, settings.root) for p in new if p.is_relative_to(settings.root)]
    return (f"Not in the commit, and so not in the release: {_listed(names)}.",) if names else ()


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
