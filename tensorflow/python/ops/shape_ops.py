"""Ops that compute with shapes, or ask what is known before a graph runs."""

from __future__ import annotations

import itertools
from typing import Any

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    convert,
    convert_together,
    static_value,
)
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops.array_ops import apply_all


def shape_n(input: Any, out_type: Any = dtypes.int32, name: str | None = None) -> list[Tensor]:
    """Returns the shape of each tensor in a list."""
    number = dtypes.as_dtype(out_type)._number
    return apply_all("ShapeN", *convert_together(input), name=name, out_type=number)


def identity_n(input: Any, name: str | None = None) -> list[Tensor]:
    """`identity` for a list of tensors of any types."""
    return apply_all("IdentityN", *map(convert, input), name=name)


def ensure_shape(x: Any, shape: Any, name: str | None = None) -> Tensor:
    """Returns `x` with what `shape` tells of it, and checks that when it runs."""
    return apply("EnsureShape", convert(x), name=name, shape=TensorShape(shape)._dims)


def broadcast_dynamic_shape(shape_x: Any, shape_y: Any) -> Tensor:
    """Returns the shape to which two shapes broadcast, all as vectors."""
    return apply("BroadcastArgs", *convert_together((shape_x, shape_y)))


def broadcast_static_shape(shape_x: Any, shape_y: Any) -> TensorShape:
    """Returns the `TensorShape` to which two broadcast.

    >>> tf.broadcast_static_shape(tf.TensorShape([None, 1]), tf.TensorShape([3]))
    TensorShape([None, 3])
    """
    x, y = TensorShape(shape_x), TensorShape(shape_y)
    if not x or not y:
        return TensorShape(None)
    dims = []
    for pair in itertools.zip_longest(x[::-1], y[::-1], fillvalue=1):
        sizes = set(pair) - {1, None}
        if len(sizes) > 1:
            raise ValueError(f"The shapes {x} and {y} cannot be broadcast together.")
        dims.append(sizes.pop() if sizes else None if None in pair else 1)
    return TensorShape(dims[::-1])


def get_static_value(tensor: Any, partial: bool = False) -> Any:
    """Returns a tensor's value as `numpy()` would, or None if it is not known while tracing."""
    errors.reject_unsupported("tf.get_static_value", partial=partial)
    if not isinstance(tensor, TensorLike):
        return tensor
    array = static_value(tensor) if isinstance(tensor, Tensor) else None
    return array if array is None or array.ndim else array[()]
