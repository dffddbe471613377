"""Installs any wheel in clean environments and imports it, on old systems too.

Importing this package is cheap.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from tfci.verify.report import CHECKS, Check, VerifyOptions, VerifyReport

if TYPE_CHECKING:
    from tfci.toolchain import Toolchain

__all__ = ["CHECKS", "Check", "VerifyOptions", "VerifyReport", "verify_wheel"]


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
