"""Other ways to get the result of a case from the original, which must all give the same.

Where one of them gives our result, the original contradicts itself or a formula. These run in its
process.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import tensorflow as tf
from edges import evaluation, values
from edges.evaluation import Array, Case, Outcome, Raised

Arrays = dict[str, Array]
Witness = Callable[[Case, Arrays], Outcome]


def _changed(outcome: Outcome, change: Callable[[Array], Array]) -> Outcome:
    return {
        part: found if isinstance(found, Raised) else [x and change(x) for x in found]
        for part, found in outcome.items()
    }


def in_short_tensors(case: Case, arrays: Arrays) -> Outcome:
    """From vectors of three, which are too short for the original's vector instructions."""
    copies = evaluation.CAST_COPIES if case.group == "casts" else 1
    size = len(next(iter(arrays.values())).items) // copies
    pieces = [
        evaluation.evaluate(
            case, {k: Array(x.dtype, x.items[:size][at : at + 3]) for k, x in arrays.items()}
        )
        for at in range(0, size, 3)
    ]
    joined: Outcome = {}
    for part in pieces[0]:
        found: Any = [piece.get(part) for piece in pieces]
        if all(isinstance(x, list) for x in found):
            joined[part] = [
                xs[0] and Array(xs[0].dtype, np.concatenate([x.items for x in xs] * copies))
                for xs in zip(*found, strict=True)
            ]
    return joined


def in_a_long_tensor(case: Case, arrays: Arrays) -> Outcome:
    """From the first of 64 copies, for which the original does use those instructions."""
    if case.group == "conversions":
        case = case._replace(variant=f"np.concatenate([{case.variant}] * 64)")
    copied = {name: Array(x.dtype, np.concatenate([x.items] * 64)) for name, x in arrays.items()}
    outcome = evaluation.evaluate(case, copied)
    return _changed(outcome, lambda x: Array(x.dtype, x.items[: len(x.items) // 64]))


def in_a_wider_type(case: Case, arrays: Arrays) -> Outcome:
    """From the same numbers as float64 or int64, rounded only at the end."""
    wide = "float64" if case.dtype in values.FLOATS else "int64"
    widened = {name: Array(wide, x.items.astype(wide)) for name, x in arrays.items()}

    def narrow(x: Array) -> Array:
        if x.dtype != wide:
            return x
        rounded = x.items.astype(tf.as_dtype(case.dtype).as_numpy_dtype)
        return Array(case.dtype, rounded.astype(wide) if wide == "float64" else rounded)

    return _changed(evaluation.evaluate(case._replace(dtype=wide), widened), narrow)


def in_the_limit(case: Case, arrays: Arrays) -> Outcome:
    """From a huge number in place of the one that is not finite. What it reaches is not finite."""

    def tamed(x: Array) -> Array:
        return Array(x.dtype, np.nan_to_num(x.items, nan=1e17, posinf=1e17, neginf=-1e17))

    def unbounded(x: Array) -> Array:
        beyond = np.nan if case.variant == "nan" else np.copysign(np.inf, x.items)
        return Array(x.dtype, np.where(np.abs(x.items) > 1e4, beyond, x.items))

    outcome = evaluation.evaluate(case, {name: tamed(x) for name, x in arrays.items()})
    return _changed(outcome, unbounded)


def with_no_cached_constants(case: Case, arrays: Arrays) -> Outcome:
    """As if the program had not used the number 0.0 before."""
    from tensorflow.python.eager import context

    context.context()._clear_caches()  # type: ignore[attr-defined]
    ordinary = re.sub(r"tf\.(zeros|ones)\(\[\], t\)", r"tf.constant(np.\1([]), t)", case.expression)
    return evaluation.evaluate(case._replace(expression=ordinary), arrays)


def _rewritten(*changes: tuple[str, str]) -> Witness:
    def witness(case: Case, arrays: Arrays) -> Outcome:
        expression = case.expression
        for pattern, replacement in changes:
            expression = re.sub(pattern, replacement, expression)
        assert expression != case.expression, case
        return evaluation.evaluate(case._replace(expression=expression), arrays)

    return witness


WITNESSES: dict[str, Witness] = {
    "in short tensors": in_short_tensors,
    "in a long tensor": in_a_long_tensor,
    "in a wider type": in_a_wider_type,
    "in the limit": in_the_limit,
    "with no cached constants": with_no_cached_constants,
    "as an eager conversion": _rewritten(
        (r"^.*\(v(, name='named')?\).*$", "tf.convert_to_tensor(v)"),
        (r"^.*\(v, t\).*$", "tf.convert_to_tensor(list(v), t)"),
    ),
    "by its formula": _rewritten(
        (r"^(m|tf\.math)\.cumulative_logsumexp\((\w+)(.*)", r"tf.math.log(tf.cumsum(tf.exp(\2)\3)"),
        (r"^m\.erf\(x\)", "1 - m.erfc(x)"),
        (r"^tf\.roll\(.*", "tf.roll([1, 2, 3], np.array(v, object).sum() % 3, 0)"),
        (r"array_like\(x\)\.unstack\(x\)\.gather\(", "tf.gather(x, "),
        (r", dtype_hint=t", ""),
        (r"^tf\.cast\(x,", "tf.cast(tf.cast(m.real(x), tf.float32),"),
        (r"^tf\.math\.sqrt\((\w+)\)", r"tf.constant(np.sqrt(\1))"),
        (r"^tf\.norm\(x, 0\.5.*", "np.float64(np.sqrt(abs(np.longdouble(x))).sum(1) ** 2)"),
    ),
}


def testify(questions: list[tuple[Case, str]]) -> dict[tuple[Case, str], Outcome]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {
            (case, name): WITNESSES[name](case, evaluation.operands(case))
            for case, name in questions
        }
