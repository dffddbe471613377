"""Sums, maxima and minima of two sparse tensors."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops import (
    array_ops,
    debug_ops,
    gathering,
    joining,
    math_ops,
    searching,
    sort_ops,
    statistics_ops,
)
from tensorflow.python.ops.sparse_ops import SparseTensor


def _aligned(a: SparseTensor, b: SparseTensor) -> tuple[Tensor, Tensor, Tensor]:
    """The places that either has, in row-major order, and the value or zero of each there."""
    if not (isinstance(a, SparseTensor) and isinstance(b, SparseTensor)):
        raise TypeError(f"Both operands must be a tf.SparseTensor, but got {a!r} and {b!r}.")
    debug_ops.assert_equal(a.dense_shape, b.dense_shape, "The operands' shapes must be the same.")
    strides = statistics_ops.cumprod(a.dense_shape, exclusive=True, reverse=True)
    offsets = [math_ops.reduce_sum(x.indices * strides, 1) for x in (a, b)]
    union = searching.unique(sort_ops.sort(joining.concat(offsets, 0)))[0]
    count = array_ops.shape(union)
    first, second = (
        gathering.scatter_nd(searching.searchsorted(union, own)[:, None], x.values, count)
        for own, x in zip(offsets, (a, b), strict=True)
    )
    return union[:, None] // strides % a.dense_shape, first, second


def _like(a: SparseTensor, indices: Tensor, values: Tensor) -> SparseTensor:
    result = SparseTensor(indices, values, a.dense_shape)
    result._shape = a.shape
    return result


def add(a: Any, b: Any, threshold: Any = 0) -> Any:
    """Adds two tensors of one shape. The sum is sparse if both are.

    Where both have a value, a sum whose magnitude is below `threshold` is left out.

    >>> tf.sparse.add(tf.sparse.eye(2), tf.ones([2, 2])).numpy().tolist()
    [[2.0, 1.0], [1.0, 2.0]]
    """
    if isinstance(b, SparseTensor) and not isinstance(a, SparseTensor):
        a, b = b, a
    if not isinstance(a, SparseTensor):
        raise TypeError("tf.sparse.add needs at least one tf.SparseTensor. Use tf.add.")
    if not isinstance(b, SparseTensor):
        dense = convert(b, a.dtype)
        shape = array_ops.shape(dense, a.dense_shape.dtype)
        debug_ops.assert_equal(a.dense_shape, shape, "The operands' shapes must be the same.")
        return gathering.tensor_scatter_nd_add(dense, a.indices, a.values)
    indices, first, second = _aligned(a, b)
    sums = first + second
    if isinstance(threshold, (int, float)) and threshold == 0:
        return _like(a, indices, sums)
    marks = (x.with_values(array_ops.ones_like(x.values, "int32")) for x in (a, b))
    _, in_a, in_b = _aligned(*marks)
    is_kept = (in_a + in_b < 2) | math_ops.logical_not(abs(sums) < threshold)
    kept = array_ops.where(is_kept)[:, 0]
    return _like(a, gathering.gather(indices, kept), array_ops.gather_densely(sums, kept, 0, None))


def maximum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """Returns the larger value at each place that either has, where a missing one is zero."""
    indices, first, second = _aligned(sp_a, sp_b)
    return _like(sp_a, indices, math_ops.maximum(first, second, name))


def minimum(sp_a: SparseTensor, sp_b: SparseTensor, name: str | None = None) -> SparseTensor:
    """Returns the smaller value at each place that either has, where a missing one is zero."""
    indices, first, second = _aligned(sp_a, sp_b)
    return _like(sp_a, indices, math_ops.minimum(first, second, name))
