"""What a project's other tools expect or say. `adopt` knows them, and hands them in."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfci.platforms import Target


class Value(NamedTuple):
    text: str
    origin: str
    """FILE:LINE, "exported", "default", "computed", or a key of another tool's table."""
    overrides: str = ""
    """For an exported value, the place of the assignment that it beat."""
    history: tuple[tuple[str, str], ...] = ()
    """Each place that gave the variable a value, with that value. The last one won."""


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """The habits of a checkout that we are a guest in. For any other, they are all empty."""

    defaults: dict[str, str] = field(default_factory=dict)
    """What its drivers have built in."""
    empty_unless_set: list[str] = field(default_factory=list)
    skipped_programs: list[str] = field(default_factory=list)
    """What its env files run that would change the host."""
    wheel_options: list[str] = field(default_factory=list)
    wheel_test_folder: str = ""
    """Where its wheel tests look for the wheel."""
    nightly_names: dict[str, str] = field(default_factory=dict)
    pycpp_options: list[str] = field(default_factory=list)
    library_configs: dict[str, dict[str, str]] = field(default_factory=dict)
    """By the start of the config prefix: each Bazel verb, with its config."""
    differences: dict[str, str] = field(default_factory=dict)
    """By NAME=VALUE: how tfci's reading departs from that of its drivers."""


@dataclass(frozen=True, kw_only=True)
class Fallbacks:
    """Values for the variables that no env file and no export has set."""

    values: Mapping[str, Value] = field(default_factory=dict)
    warnings: Sequence[str] = ()


FindFallbacks = Callable[[str, Target, Mapping[str, Value]], Fallbacks]
"""Takes the Python's version, the platform, and the values so far."""
