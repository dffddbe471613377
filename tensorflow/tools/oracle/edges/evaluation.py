"""Generates the cases, and evaluates them in whichever `tensorflow` is installed."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import harness
import tensorflow as tf
from edges import expressions, values, vocabulary

if TYPE_CHECKING:
    from numpy.typing import NDArray

GROUPS = ("elements", "casts", "rows", "conversions", *expressions.AREAS)
CAST_COPIES = 64
_TYPES = (*values.FLOATS, *values.COMPLEX, *values.INTEGERS, "bool")
_ROW_TYPES = (
    "float16",
    "float32",
    "float64",
    "complex128",
    "int8",
    "uint8",
    "int32",
    "int64",
    "bool",
)
# The original crashes on a negative number for a uint64.
_CONVERSION_TYPES = (
    "float16",
    "float32",
    "float64",
    "complex64",
    "uint8",
    "int32",
    "int64",
    "bool",
)


class Case(NamedTuple):
    group: str
    expression: str
    dtype: str
    variant: str  # The width of the rows, the plain value, or the disturbance.


class Array(NamedTuple):
    dtype: str
    items: NDArray[Any]


class Raised(NamedTuple):
    kind: str
    message: str


# For "value" and for each kind of gradient, the arrays. A gradient that does not flow is None.
Outcome = dict[str, list[Array | None] | Raised]


@functools.cache
def area(name: str) -> harness.Area:
    return harness.Area(name)


def cases(group: str) -> Iterator[Case]:
    if group in ("elements", "casts"):
        for expression in expressions.ELEMENTS if group == "elements" else expressions.CASTS:
            yield from (Case(group, expression, dtype, "") for dtype in _TYPES)
    elif group == "rows":
        for expression in expressions.ROWS:
            yield from (Case(group, expression, dtype, "3") for dtype in _ROW_TYPES)
            yield Case(group, expression, "float32", "21")  # Long enough for vector instructions.
    elif group == "conversions":
        for value in expressions.PLAIN_VALUES:
            yield from (Case(group, text, "", value) for text in expressions.CONVERSIONS)
            for expression in expressions.TYPED_CONVERSIONS:
                yield from (Case(group, expression, dtype, value) for dtype in _CONVERSION_TYPES)
    else:
        source = area(group)
        for expression in source.gradients + source.values:
            if any(x.dtype.is_floating for x in source.operands_of(expression).values()):
                hows = list(values.DISTURBANCES)
                if expression not in source.gradients:  # These are many, and much alike.
                    hows = [str(values.generator(expression).choice(hows))]
                yield from (Case(group, expression, "", how) for how in [*hows, "complex"])


def operands(case: Case) -> dict[str, Array]:
    if case.group in expressions.AREAS:
        found = {}
        for name, x in area(case.group).operands_of(case.expression).items():
            if x.dtype.is_floating and x.dtype.name != "bfloat16":
                items = values.disturb(x.numpy(), case.variant, values.generator(*case, name))
                found[name] = Array(items.dtype.name, items)
        return found
    used = compile(case.expression, "<case>", "eval").co_names
    names = [name for name in "xyz" if name in used]
    if case.group == "rows":
        arrays = [values.rows(case.dtype, name, int(case.variant)) for name in names]
    else:
        arrays = values.grid(case.dtype, len(names)) if names else []
    if case.group == "casts":
        # The original's vector instructions saturate, but it wraps what is left over after them.
        arrays = [np.tile(items, CAST_COPIES) for items in arrays]
    return {name: Array(case.dtype, items) for name, items in zip(names, arrays, strict=True)}


def _tensor(array: Array) -> Any:
    return tf.constant(array.items.astype(tf.as_dtype(array.dtype).as_numpy_dtype))


def _compute(case: Case, tensors: dict[str, Any]) -> Any:
    if case.group in expressions.AREAS:
        source = area(case.group)
        return source.evaluate(case.expression, source.operands | tensors)
    names = dict(vocabulary.NAMES)
    if case.group == "rows":
        width = int(case.variant)
        names["ids"] = tf.constant([0] * (width - 1) + [2])
    elif case.group == "conversions":
        names |= {"v": eval(case.variant, names), "t": case.dtype and tf.as_dtype(case.dtype)}
    return eval(case.expression, names | tensors)


def _array(x: Any) -> Array | None:
    if x is None:
        return None
    if isinstance(x, tf.IndexedSlices):
        x = tf.convert_to_tensor(x)
    items = np.array(x)
    dtype = items.dtype.name
    return Array(dtype, items.astype(np.float64) if dtype in values.FLOATS else items)


def _attempt(compute: Callable[[], Any]) -> list[Array | None] | Raised:
    try:
        return [_array(x) for x in tf.nest.flatten(compute())]
    except NameError:
        raise
    except Exception as error:
        return Raised(type(error).__name__, str(error)[:400])


def _weights(y: Any, varied: bool) -> Array:
    count = int(np.prod(y.shape))
    # No axis has a multiple of 11 elements. Weights that repeat with the channels would make the
    # gradient of a normalization exactly 0, and leave only its rounding to compare.
    items = np.arange(count) % 11 / 4 - 0.625 if varied else np.full(count, 1.5)
    items = items * (1 - 0.5j) if y.dtype.is_complex else items
    return Array(y.dtype.name, items.reshape(y.shape))


def _has_no_gradient(case: Case) -> bool:
    source = area(case.group)
    return case.expression in source.values and case.expression not in source.gradients


def evaluate(case: Case, arrays: dict[str, Array]) -> Outcome:
    """The value, and its gradient for three things that may flow back into it.

    Those are ordinary numbers, the zeros of a branch that was not taken, and the infinities of a
    step that is as steep as a root at 0.
    """
    tensors = {name: _tensor(array) for name, array in arrays.items()}
    sources = [x for x in tensors.values() if x.dtype.real_dtype.is_floating]
    results: list[Any] = []
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(sources)

        def forward() -> list[Any]:
            results.extend(tf.nest.flatten(_compute(case, tensors)))
            return results

        outcome = {"value": _attempt(forward)}
    targets = [y for y in results if isinstance(y, tf.Tensor) and y.dtype.real_dtype.is_floating]
    if case.group in expressions.AREAS and _has_no_gradient(case):
        return outcome
    if sources and targets:
        weights = [_tensor(_weights(y, case.group not in ("elements", "casts"))) for y in targets]
        seeds = {"gradient": weights, "untaken": [tf.zeros_like(y) for y in targets]}
        is_real = all(x.dtype.is_floating for x in sources + targets)
        if case.group not in expressions.AREAS and is_real:
            seeds["steep"] = [tf.zeros_like(y) + np.inf for y in targets]
        for part, seed in seeds.items():
            outcome[part] = _attempt(functools.partial(tape.gradient, targets, sources, seed))
    return outcome


def outcome(case: Case) -> Outcome:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return evaluate(case, operands(case))


def outcomes(group: str) -> dict[Case, Outcome]:
    return {case: outcome(case) for case in cases(group)}
