"""Reductions, counts and norms."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import linalg_ops, math_ops, statistics_ops
from tensorflow.python.v1.arguments import either, needed


def _reduction(current: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def reduce(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = either(axis=axis, reduction_indices=reduction_indices)
        keep = bool(either(keepdims=keepdims, keep_dims=keep_dims))
        return current(input_tensor, axis, keep, name)

    reduce.__name__ = reduce.__qualname__ = current.__name__
    reduce.__doc__ = f"Like `tf.{current.__name__}`, also with `reduction_indices` and `keep_dims`."
    return reduce


reduce_all = _reduction(math_ops.reduce_all)
reduce_any = _reduction(math_ops.reduce_any)
reduce_logsumexp = _reduction(statistics_ops.reduce_logsumexp)
reduce_max = _reduction(math_ops.reduce_max)
reduce_mean = _reduction(math_ops.reduce_mean)
reduce_min = _reduction(math_ops.reduce_min)
reduce_prod = _reduction(math_ops.reduce_prod)
reduce_sum = _reduction(math_ops.reduce_sum)


def _search(current: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def find(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Tensor:
        return current(input, either(axis=axis, dimension=dimension), output_type, name)

    find.__name__ = find.__qualname__ = current.__name__
    find.__doc__ = f"Like `tf.{current.__name__}`, with `name` third. `dimension` is `axis`."
    return find


argmax = _search(math_ops.argmax)
argmin = _search(math_ops.argmin)


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: Any = None,
    keep_dims: bool | None = None,
    input: Any = None,
) -> Tensor:
    """Like `tf.math.count_nonzero`, also with the arguments' older names."""
    return statistics_ops.count_nonzero(
        needed(input_tensor=input_tensor, input=input),
        either(axis=axis, reduction_indices=reduction_indices),
        either(keepdims=keepdims, keep_dims=keep_dims),
        dtype,
        name,
    )


def bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
) -> Tensor:
    """Like `tf.math.bincount`, always over all elements."""
    return statistics_ops.bincount(arr, weights, minlength, maxlength, dtype)


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Tensor:
    """Like `tf.math.confusion_matrix`, with `weights` last."""
    return statistics_ops.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Like `tf.norm`. `keep_dims` is the older name of `keepdims`."""
    return linalg_ops.norm(tensor, ord, axis, either(keepdims=keepdims, keep_dims=keep_dims), name)
