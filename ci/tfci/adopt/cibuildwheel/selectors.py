"""cibuildwheel's names for builds, such as `cp311-manylinux_x86_64`, and its patterns for them.

See https://cibuildwheel.pypa.io/en/stable/options/#build-skip
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from tfci.platforms import Target

_TAG_PREFIXES = {"linux": "manylinux", "macos": "macosx", "windows": "win", "android": "android"}
_INNERMOST_BRACES = re.compile(r"\{(?:([^{}]*,[^{}]*)|([0-9]{1,3})\.\.([0-9]{1,3}))\}")


def identifier(python: str, target: Target) -> str:
    """`python` is a version such as 3.11 or 3.14t."""
    return f"cp{python.replace('.', '')}-{_TAG_PREFIXES[target.system]}_{target.machine}"


def matches(patterns: str, build: str) -> bool:
    """Whether one of the patterns, which white space separates, names `build`."""
    return any(fnmatchcase(build, plain) for each in patterns.split() for plain in expand(each))


def expand(pattern: str) -> set[str]:
    """Expand `{a,b}` and `{10..13}` as bash does.

    bracex does the same, but `tfci env` must work before any package is installed.
    """
    braces = _INNERMOST_BRACES.search(pattern)
    if braces is None:
        return {pattern}
    if braces[1] is not None:
        choices = braces[1].split(",")
    else:
        first, last = sorted([int(braces[2]), int(braces[3])])
        choices = [str(number) for number in range(first, last + 1)]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return {plain for choice in choices for plain in expand(before + choice + after)}
