"""What a bisection needs to know of the tfci that started it, in order to start others."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfci.settings import Settings
from tfci.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class Caller:
    settings: Settings
    environ: Mapping[str, str]
    cwd: Path
    command_line: Sequence[str]
    from_checkout: bool
    open_toolchain: Callable[[], Toolchain]
    settings_in: Callable[[Path, Mapping[str, str]], Settings]
    """Returns the settings that a tfci would get in that folder, with those variables."""
