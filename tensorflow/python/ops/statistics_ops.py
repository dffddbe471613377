"""Running totals, moments and counts."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
)
from tensorflow.python.ops import array_ops, complex_ops, gathering, math_ops
from tensorflow.python.ops.array_ops import as_indices
from tensorflow.python.ops.math_ops import cast


def _scan(op: str, x: Any, axis: Any, exclusive: bool, reverse: bool, name: str | None) -> Tensor:
    return apply(
        op,
        convert(x),
        as_indices(axis),
        name=name,
        exclusive=bool(exclusive),
        reverse=bool(reverse),
    )


def cumsum(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Returns the running sum along an axis. `exclusive` leaves each element out of its own.

    >>> tf.cumsum([1, 2, 3], exclusive=True).numpy().tolist()
    [0, 1, 3]
    """
    return _scan("Cumsum", x, axis, exclusive, reverse, name)


def cumprod(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Like `cumsum`, for the product."""
    return _scan("Cumprod", x, axis, exclusive, reverse, name)


def cumulative_logsumexp(
    x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Returns log(cumsum(exp(x))), without overflow."""
    return _scan("CumulativeLogsumexp", x, axis, exclusive, reverse, name)


def reduce_logsumexp(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Returns log(reduce_sum(exp(x))), without overflow."""
    x = convert(input_tensor)
    largest = array_ops.stop_gradient(math_ops.reduce_max(x, axis, keepdims=True))
    shift = array_ops.where(math_ops.is_finite(largest), largest, 0)
    total = math_ops.reduce_sum(math_ops.exp(x - shift), axis, keepdims)
    return math_ops.add(math_ops.log(total), math_ops.reduce_sum(shift, axis, keepdims), name)


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the mean squared distance from the mean."""
    x = convert(input_tensor)
    mean = math_ops.reduce_mean(x, axis, keepdims=True)
    if x.dtype.is_integer:
        raise TypeError(f"The input must be floating, not {x.dtype.name}. Use tf.cast.")
    offsets = x - mean
    if x.dtype.is_complex:
        squares = complex_ops.real(offsets * array_ops.conj(offsets))
    else:
        squares = math_ops.square(offsets)
    return math_ops.reduce_mean(squares, axis, keepdims, name)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Returns the square root of `reduce_variance`."""
    return math_ops.sqrt(reduce_variance(input_tensor, axis, keepdims), name)


def count_nonzero(
    input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
) -> Tensor:
    """Like `reduce_sum`, for how many elements are not 0, false or the empty string."""
    x = convert(input)
    flags = cast(math_ops.not_equal(x, array_ops.zeros([], x.dtype)), dtypes.int64)
    return cast(math_ops.reduce_sum(flags, axis, bool(keepdims), name), dtype, name)


def zero_fraction(value: Any, name: str | None = None) -> Tensor:
    """Returns the share of the elements that are 0, as a float32."""
    size = array_ops.size(value, dtypes.int64)
    return cast((size - count_nonzero(value)) / size, dtypes.float32, name)


@overloadable
def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    """Counts how often each integer from 0 up occurs, or sums its weights; with axis=-1, by rows.

    >>> tf.math.bincount([1, 1, 3]).numpy().tolist()
    [0, 2, 0, 1]
    """
    if weights is not None and binary_output:
        raise ValueError("`weights` and `binary_output` cannot be used together.")
    if axis not in (None, 0, -1):
        raise ValueError(f"`axis` must be None, 0 or -1, not {axis}.")
    values = convert(arr)
    if values.dtype is not dtypes.int64:
        values = cast(values, dtypes.int32)
    size = math_ops.maximum(math_ops.reduce_max(values), -1) + 1
    if minlength is not None:
        size = math_ops.maximum(size, cast(minlength, size.dtype))
    if maxlength is not None:
        size = math_ops.minimum(size, cast(maxlength, size.dtype))
    weights = array_ops.zeros([0], dtype) if weights is None else convert(weights)
    if not axis:
        values, weights = array_ops.reshape(values, [-1]), array_ops.reshape(weights, [-1])
    return apply(
        "DenseBincount", values, size, weights, name=name, binary_output=bool(binary_output)
    )


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    weights: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Counts the pairs of a label, which is the row, and a prediction, which is the column.

    >>> tf.math.confusion_matrix([0, 1, 1], [1, 1, 1]).numpy().tolist()
    [[0, 1], [0, 2]]
    """
    rows, columns = cast(labels, dtypes.int64), cast(predictions, dtypes.int64)
    if rows.ndim is not None and columns.ndim == rows.ndim + 1:
        columns = array_ops.squeeze(columns, [-1])
    elif columns.ndim is not None and rows.ndim == columns.ndim + 1:
        rows = array_ops.squeeze(rows, [-1])
    pairs = array_ops.stack([rows, columns], axis=1)
    size = (
        math_ops.reduce_max(pairs) + 1 if num_classes is None else cast(num_classes, dtypes.int64)
    )
    counts = array_ops.ones_like(rows, dtype) if weights is None else cast(weights, dtype)
    if not counts.shape.is_compatible_with(rows.shape):
        raise ValueError(f"`weights` must have shape {rows.shape}, not {counts.shape}.")
    return gathering.scatter_nd(pairs, counts, array_ops.stack([size, size]), name=name)
