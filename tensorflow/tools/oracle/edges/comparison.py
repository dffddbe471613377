"""Finds where an outcome of ours differs from the original's without an error that says so."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from edges import evaluation, expressions
from edges.evaluation import Array, Case, Outcome, Raised

if TYPE_CHECKING:
    from numpy.typing import NDArray

_TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "float64": 1e-10}
_TOLERANCES |= {"complex64": _TOLERANCES["float32"], "complex128": _TOLERANCES["float64"]}
_NO_KERNEL = re.compile(r"Could not find device for node|Value for attr '\w+' of \w+ is not in")


class Difference(NamedTuple):
    case: Case
    part: str  # "value", "gradient", "untaken" or "steep"
    number: int  # Which of the results or gradients it is.
    inputs: dict[str, Any]  # The elements or rows of the operands, if the case has such.
    ours: Any  # A number, or else a text that describes the whole outcome.
    theirs: Any
    at: tuple[int, ...] | None = None  # The place of that number.

    def __str__(self) -> str:
        inputs = {name: np.asarray(x).tolist() for name, x in self.inputs.items()}
        return (
            f"{self.case.expression} [{self.case.dtype} {self.case.variant}] {self.part}"
            f" {self.number} at {inputs}: got {self.ours}, want {self.theirs}"
        )


def _describe(result: Any) -> str:
    if isinstance(result, Raised):
        return f"raises {result.kind}: {result.message[:150]}"
    if isinstance(result, list):
        return ", ".join(map(_describe, result))
    if result is None:
        return "None"
    return f"{result.dtype}{list(result.items.shape)} {result.items.ravel()[:3].tolist()}"


def _agree(case: Case, part: str, ours: Array, theirs: Array) -> NDArray[np.bool_]:
    a, b = ours.items, theirs.items
    if ours.dtype not in _TOLERANCES:
        return np.asarray(a == b)
    relative = absolute = _TOLERANCES[ours.dtype]
    if case.group in ("casts", "conversions"):
        relative = absolute = 0
    elif case.group in expressions.AREAS:
        # The terms of a sum may cancel, so the largest result sets the scale of the error.
        relative *= max(50, evaluation.area(case.group).tolerance(case.expression))
        absolute = relative * np.abs(b[np.isfinite(b)]).max(initial=1)
    with np.errstate(all="ignore"):
        close = np.isclose(a, b, relative, absolute, equal_nan=True)
    if (
        part == "value"
        and case.group in ("elements", "casts", "conversions")
        and a.dtype.kind == "f"
    ):
        close &= ~((a == 0) & (b == 0) & (np.signbit(a) != np.signbit(b)))
    return np.asarray(close)


def _form(array: Array | None) -> object:
    return array and (array.dtype, array.items.shape)


def _in_arrays(case: Case, part: str, ours: Any, wanted: Any) -> Iterator[Difference]:
    for index, (mine, theirs) in enumerate(zip(ours, wanted, strict=True)):
        if _form(mine) != _form(theirs):
            yield Difference(case, part, index, {}, _describe(mine), _describe(theirs))
        elif mine is not None:
            wrong = list(map(tuple, np.argwhere(~_agree(case, part, mine, theirs))))
            has_places = wrong and case.group in ("elements", "casts", "rows")
            operands = evaluation.operands(case) if has_places else {}
            for at in wrong:
                inputs = {name: x.items[at[0] % len(x.items)] for name, x in operands.items()}
                yield Difference(case, part, index, inputs, mine.items[at], theirs.items[at], at)


def differences(case: Case, ours: Outcome, theirs: Outcome) -> Iterator[Difference]:
    for part, mine in ours.items():
        if part not in theirs:
            continue  # The original had no value, which the first part has shown.
        wanted = theirs[part]
        if isinstance(wanted, Raised) and (
            isinstance(mine, Raised) or _NO_KERNEL.search(wanted.message)
        ):
            continue  # To take a type for which the original has no kernel misleads nobody.
        if isinstance(mine, Raised) or isinstance(wanted, Raised) or len(mine) != len(wanted):
            yield Difference(case, part, 0, {}, _describe(mine), _describe(wanted))
        else:
            yield from _in_arrays(case, part, mine, wanted)


def agreement(case: Case, ours: Outcome, other: Outcome) -> Callable[[Difference], bool]:
    """Tells whether `other` has the result that `ours` has at the place of a difference."""
    places = {(d.part, d.number, d.at) for d in differences(case, ours, other)}

    def agrees(d: Difference) -> bool:
        if not isinstance(other.get(d.part), list) or (d.part, 0, None) in places:
            return False
        if d.at is None:
            return not any(part == d.part for part, _, _ in places)
        return places.isdisjoint({(d.part, d.number, d.at), (d.part, d.number, None)})

    return agrees
