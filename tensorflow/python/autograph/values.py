"""Turns the Python values that meet after a branch or a round into tensors of one type."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert_to_tensor
from tensorflow.python.ops import array_ops


def to_tensor(leaf: Any, like: Any = None) -> Any:
    """A plain value takes the type of the tensor `like`, if it can."""
    if isinstance(leaf, nest.Composite):
        return leaf
    hint = like.dtype if isinstance(like, TensorLike) else None
    if leaf is not None:
        try:
            return convert_to_tensor(leaf, dtype_hint=hint)
        except TypeError:
            pass
    raise ValueError(f"{describe(leaf)} cannot be a tensor")


def condition(test: Any, line: str) -> Tensor:
    """Returns `test` as a scalar. The op If would take several elements for true, whatever they are."""
    tensor = convert_to_tensor(test)
    if tensor.ndim == 0:
        return tensor
    if any(size not in (1, None) for size in tensor.shape._dims or ()):
        raise ValueError(
            f"{line}: a condition must have one element, but has shape {tensor.shape}. Use "
            "tf.reduce_all or tf.reduce_any."
        )
    return array_ops.reshape(tensor, [])


def describe(leaf: Any) -> str:
    if isinstance(leaf, TensorLike):
        return leaf.dtype.name
    return "None" if leaf is None else f"a {type(leaf).__name__}"


def check_alike(a: Any, b: Any, where_a: str, where_b: str) -> None:
    """Raises an error unless one result of a graph can stand for both leaves."""
    if isinstance(a, nest.Composite) or isinstance(b, nest.Composite):
        if type(a) is not type(b) or not (a._can_stand_for(b) and b._can_stand_for(a)):
            raise TypeError(f"it is {describe(a)} {where_a}, but {describe(b)} {where_b}")
        for x, y in zip(a._components(), b._components(), strict=True):
            check_alike(x, y, where_a, where_b)
    elif a is not None and a.dtype is not b.dtype:
        raise TypeError(f"it is {describe(a)} {where_a}, but {describe(b)} {where_b}")


def without_operations(value: Any) -> Any:
    """An operation runs whether or not it is returned, and eagerly it is None."""
    return nest.map_leaves(lambda leaf: None if isinstance(leaf, Operation) else leaf, value)


def blank(like: Any) -> Any:
    """Stands for a tensor on a path where nothing reads it."""
    if not isinstance(like, Tensor):
        return like
    if like.dtype in (dtypes.variant, dtypes.resource):
        raise TypeError("a TensorArray, dataset or iterator needs a value on every path")
    return array_ops.zeros([size or 0 for size in like.shape._dims or ()], like.dtype)
