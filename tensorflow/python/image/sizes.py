"""Sizes of images: a number where it is static, and otherwise a tensor."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert
from tensorflow.python.ops import debug_ops, math_ops, nn_ops, shape_ops


def as_images(value: Any, most_axes: int | None = 4) -> Tensor:
    """Checks that the last axes can be rows, columns and channels."""
    images = convert(value)
    if images.ndim is None:
        return images
    if not 3 <= images.ndim <= (most_axes or images.ndim):
        wanted = "3 or 4" if most_axes else "at least 3"
        raise ValueError(f"An image must have {wanted} axes, but has shape {images.shape}.")
    if 0 in images.shape.as_list()[-3:]:
        raise ValueError(f"An image must not be empty, but has shape {images.shape}.")
    return images


def with_rank(value: Any) -> Tensor:
    """One image or a batch. A tensor of unknown rank must turn out to be one image."""
    images = as_images(value)
    return shape_ops.ensure_shape(images, [None] * 3) if images.ndim is None else images


def height_and_width(images: Tensor) -> list[Any]:
    return nn_ops.sizes_of(images)[-3:-1]


def as_size(value: Any) -> Any:
    if isinstance(value, TensorLike):
        return math_ops.cast(value, dtypes.int32) if value.dtype.is_integer else value
    return value


def larger(a: Any, b: Any) -> Any:
    if isinstance(a, TensorLike) or isinstance(b, TensorLike):
        return math_ops.maximum(a, b)
    return max(a, b)


def smaller(a: Any, b: Any) -> Any:
    if isinstance(a, TensorLike) or isinstance(b, TensorLike):
        return math_ops.minimum(a, b)
    return min(a, b)


def require(condition: Any, message: str) -> None:
    """Raises `ValueError` now, or for a tensor `InvalidArgumentError` once its value is known."""
    if isinstance(condition, TensorLike):
        debug_ops.Assert(condition, [message])
    elif not condition:
        raise ValueError(message)
