"""Where a setting departs from what the project's own, committed files give it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from tfci.settings import Settings
from tfci.settings.checks import EXPORTED
from tfci.settings.project import SHIPPED
from tfci.settings.variable import Variable
from tfci.settings.variables import Build


class Departure(NamedTuple):
    place: str
    before: str
    after: str


def departures(
    settings: Settings, variable: Variable[object], *, is_committed: Callable[[Path], bool]
) -> Iterator[Departure]:
    """Yield each change by an export, or by an env file that is not in the commit."""
    before = variable.default
    for place, text in settings.values[variable.name].history:
        file = place.rpartition(":")[0]
        is_foreign_file = bool(file) and not file.startswith(SHIPPED)
        is_foreign_file = is_foreign_file and not is_committed(settings.root / file)
        if text != before and (place.startswith(EXPORTED) or is_foreign_file):
            yield Departure(place, before, text)
        before = text


def uncommitted_hooks(
    settings: Settings, *, is_committed: Callable[[Path], bool]
) -> Iterator[Variable[str]]:
    """A build hook is code that may edit the source, so it is an input like the source itself."""
    for hook in (Build.before_all, Build.before):
        if any(d.after.strip() for d in departures(settings, hook, is_committed=is_committed)):
            yield hook
