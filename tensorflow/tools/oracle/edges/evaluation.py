"""Generates the cases, and evaluates them in whichever `tensorflow` is installed."""

from __future__ import annotations

import functools
import pickle
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import harness
import tensorflow as tf
from edges import expressions, values

if TYPE_CHECKING:
    from numpy.typing import NDArray

GROUPS = ("elements", "casts", "rows", "conversions", *expressions.AREAS)
_TYPES = (*values.FLOATS, *values.INTEGERS, "bool")
_ROW_TYPES = ("float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool")
# The original crashes on a negative number for a uint64.
_CONVERSION_TYPES = ("float16", "float32", "float64", "uint8", "int32", "int64", "bool")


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
                yield from (Case(group, expression, "", how) for how in hows)


def operands(case: Case) -> dict[str, Array]:
    if case.group in expressions.AREAS:
        found = {}
        for name, x in area(case.group).operands_of(case.expression).items():
            if x.dtype.is_floating and x.dtype.name != "bfloat16":
                items = values.disturb(x.numpy(), case.variant, values.generator(*case, name))
                found[name] = Array(x.dtype.name, items)
        return found
    used = compile(case.expression, "<case>", "eval").co_names
    names = [name for name in "xyz" if name in used]
    if case.group == "rows":
        arrays = [values.rows(case.dtype, name, int(case.variant)) for name in names]
    else:
        arrays = values.grid(case.dtype, len(names)) if names else []
    if case.group == "casts":
        # The original's vector instructions saturate, but it wraps what is left over after them.
        arrays = [np.tile(items, 64) for items in arrays]
    return {name: Array(case.dtype, items) for name, items in zip(names, arrays, strict=True)}


def _tensor(array: Array) -> Any:
    return tf.constant(array.items.astype(tf.as_dtype(array.dtype).as_numpy_dtype))


def _nonzero(y: Any) -> Any:
    """An integer division by zero would end the whole case with an error."""
    return tf.where(y == 0, tf.ones_like(y), y) if y.dtype.is_integer else y


def _pooled_twice(x: Any, grad: Any) -> Any:
    window = {"ksize": [1, 1, 2, 1], "strides": [1, 1, 1, 1], "padding": "SAME"}
    pooled = tf.raw_ops.MaxPool(input=x, **window)
    return tf.raw_ops.MaxPoolGradGrad(orig_input=x, orig_output=pooled, grad=grad, **window)


def _compute(case: Case, tensors: dict[str, Any]) -> Any:
    if case.group in expressions.AREAS:
        source = area(case.group)
        return source.evaluate(case.expression, source.operands | tensors)
    names = {"tf": tf, "np": np, "m": tf.math, "nn": tf.nn, "raw": tf.raw_ops, "T": tf.transpose}
    names |= {"nonzero": _nonzero, "pooled_twice": _pooled_twice}
    names["each"] = lambda function, x: tf.stack([function(row) for row in tf.unstack(x)])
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
    items = np.arange(count) % 3 - 0.75 if varied else np.full(count, 1.5)
    return Array(y.dtype.name, items.reshape(y.shape))


def evaluate(case: Case, arrays: dict[str, Array]) -> Outcome:
    """The value, and its gradient for three things that may flow back into it.

    Those are ordinary numbers, the zeros of a branch that was not taken, and the infinities of a
    step that is as steep as a root at 0.
    """
    tensors = {name: _tensor(array) for name, array in arrays.items()}
    sources = [x for x in tensors.values() if x.dtype.is_floating]
    results: list[Any] = []
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(sources)

        def forward() -> list[Any]:
            results.extend(tf.nest.flatten(_compute(case, tensors)))
            return results

        outcome = {"value": _attempt(forward)}
    targets = [y for y in results if isinstance(y, tf.Tensor) and y.dtype.is_floating]
    if case.group in expressions.AREAS and case.expression not in area(case.group).gradients:
        return outcome
    if sources and targets:
        weights = [_tensor(_weights(y, case.group not in ("elements", "casts"))) for y in targets]
        seeds = {"gradient": weights, "untaken": [tf.zeros_like(y) for y in targets]}
        if case.group not in expressions.AREAS:
            seeds["steep"] = [tf.zeros_like(y) + np.inf for y in targets]
        for part, seed in seeds.items():
            outcome[part] = _attempt(functools.partial(tape.gradient, targets, sources, seed))
    return outcome


def _in_pieces(case: Case, arrays: dict[str, Array], whole: Outcome) -> Outcome:
    """The same from vectors of three, which are too short for the original's vector instructions."""
    size = len(next(iter(arrays.values())).items)
    pieces = [
        evaluate(case, {name: Array(x.dtype, x.items[at : at + 3]) for name, x in arrays.items()})
        for at in range(0, size, 3)
    ]
    joined = dict(whole)
    for part, results in whole.items():
        if not isinstance(results, Raised):
            columns: Any = zip(*(piece[part] for piece in pieces), strict=True)
            joined[part] = [
                xs[0] and Array(xs[0].dtype, np.concatenate([x.items for x in xs]))
                for xs in columns
            ]
    return joined


def outcomes(case: Case, *, is_original: bool) -> list[Outcome]:
    """One outcome, or two where the original's may depend on the length of the operands."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        arrays = operands(case)
        whole = evaluate(case, arrays)
        has_two_forms = (
            is_original and case.group == "elements" and case.dtype in ("float32", "float64")
        )
        if has_two_forms and not isinstance(whole["value"], Raised):
            return [_in_pieces(case, arrays, whole), whole]
        return [whole]


def save_original(path: str, group: str) -> None:
    """Runs in the original's process."""
    assert tf.__version__.startswith("2."), f"this is tensorflow {tf.__version__}, not the original"
    found = {case: outcomes(case, is_original=True) for case in cases(group)}
    Path(path).write_bytes(pickle.dumps(found))
