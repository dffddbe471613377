"""Settings: the `TFCI_*` variables as typed, frozen values. Nothing else reads them as text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tfci.base.cache import Cache
from tfci.base.errors import UsageError
from tfci.base.secrets import MASK, Masker
from tfci.platforms import Target
from tfci.settings import variables
from tfci.settings.conventions import Conventions, Value
from tfci.settings.project import Project
from tfci.settings.published import published
from tfci.settings.variable import Variable


@dataclass(frozen=True, kw_only=True)
class Settings:
    project: Project
    listing: str
    """The value of `TFCI`."""
    values: Mapping[str, Value]
    """Each variable's text and origin, by its name."""
    extra: Mapping[str, str]
    """Other variables that the env files set."""
    mask: Masker
    mask_certain: Masker
    """Masks only what is a secret beyond doubt."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    """In ci/official, what its files said, and what tfci does in another way than they ask."""
    conventions: Conventions
    target: Target

    general: variables.General
    toolchain: variables.Tools
    platform: variables.Platform
    macos: variables.Macos
    build: variables.Build
    bazel: variables.Bazel
    remote: variables.Remote
    gpu: variables.Gpu
    container: variables.Container
    wheel: variables.Wheel
    installer: variables.Installer
    gates: variables.Gates
    tests: variables.WheelTests
    suites: variables.Suites
    library: variables.Library
    upload: variables.Upload

    @property
    def root(self) -> Path:
        return self.project.root

    @property
    def output_dir(self) -> Path:
        return self.general.output_dir

    @property
    def cache(self) -> Cache:
        return Cache(self.general.cache_dir)

    def text(self, variable: Variable[object]) -> str:
        """Return the value as the user wrote it, for a message."""
        return self.values[variable.name].text

    def origin(self, variable: Variable[object]) -> str:
        return self.values[variable.name].origin

    def refusal(self, variable: Variable[object], fault: str, *, hint: str) -> UsageError:
        """Return an error that starts with the place and the name of the variable at fault."""
        return UsageError(f"{self.origin(variable)}: {variable} {fault}.", hint=hint)

    def why_off(self, switch: Variable[bool]) -> str:
        """Return "" if the switch is on."""
        if self.text(switch) == "1":
            return ""
        return f"{switch} is off: {self.origin(switch)}"

    def shown(self) -> dict[str, str]:
        """Return every value as it may be printed or stored."""
        return {
            name: MASK if value.text and _is_secret(name) else self.mask(value.text)
            for name, value in self.values.items()
        }

    def harmless(self) -> dict[str, str]:
        """Return what the env files set, less every value that holds a secret."""
        shown, texts = self.shown(), {name: value.text for name, value in self.values.items()}
        plain = {name: text for name, text in texts.items() if shown[name] == text}
        # A value that only might be a secret is masked, but the build must still get it.
        needed = {**published(texts), **self.extra}
        return plain | {n: text for n, text in needed.items() if self.mask_certain(text) == text}


def _is_secret(name: str) -> bool:
    return name in variables.VARIABLES and variables.VARIABLES[name].kind == "secret"
