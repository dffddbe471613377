"""Replaces a block of a tensor."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops, math_ops


def dynamic_update_slice(input: Any, update: Any, indices: Any, name: str | None = None) -> Tensor:
    """Returns `input` with `update` in it, from `indices` on. A block that would stick out is moved."""
    whole, block = convert_together((input, update))
    start = math_ops.cast(convert(indices), dtypes.int32)
    if whole.ndim != block.ndim or not start.shape.is_compatible_with([whole.ndim]):
        raise ValueError(
            f"dynamic_update_slice needs an update with the axes of the input, and an index for "
            f"each, but got shapes {whole.shape}, {block.shape} and {start.shape}."
        )
    sizes = array_ops.shape(block)
    start = math_ops.maximum(math_ops.minimum(start, array_ops.shape(whole) - sizes), 0)
    slices = start, start + sizes, array_ops.ones_like(start)
    return apply("TensorStridedSliceUpdate", whole, *slices, block, name=name)
