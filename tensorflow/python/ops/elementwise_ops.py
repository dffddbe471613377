"""Element-wise functions that take more than one call of an op with arguments x and y."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from tensorflow.python.framework import dtypes, indexed_slices
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_together,
)
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ops.math_ops import cast


def atan2(y: Any, x: Any, name: str | None = None) -> Tensor:
    """Returns the angle of the point (x, y), from -pi to pi, with broadcasting."""
    return apply("Atan2", *convert_together((y, x)), name=name)


def polygamma(a: Any, x: Any, name: str | None = None) -> Tensor:
    """Returns derivative number `a` of digamma at `x`."""
    return apply("Polygamma", *convert_together((a, x)), name=name)


def zeta(x: Any, q: Any, name: str | None = None) -> Tensor:
    """Returns the Hurwitz zeta function: the sum of (q + k) ** -x over k = 0, 1, ..."""
    return apply("Zeta", *convert_together((x, q)), name=name)


def lbeta(x: Any, name: str | None = None) -> Tensor:
    """Returns the logarithm of the size of the beta function of the last axis."""
    total = math_ops.lgamma(math_ops.reduce_sum(x, -1))
    return math_ops.subtract(math_ops.reduce_sum(math_ops.lgamma(x), -1), total, name)


@overloadable
def round(x: Any, name: str | None = None) -> Tensor:
    """Rounds to the nearest whole number, and ties to the even one.

    >>> tf.round([0.5, 1.5, -2.6]).numpy().tolist()
    [0.0, 2.0, -3.0]
    """
    value = convert(x)
    return value if value.dtype.is_integer else apply("Round", value, name=name)


def log_sigmoid(x: Any, name: str | None = None) -> Tensor:
    """Returns log(sigmoid(x)), without overflow."""
    return math_ops.negative(apply("Softplus", -convert(x)), name)


def logical_xor(x: Any, y: Any, name: str | None = "LogicalXor") -> Tensor:
    """Returns whether just one of x and y is true, with broadcasting."""
    return math_ops.logical_and(math_ops.logical_or(x, y), ~math_ops.logical_and(x, y), name)


def divide_no_nan(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Like `divide`, but gives 0 where y is 0."""
    x, y = convert_together((x, y))
    if x.dtype is not y.dtype:
        raise TypeError(f"Cannot divide {x.dtype.name} by {y.dtype.name}. Use tf.cast.")
    if x.dtype.is_integer:
        dtype = dtypes.float32 if x.dtype.size <= 2 else dtypes.float64
        x, y = cast(x, dtype), cast(y, dtype)
    return apply("DivNoNan", x, y, name=name)


def reciprocal_no_nan(x: Any, name: str | None = None) -> Tensor:
    """Returns 1 / x, or 0 where x is 0."""
    return apply("DivNoNan", *convert_together((1, convert(x))), name=name)


def scalar_mul(scalar: Any, x: Any, name: str | None = None) -> Any:
    """Multiplies `x` by a scalar. An `IndexedSlices` stays one."""
    values = indexed_slices.values_of(x)
    factor = convert(scalar, values.dtype)
    if factor.ndim != 0:
        raise ValueError(f"`scalar` must be a scalar, but has shape {factor.shape}.")
    return indexed_slices.like(x, math_ops.multiply(factor, values, name))


def add_n(inputs: Iterable[Any], name: str | None = None) -> Tensor:
    """Sums tensors of one shape and type.

    >>> tf.add_n([[1, 2], [3, 4], [5, 6]]).numpy().tolist()
    [9, 12]
    """
    terms = [convert(term) for term in inputs] if isinstance(inputs, Iterable) else []
    if not terms:
        raise ValueError("`inputs` must be a list of at least one tensor.")
    return apply("AddN", *terms, name=name)


def polyval(coeffs: Sequence[Any], x: Any, name: str | None = None) -> Tensor:
    """Evaluates a polynomial. The list of coefficients starts with that of the highest power."""
    if not isinstance(coeffs, list):
        raise ValueError(f"`coeffs` must be a list, not {type(coeffs).__name__}.")
    if not coeffs:
        return array_ops.zeros_like(x, name=name)
    x, total, *rest = convert_together([x, *coeffs])
    if not rest:
        return math_ops.add(total, x * 0, name)  # A constant too has a value for each x.
    for coefficient in rest:
        total = math_ops.add(total * x, coefficient, name)
    return total
