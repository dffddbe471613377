"""Runs short helper programs on the host. Build steps go through `runner` instead."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tfci.base import cancel
from tfci.base.errors import MachineError, TfciError


def capture(
    argv: Sequence[str | Path],
    *,
    what: str,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float = 60,
    hint: str = "",
    error: type[TfciError] = MachineError,
    holding: Sequence[int] = (),
    feed: str = "",
) -> str:
    """Return the program's output, or raise `error` saying that `what` failed and why.

    `holding` are lock descriptors for the child to inherit, so that the lock outlives us if we
    are killed while it still writes.
    """
    try:
        child = subprocess.Popen(
            [str(word) for word in argv],
            env=env,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="surrogateescape",
            pass_fds=holding,
        )
    except OSError as cause:
        raise error(f"{what} failed: cannot run {argv[0]}: {cause.strerror}.", hint=hint) from cause
    with child, cancel.stopped_by(child.kill):
        try:
            output, complaints = child.communicate(feed, timeout=timeout)
        except subprocess.TimeoutExpired as cause:
            raise error(f"{what} did not finish in {timeout:g} s.", hint=hint) from cause
        finally:
            child.kill()
    if child.returncode != 0:
        said = last_lines(complaints) or last_lines(output)
        raise error(f"{what} failed: {said or f'exit status {child.returncode}'}", hint=hint)
    return output


def last_lines(text: str, count: int = 8) -> str:
    return "\n".join([line[:500] for line in text.splitlines() if line.strip()][-count:])
