"""What tfci knows of a checkout with the `ci/official` layout. The facts are in a data file."""

from __future__ import annotations

from tfci.base import resources
from tfci.base.stored import read_versioned
from tfci.settings.conventions import Conventions
from tfci.settings.project import Project


def conventions(project: Project) -> Conventions:
    if not project.official:
        return Conventions()
    return read_versioned(resources.OFFICIAL, Conventions, what="data file", version=1)
