"""What tfci knows of a checkout with the `ci/official` layout. The facts are in a data file."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field

from tfci.base import resources
from tfci.settings.project import Project


@dataclass(frozen=True, kw_only=True)
class Official:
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


def facts(project: Project) -> Official:
    """Return the facts, which for any other project are all empty."""
    return _read() if project.official else Official()


@functools.cache
def _read() -> Official:
    from tfci.base.stored import read_versioned

    return read_versioned(resources.OFFICIAL, Official, what="data file", version=1)
