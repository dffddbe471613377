"""Reductions of ragged tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, static_value
from tensorflow.python.ops import array_ops, math_ops, segment_ops
from tensorflow.python.ops.math_ops import cast
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.levels import Level

_BY_SEGMENT: dict[str, Callable[..., Tensor]] = {
    "Sum": segment_ops.unsorted_segment_sum,
    "Prod": segment_ops.unsorted_segment_prod,
    "Max": segment_ops.unsorted_segment_max,
    "Min": segment_ops.unsorted_segment_min,
}


def reduce(op: str, value: Any, axis: Any, keepdims: bool, name: str | None) -> Any:
    """The ragged form of `math_ops.reduce`."""
    if not isinstance(value, Level) or op == "EuclideanNorm":
        raise NotImplementedError(f"{op} is not supported for this use of a RaggedTensor.")
    if op == "Mean":
        count = reduce("Sum", array_ops.ones_like(value), axis, keepdims, None)
        return math_ops.divide(reduce("Sum", value, axis, keepdims, None), count)
    if op in ("All", "Any"):
        numbers = cast(value, dtypes.int32)
        return cast(reduce("Prod" if op == "All" else "Sum", numbers, axis, keepdims, None), bool)
    if axis is None:
        total = math_ops.reduce(op, value.flat_values, None, False, name)
        return array_ops.reshape(total, [1] * levels.rank_of(value)) if keepdims else total
    known = static_value(array_ops.as_indices(axis))
    if known is None:
        raise NotImplementedError("A symbolic `axis` is not supported for a RaggedTensor.")
    for number in sorted({levels.axis_of(value, i) for i in np.ravel(known)}, reverse=True):
        value = _along(op, value, number, keepdims)
    return value


def _along(op: str, value: Any, axis: int, keepdims: bool) -> Any:
    if not isinstance(value, Level):
        return math_ops.reduce(op, value, axis, keepdims, None)
    rows = value._rows
    if axis > 1:
        return value._like(_along(op, value._values, axis - 1, keepdims), rows)
    if axis == 1:
        result = _combine(op, value._values, rows.row_ids(), rows.nrows())
    else:
        longest = math_ops.maximum(math_ops.reduce_max(rows.lengths()), 0)
        result = _combine(op, value._values, rows.columns(), longest)
    return levels.expand_dims(result, axis) if keepdims else result


def _combine(op: str, value: Any, ids: Tensor, count: Tensor) -> Any:
    """Combines the rows that have the same id. A combined row is as long as the longest of them."""
    if not isinstance(value, Level):
        return _BY_SEGMENT[op](value, ids, count)
    rows = value._rows
    longest = math_ops.maximum(segment_ops.unsorted_segment_max(rows.lengths(), ids, count), 0)
    combined = partition.from_lengths(longest)
    inner_ids = rows.spread(partition.take(combined.splits, ids)) + rows.columns()
    return value._like(_combine(op, value._values, inner_ids, combined.splits[-1]), combined)
