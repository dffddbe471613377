"""Ops that join, split, repeat and pad tensors."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.array_ops import apply_all, as_indices, cast_indices


@overloadable
def concat(values: Any, axis: Any, name: str = "concat") -> Tensor:
    """Joins tensors along an axis that they have.

    >>> tf.concat([[[1], [2]], [[3], [4]]], axis=1).numpy().tolist()
    [[1, 3], [2, 4]]
    """
    parts = convert_together(values if isinstance(values, (list, tuple)) else [values])
    if len(parts) == 1:
        return array_ops.identity(parts[0], name)
    return apply("ConcatV2", *parts, as_indices(axis), name=name)


def split(
    value: Any, num_or_size_splits: Any, axis: Any = 0, num: int | None = None, name: str = "split"
) -> list[Tensor]:
    """Cuts a tensor into a number of equal parts, or into parts of the given sizes.

    >>> [part.numpy().tolist() for part in tf.split([1, 2, 3], [1, -1])]
    [[1], [2, 3]]
    """
    x, along = convert(value), cast_indices(convert(axis), dtypes.int32)
    if isinstance(num_or_size_splits, numbers.Integral):
        return apply_all("Split", along, x, name=name, num_split=int(num_or_size_splits))
    sizes = as_indices(num_or_size_splits)
    if sizes.ndim == 0:
        raise ValueError("`num_or_size_splits` must be a Python int, or a vector of sizes.")
    if num is None and (num := sizes.shape[0]) is None:
        raise ValueError(f"Cannot infer `num` from sizes of shape {sizes.shape}. Pass it.")
    return apply_all("SplitV", x, sizes, along, name=name, num_split=int(num))


def tile(input: Any, multiples: Any, name: str | None = None) -> Tensor:
    """Repeats the whole input `multiples[i]` times along axis i.

    >>> tf.tile([1, 2], [2]).numpy().tolist()
    [1, 2, 1, 2]
    """
    return apply("Tile", convert(input), as_indices(multiples), name=name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    constant_values: Any = 0,
    name: str | None = None,
) -> Tensor:
    """Extends axis i by `paddings[i][0]` places before it and `paddings[i][1]` after it.

    The mode is CONSTANT, REFLECT (a mirror image without the edge) or SYMMETRIC (with it).

    >>> tf.pad([1, 2, 3], [[2, 1]], "REFLECT").numpy().tolist()
    [3, 2, 1, 2, 3, 2]
    """
    x, amounts, mode = convert(tensor), convert(paddings), mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        return apply("MirrorPad", x, amounts, name=name, mode=mode)
    if mode != "CONSTANT":
        raise ValueError(f"The mode must be CONSTANT, REFLECT or SYMMETRIC, not {mode}.")
    if np.isscalar(constant_values) and constant_values == 0:
        return apply("Pad", x, amounts, name=name)
    return apply("PadV2", x, amounts, convert_together((x, constant_values))[1], name=name)
