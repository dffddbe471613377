"""The errors that end a run, each with its exit status. `cli.main` catches and prints them."""

from __future__ import annotations

import difflib
import errno
from collections.abc import Iterable

EXIT_INTERRUPTED = 130
FULL_DISK_HINT = "Free some space (see `tfci clean`), or point TFCI_CACHE_DIR at a larger disk."


class TfciError(Exception):
    """A cause that the user can read, and the next step that they can take."""

    exit_code = 1

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class CheckError(TfciError):
    """A build, test or gate failed."""

    exit_code = 1


class BuildError(CheckError):
    """The code does not build, so nothing is known of how it would behave."""


class UsageError(TfciError):
    """Bad usage, settings or input."""

    exit_code = 2


class MachineError(TfciError):
    """The machine or the network is at fault."""

    exit_code = 3

    @classmethod
    def from_os_error(cls, error: OSError) -> MachineError:
        place = f": {error.filename}" if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        hint = FULL_DISK_HINT if full else "Check that the path exists and that you may write it."
        return cls(f"{error.strerror or error}{place}.", hint=hint)


def did_you_mean(word: str, known: Iterable[str], *, otherwise: str = "") -> str:
    """Return a hint that names the closest known word, or `otherwise` if none is close."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.6)
    return f"Did you mean {by_lower[close[0]]}?" if close else otherwise
