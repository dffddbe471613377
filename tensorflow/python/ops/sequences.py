"""Ops that make regular sequences and grids."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, TensorLike, apply, convert

_RANGE_TYPES = [
    dtypes.int32,
    dtypes.int64,
    dtypes.float16,
    dtypes.bfloat16,
    dtypes.float32,
    dtypes.float64,
]


def _cast(x: Tensor, dtype: dtypes.DType) -> Tensor:
    return x if x.dtype is dtype else apply("Cast", x, DstT=dtype._number)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str = "range"
) -> Tensor:
    """Like Python's `range`, but also for floats. The type defaults to the widest one given.

    >>> tf.range(3).numpy().tolist(), tf.range(1, 2, 0.5).numpy().tolist()
    ([0, 1, 2], [1.0, 1.5])
    """
    if limit is None:
        start, limit = 0, start
    dtype = None if dtype is None else dtypes.as_dtype(dtype)
    bounds = [
        convert(x, None if isinstance(x, TensorLike) else dtype) for x in (start, limit, delta)
    ]
    if dtype is None:
        if odd := [x.dtype.name for x in bounds if x.dtype not in _RANGE_TYPES]:
            raise TypeError(f"tf.range needs a `dtype` for bounds of type {odd[0]}.")
        dtype = max((x.dtype for x in bounds), key=_RANGE_TYPES.index)
    return apply("Range", *(_cast(x, dtype) for x in bounds), name=name)
