"""How a `TFCI_*` variable is declared: its name, its kind, and the type of its value."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar, cast, overload

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.sizes import parse_growth, parse_size
from tfci.platforms.capabilities import architectures
from tfci.settings.project import Project
from tfci.settings.words import split_words

_T = TypeVar("_T", covariant=True)
_SECONDS = {"s": 1, "m": 60, "h": 3600}


@dataclass(frozen=True, eq=False)
class Variable(Generic[_T]):
    """Read from a section's class it is this declaration, and from the settings it is the value."""

    name: str
    kind: str
    default: str
    help: str
    parse: Callable[[str, Project], _T]
    """Raises `UsageError`, without the place, for a text that the variable cannot hold."""
    choices: tuple[str, ...] = ()

    @overload
    def __get__(self, section: None, owner: type[Section]) -> Variable[_T]: ...
    @overload
    def __get__(self, section: Section, owner: type[Section]) -> _T: ...
    def __get__(self, section: Section | None, owner: type[Section]) -> Variable[_T] | _T:
        if section is None:
            return self
        return cast(_T, section.parsed[self.name])

    def __str__(self) -> str:
        return self.name


class Section:
    """Variables that belong together, with their values."""

    title: ClassVar[str]
    parsed: Mapping[str, object]

    def __init__(self, parsed: Mapping[str, object]) -> None:
        object.__setattr__(self, "parsed", parsed)

    @classmethod
    def variables(cls) -> list[Variable[object]]:
        return [value for value in vars(cls).values() if isinstance(value, Variable)]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Settings cannot be changed, and {name} is one.")


def _require(pattern: str, value: str, what: str, example: str) -> None:
    if value and not re.fullmatch(pattern, value):
        raise UsageError(f"{value!r} is not {what}.", hint=f"Write it like {example}.")


def text(name: str, default: str, help: str, *, kind: str = "text") -> Variable[str]:
    return Variable(f"TFCI_{name}", kind, default, help, lambda value, _: value)


def shaped(name: str, help: str, *, pattern: str, what: str, example: str) -> Variable[str]:
    """A text that must match `pattern`, or be empty."""

    def parse(value: str, _: Project) -> str:
        _require(pattern, value, what, example)
        return value

    return Variable(f"TFCI_{name}", "text", "", help, parse)


def choice(name: str, default: str, help: str, *choices: str) -> Variable[str]:
    def parse(value: str, _: Project) -> str:
        if value and value not in choices:
            hint = did_you_mean(value, choices, otherwise=f"Choose from {', '.join(choices)}.")
            raise UsageError(f"{value!r} is not a choice.", hint=hint)
        return value or default

    return Variable(f"TFCI_{name}", "choice", default, help, parse, choices)


def switch(name: str, default: str, help: str, *, kind: str = "switch") -> Variable[bool]:
    def parse(value: str, _: Project) -> bool:
        if value not in ("", "0", "1"):
            meant = 0 if value.strip().lower() in ("false", "no", "off", "n", "0") else 1
            raise UsageError(
                f"{value!r} is not a switch.",
                hint=f"Write TFCI_{name}={meant}. A switch is 1 (on), or 0 or empty (off).",
            )
        return value == "1"

    return Variable(f"TFCI_{name}", kind, default, help, parse)


def gate(name: str, help: str) -> Variable[bool]:
    """A switch that is on by default, and that a release cannot turn off."""
    return switch(name, "1", help, kind="gate")


def words(name: str, default: str, help: str) -> Variable[tuple[str, ...]]:
    def parse(value: str, project: Project) -> tuple[str, ...]:
        # ci/official splits at white space alone, and its files rely on that.
        return tuple(value.split() if project.official else split_words(value))

    return Variable(f"TFCI_{name}", "words", default, help, parse)


def modules(name: str, help: str) -> Variable[tuple[str, ...]]:
    def parse(value: str, _: Project) -> tuple[str, ...]:
        pattern = r"\s*([^\W\d]\w*(\.[^\W\d]\w*)*(\s+|$))*"
        _require(pattern, value, "a list of modules", "pkg pkg.core")
        return tuple(value.split())

    return Variable(f"TFCI_{name}", "words", "", help, parse)


def capabilities(name: str, help: str) -> Variable[tuple[str, ...]]:
    return Variable(f"TFCI_{name}", "words", "", help, lambda value, _: architectures(value))


def number(name: str, default: str, help: str) -> Variable[int]:
    def parse(value: str, _: Project) -> int:
        _require(r"[0-9]{1,9}", value, "a whole number", "4")
        return int(value or default or 0)

    return Variable(f"TFCI_{name}", "number", default, help, parse)


def duration(name: str, default: str, help: str) -> Variable[int]:
    """Its value is in seconds."""

    def parse(value: str, _: Project) -> int:
        _require(r"[1-9][0-9]{0,5}[smh]", value, "a duration", "90s, 20m or 3h")
        value = value or default
        return int(value[:-1]) * _SECONDS[value[-1]]

    return Variable(f"TFCI_{name}", "duration", default, help, parse)


def size(name: str, default: str, help: str) -> Variable[int]:
    """Its value is in bytes."""
    return Variable(
        f"TFCI_{name}", "size", default, help, lambda value, _: parse_size(value or default)
    )


def growth(name: str, help: str) -> Variable[str]:
    def parse(value: str, _: Project) -> str:
        if value:
            parse_growth(value)
        return value

    return Variable(f"TFCI_{name}", "size or percentage", "", help, parse)


def real_path(value: str, project: Project, *, is_source: bool = False) -> Path:
    """A relative path starts at the project's root. A release has its own copy of the source."""
    value = os.path.expanduser(value)
    return Path(os.path.realpath(project.root / value if is_source else project.in_checkout(value)))


def path(name: str, default: str, help: str, *, is_source: bool = False) -> Variable[Path]:
    def parse(value: str, project: Project) -> Path:
        return real_path(value or default, project, is_source=is_source)

    return Variable(f"TFCI_{name}", "path", default, help, parse)


def optional_path(name: str, help: str, *, is_source: bool = False) -> Variable[Path | None]:
    def parse(value: str, project: Project) -> Path | None:
        return real_path(value, project, is_source=is_source) if value else None

    return Variable(f"TFCI_{name}", "path", "", help, parse)
