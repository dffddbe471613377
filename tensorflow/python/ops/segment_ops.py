"""Reductions over the rows that share an id."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
)
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ops.array_ops import as_indices


def _sorted(op: str, data: Any, segment_ids: Any, name: str | None) -> Tensor:
    return apply(op, convert(data), as_indices(segment_ids), name=name)


def _unsorted(op: str, data: Any, segment_ids: Any, num_segments: Any, name: str | None) -> Tensor:
    return apply(op, convert(data), as_indices(segment_ids), as_indices(num_segments), name=name)


def segment_sum(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Sums the rows that have the same id. The ids are sorted; one that is left out gives 0.

    >>> tf.math.segment_sum([1, 2, 4], [0, 0, 2]).numpy().tolist()
    [3, 0, 4]
    """
    return _sorted("SegmentSum", data, segment_ids, name)


def segment_mean(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Like `segment_sum`, for the mean."""
    return _sorted("SegmentMean", data, segment_ids, name)


def segment_prod(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Like `segment_sum`, for the product. An id that is left out gives 1."""
    return _sorted("SegmentProd", data, segment_ids, name)


def segment_max(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Like `segment_sum`, for the maximum."""
    return _sorted("SegmentMax", data, segment_ids, name)


def segment_min(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
    """Like `segment_sum`, for the minimum."""
    return _sorted("SegmentMin", data, segment_ids, name)


def unsorted_segment_sum(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Sums the rows that have the same id, in any order. A negative id drops its row."""
    return _unsorted("UnsortedSegmentSum", data, segment_ids, num_segments, name)


def unsorted_segment_prod(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Like `unsorted_segment_sum`, for the product."""
    return _unsorted("UnsortedSegmentProd", data, segment_ids, num_segments, name)


def unsorted_segment_max(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Like `unsorted_segment_sum`, for the maximum. That of no rows is the lowest number."""
    return _unsorted("UnsortedSegmentMax", data, segment_ids, num_segments, name)


def unsorted_segment_min(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Like `unsorted_segment_sum`, for the minimum. That of no rows is the highest number."""
    return _unsorted("UnsortedSegmentMin", data, segment_ids, num_segments, name)


def _counts(data: Any, segment_ids: Any, num_segments: Any) -> Tensor:
    ones = array_ops.ones_like(data)
    return math_ops.maximum(unsorted_segment_sum(ones, segment_ids, num_segments), 1)


def unsorted_segment_mean(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Like `unsorted_segment_sum`, for the mean. That of no rows is 0."""
    total = unsorted_segment_sum(data, segment_ids, num_segments)
    return math_ops.divide(total, _counts(data, segment_ids, num_segments), name)


def unsorted_segment_sqrt_n(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Tensor:
    """Returns `unsorted_segment_sum`, divided by the square root of each segment's size."""
    total = unsorted_segment_sum(data, segment_ids, num_segments)
    return math_ops.divide(total, math_ops.sqrt(_counts(data, segment_ids, num_segments)), name)
