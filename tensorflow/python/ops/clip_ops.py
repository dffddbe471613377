"""Limits on values and on norms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes, indexed_slices
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_to_tensor,
)
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ops.math_ops import cast


@overloadable
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    """Moves each element into a range, whose ends are broadcast to the shape of `t`.

    >>> tf.clip_by_value([-5, 1, 5], 0, 2).numpy().tolist()
    [0, 1, 2]
    """
    x = indexed_slices.values_of(t)
    clipped = math_ops.maximum(math_ops.minimum(x, clip_value_max), clip_value_min, name)
    _check_same_shape(x, clipped)
    return indexed_slices.like(t, clipped)


def _check_same_shape(x: Tensor, clipped: Tensor) -> None:
    if not x.shape.is_compatible_with(clipped.shape):
        raise ValueError(f"The limits would broadcast shape {x.shape} to {clipped.shape}.")


def _limit(clip_norm: Any, dtype: dtypes.DType) -> tuple[Tensor, Tensor]:
    """Whether it is infinite and so sets no limit, and a finite number to compute with."""
    limit = cast(convert_to_tensor(clip_norm, dtype_hint=dtype), dtype)
    unlimited = math_ops.equal(limit, math.inf)
    return unlimited, array_ops.where(unlimited, 1, limit)


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    """Scales `t` down until its Euclidean norm over `axes`, by default all, is at most `clip_norm`."""
    if isinstance(clip_norm, float) and clip_norm == math.inf:
        return array_ops.identity(t, name)
    x = indexed_slices.values_of(t)
    unlimited, limit = _limit(clip_norm, x.dtype)
    limit = math_ops.maximum(limit, 0)
    squares = math_ops.reduce_sum(x * x, axes, keepdims=True)
    # The root has no gradient at 0, so it must not see one.
    positive = squares > 0
    norm = array_ops.where(positive, math_ops.sqrt(array_ops.where(positive, squares, 1)), squares)
    clipped = array_ops.where(unlimited, x, x * limit / math_ops.maximum(norm, limit), name)
    _check_same_shape(x, clipped)
    return indexed_slices.like(t, clipped)


def _as_list(t_list: Any) -> list[Tensor | None]:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"`t_list` must be a list of tensors, not {type(t_list).__name__}.")
    return [None if t is None else indexed_slices.values_of(t) for t in t_list]


def global_norm(t_list: Sequence[Any], name: str | None = None) -> Tensor:
    """Returns the Euclidean norm of all elements of all tensors. An entry may be None."""
    halves = [apply("L2Loss", t) for t in _as_list(t_list) if t is not None]
    return math_ops.sqrt(apply("AddN", *halves) * 2 if halves else 0.0, name)


def clip_by_global_norm(
    t_list: Sequence[Any], clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Any]:
    """Scales all tensors down alike until their global norm is at most `clip_norm`.

    Returns them and the norm that they had. If that is not finite, they all become NaN.

    >>> clipped, norm = tf.clip_by_global_norm([[3.0], None, [4.0]], 2.5)
    >>> clipped[0].numpy().tolist(), clipped[1], float(norm)
    ([1.5], None, 5.0)
    """
    tensors = _as_list(t_list)
    given = global_norm(tensors, name) if use_norm is None else use_norm
    norm = convert(given)
    unlimited, limit = _limit(clip_norm, norm.dtype)
    counted = array_ops.where(unlimited, limit, norm)  # Without a limit, the factor is 1.
    scale = limit * math_ops.minimum(1 / counted, 1 / limit) + (norm - norm)
    clipped = [
        None if x is None else indexed_slices.like(t, x * cast(scale, x.dtype))
        for t, x in zip(t_list, tensors, strict=True)
    ]
    return clipped, given


def l2_normalize(
    x: Any, axis: Any = None, epsilon: float = 1e-12, name: str | None = None, dim: Any = None
) -> Tensor:
    """Divides by the Euclidean norm over `axis`, or by sqrt(epsilon) if that is larger."""
    if dim is not None and axis is not None:
        raise ValueError("`dim` is an old name of `axis`. Pass only one of them.")
    x = convert(x)
    squares = math_ops.reduce_sum(math_ops.square(x), axis if dim is None else dim, keepdims=True)
    return math_ops.multiply(x, math_ops.rsqrt(math_ops.maximum(squares, epsilon)), name)


def saturate_cast(value: Any, dtype: Any, name: str | None = None) -> Tensor:
    """Like `cast`, but a value outside the new type's range becomes the nearest one in it.

    >>> tf.saturate_cast([-3.0, 300.0], tf.uint8).numpy().tolist()
    [0, 255]
    """
    x, wanted = convert(value), dtypes.as_dtype(dtype)
    low = _toward_zero(max(int(x.dtype.min), int(wanted.min)), x.dtype)
    high = _toward_zero(min(int(x.dtype.max), int(wanted.max)), x.dtype)
    if x.dtype.is_floating:  # Even a type that is no narrower has no room for an infinity.
        x = apply("ClipByValue", x, convert(float(low), x.dtype), convert(float(high), x.dtype))
    else:
        if low > x.dtype.min:
            x = math_ops.maximum(x, low)
        if high < x.dtype.max:
            x = math_ops.minimum(x, high)
    return cast(x, wanted, name)


def _toward_zero(bound: int, dtype: dtypes.DType) -> int:
    """Drops the bits of a whole number that `dtype` would round, perhaps out of the range."""
    size = abs(bound)
    digits = {"bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}.get(dtype.name, 64)
    lost = max(size.bit_length() - digits, 0)
    return (size >> lost << lost) * (-1 if bound < 0 else 1)
