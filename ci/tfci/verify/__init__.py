"""Installs any wheel in clean environments and imports it, on old systems too.

Importing this package is cheap.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tfci.verify.report import CHECKS, Check, VerifyOptions, VerifyReport, worst

if TYPE_CHECKING:
    from tfci.toolchain import Toolchain

__all__ = [
    "CHECKS",
    "Check",
    "VerifyOptions",
    "VerifyReport",
    "has_older_python",
    "verify_release",
    "verify_wheel",
    "worst",
]


def verify_wheel(
    path: Path,
    options: VerifyOptions,
    toolchain: Toolchain,
    *,
    on_check: Callable[[Check], None] = lambda check: None,
) -> VerifyReport:
    """Run the checks on this machine, and call `on_check` as each ends. This runs the wheel's code.

    Raise `UsageError` for a wheel that cannot be read, and `MachineError` if the index or the
    toolchain cannot be reached.
    """
    from tfci.verify.run import verify
    from tfci.verify.subject import read_subject

    return verify(read_subject(path), options, toolchain, on_check)


def verify_release(
    paths: Sequence[Path],
    options: VerifyOptions,
    toolchain: Toolchain,
    *,
    on_check: Callable[[Check], None] = lambda check: None,
) -> Iterator[VerifyReport]:
    """Like `verify_wheel` for each in turn, with the others as its first source of dependencies."""
    from tfci.verify.release import verify_each

    return verify_each(paths, options, toolchain, on_check)


def has_older_python(path: Path, toolchain: Toolchain, *, than: str) -> bool:
    """Whether the wheel accepts a locked Python that is older than the one named."""
    from tfci.verify import pythons
    from tfci.verify.subject import read_subject

    fitting = pythons.candidates(read_subject(path).wheel, toolchain.lock, "")
    minor = pythons.named(toolchain.lock, than).minor
    return any(python.minor < minor for python in fitting)
