"""Settings: the resolved `TFCI_*` variables. Nothing else reads them from the environment."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tfci.base.cache import Cache
from tfci.base.secrets import MASK, Masker
from tfci.base.sizes import parse_size
from tfci.settings.project import Project
from tfci.settings.values import parse_duration, split_words
from tfci.settings.variables import VARIABLES


class Value(NamedTuple):
    text: str
    origin: str
    """FILE:LINE, "exported", "default" or "computed"."""
    overrides: str = ""
    """For an exported value, the place of the assignment that it beat."""


@dataclass
class Settings:
    """Validated values. A name that is not in the table is a `KeyError`."""

    project: Project
    listing: str
    """The value of `TFCI`."""
    values: dict[str, Value]
    extra: dict[str, str]
    """Other variables that the env files set."""
    mask: Masker
    warnings: list[str] = field(default_factory=list)

    def text(self, name: str) -> str:
        return self.values[name].text

    def on(self, name: str) -> bool:
        return self.text(name) == "1"

    def words(self, name: str) -> list[str]:
        # ci/official splits at white space alone, and its files rely on that.
        return self.text(name).split() if self.project.official else split_words(self.text(name))

    def number(self, name: str) -> int:
        return int(self._or_default(name) or 0)

    def size(self, name: str) -> int:
        return parse_size(self._or_default(name))

    def seconds(self, name: str) -> int:
        return parse_duration(self._or_default(name))

    def path(self, name: str) -> Path:
        """Return the value as a real path; a relative one starts at the project's root."""
        return Path(os.path.realpath(self.root / os.path.expanduser(self._or_default(name))))

    def _or_default(self, name: str) -> str:
        return self.text(name) or VARIABLES[name].default

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def output_dir(self) -> Path:
        return self.path("TFCI_OUTPUT_DIR")

    @property
    def cache(self) -> Cache:
        return Cache(self.path("TFCI_CACHE_DIR"))

    def shown(self) -> dict[str, str]:
        """Return every value as it may be printed or stored."""
        return {
            name: MASK if value.text and _is_secret(name) else self.mask(value.text)
            for name, value in self.values.items()
        }


def _is_secret(name: str) -> bool:
    return name in VARIABLES and VARIABLES[name].kind == "secret"
