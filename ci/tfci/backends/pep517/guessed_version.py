"""Notices the version that a backend makes up when a shallow clone has no tag."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tfci.backends.pep517.source import Source
from tfci.base.findings import Finding

# What setuptools-scm, hatch-vcs, dunamai, pdm-backend and versioneer give without a tag.
_GUESS = re.compile(r"(0|0\.0|0\.0\.0|0\.(0|1|0\.0|0\.1)\.(post|dev)\d+(\.dev\d+)?)(\+.*)?")


def check_version(version: str, source: Source, *, is_release: bool) -> Iterator[Finding]:
    lacks_tags = any(r.path == "." and r.shallow and not r.tags for r in source.repositories)
    if lacks_tags and _GUESS.fullmatch(version):
        yield Finding(
            rule="guessed-version",
            severity="error" if is_release else "warning",
            message=f"The version is {version}, a guess: the clone is shallow, and has no tag.",
            fix="Run `git fetch --unshallow --tags`. In GitHub Actions, check out with fetch-depth: 0.",
        )
