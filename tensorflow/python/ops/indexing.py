"""Subscripts, slices and masks."""

from __future__ import annotations

import builtins
import math
from typing import Any, NamedTuple

import numpy as np

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, TensorLike, apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.array_ops import as_indices, cast_indices, indices_together

_MASKS = ("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")


class Subscript(NamedTuple):
    """The inputs and attrs of StridedSlice and its kin."""

    begin: Tensor
    end: Tensor
    strides: Tensor
    masks: dict[str, int]


def _index(item: Any) -> int | Tensor:
    if isinstance(item, (int, np.integer)) and not isinstance(item, bool):
        return int(item)
    if isinstance(item, (TensorLike, np.ndarray)):
        x = convert(item)
        if x.dtype.is_integer and not (x.ndim and isinstance(item, np.ndarray)):
            return cast_indices(x, dtypes.int64)
    raise TypeError(
        "Only integers, slices, `...`, tf.newaxis and integer scalar tensors are valid indices, "
        f"but got {item!r}. For a list of indices use tf.gather."
    )


def parse_subscript(key: Any) -> Subscript:
    entries: list[tuple[Any, Any, Any]] = []
    masks: dict[str, int] = {}

    def mark(mask: str) -> int:
        masks[mask] = masks.get(mask, 0) | 1 << len(entries)
        return 0

    items = key if isinstance(key, (tuple, list)) else (key,)
    if len(items) > 32:
        raise ValueError(f"A subscript can have at most 32 entries, not {len(items)}.")
    for item in items:
        if isinstance(item, builtins.slice):
            begin = mark("begin_mask") if item.start is None else _index(item.start)
            end = mark("end_mask") if item.stop is None else _index(item.stop)
            entries.append((begin, end, 1 if item.step is None else _index(item.step)))
        elif item is None or item is Ellipsis:
            entries.append((mark("new_axis_mask" if item is None else "ellipsis_mask"), 0, 1))
        else:
            entries.append((_index(item), mark("shrink_axis_mask"), 1))
    begins, ends, strides = (as_indices([entry[i] for entry in entries]) for i in range(3))
    return Subscript(begins, ends, strides, masks)


def subscript(x: Tensor, key: Any) -> Tensor:
    if isinstance(key, bool) or (isinstance(key, (TensorLike, np.ndarray)) and key.dtype == bool):
        return boolean_mask(x, key)
    begin, end, strides, masks = parse_subscript(key)
    return apply("StridedSlice", x, begin, end, strides, name="strided_slice", **masks)


def slice(input_: Any, begin: Any, size: Any, name: str | None = None) -> Tensor:
    """Takes the box that starts at `begin`. A size of -1 reaches to the end of its axis.

    >>> tf.slice([[1, 2, 3], [4, 5, 6]], [0, 1], [1, -1]).numpy().tolist()
    [[2, 3]]
    """
    return apply("Slice", convert(input_), *indices_together(begin, size), name=name)


def strided_slice(
    input_: Any,
    begin: Any,
    end: Any,
    strides: Any = None,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
    var: None = None,
    name: str | None = None,
) -> Tensor:
    """What `x[...]` does. Bit i of a mask says what kind of entry i of the subscript is."""
    errors.reject_unsupported("tf.strided_slice", var=var)
    if strides is None:
        strides = array_ops.ones_like(as_indices(begin))
    bits = map(int, (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask))
    masks = dict(zip(_MASKS, bits, strict=True))
    vectors = indices_together(begin, end, strides)
    return apply("StridedSlice", convert(input_), *vectors, name=name, **masks)


def boolean_mask(tensor: Any, mask: Any, axis: Any = None, name: str = "boolean_mask") -> Tensor:
    """Keeps the slices at which `mask` holds. The mask covers the axes from `axis` on.

    >>> tf.boolean_mask([[1, 2], [3, 4]], [False, True]).numpy().tolist()
    [[3, 4]]
    """
    x, mask = convert(tensor), convert(mask)
    if not mask.ndim:
        raise ValueError("The mask must have a known rank, and cannot be a scalar.")
    first = 0 if axis is None else array_ops.static_int(axis, "the axis of tf.boolean_mask")
    if first < 0:
        first += array_ops.known_rank(x, "A negative axis in tf.boolean_mask")
    last = first + mask.ndim
    if first < 0 or not x.shape[first:last].is_compatible_with(mask.shape):
        raise ValueError(f"A mask of shape {mask.shape} does not fit {x.shape} at axis {first}.")
    if mask.ndim > 1:
        sizes = array_ops.shape(x, dtypes.int64)
        count = math.prod(sizes[i] for i in range(first, last))
        parts = sizes[:first], as_indices([count]), sizes[last:]
        x = array_ops.reshape(x, apply("ConcatV2", *parts, as_indices(0)))
    places = array_ops.squeeze(apply("Where", array_ops.reshape(mask, [-1])), 1)
    return array_ops.gather_densely(x, places, first, name)


TensorLike._subscript = staticmethod(subscript)
