"""Names and paths of Python packaging, for code that runs before `packaging` can be imported."""

from __future__ import annotations

import re


def normal_name(name: str) -> str:
    """Return the spelling by which two names of a distribution, an extra or a group compare."""
    return re.sub(r"[-_.]+", "-", name).lower()


def file_stem(name: str) -> str:
    """Return a distribution's name as its wheel's file spells it."""
    return normal_name(name).replace("-", "_")


def installed_path(member: str) -> str:
    """Return where in site-packages a wheel's module ends up."""
    return re.sub(r"^[^/]+\.data/(pure|plat)lib/", "", member)
