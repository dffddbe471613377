"""The edges between steps, and the walk through a step's fields that finds them."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

_T_co = TypeVar("_T_co", covariant=True)


@dataclass(frozen=True, eq=False)
class Output(Generic[_T_co]):
    """The result of a step of the plan. As a field of another step, it is an edge of the graph."""

    name: str
    lane: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.lane})" if self.lane else self.name


@dataclass(frozen=True)
class Maybe(Generic[_T_co]):
    """An edge that waits for a step to end, but does not need it to pass."""

    output: Output[_T_co]


def parts(value: object) -> Iterator[object]:
    """Yield `value` and all that it holds. Raise `TypeError` for what no key can be made of."""
    yield value
    if isinstance(value, (Output, Maybe, str, int, float, Path, enum.Enum, type(None))):
        return
    if isinstance(value, (tuple, list)):
        children = list(value)
    elif isinstance(value, Mapping):
        children = list(value.values())
    elif dataclasses.is_dataclass(value):
        children = [getattr(value, field.name) for field in dataclasses.fields(value)]
    else:
        raise TypeError(f"A step holds plain values only, and a {type(value).__name__} is none.")
    for child in children:
        yield from parts(child)
