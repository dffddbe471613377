"""Ops that make regular sequences and grids."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    binary,
    convert,
    convert_together,
)
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.array_ops import as_indices
from tensorflow.python.ops.joining import concat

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


def linspace(start: Any, stop: Any, num: Any, name: str | None = None, axis: int = 0) -> Tensor:
    """Returns `num` evenly spaced values from `start` to `stop`, along a new axis.

    >>> tf.linspace(0.0, 1.0, 3).numpy().tolist()
    [0.0, 0.5, 1.0]
    """
    ends = convert_together((start, stop))
    sizes = apply("BroadcastArgs", *map(array_ops.shape, ends))
    first, last = (array_ops.expand_dims(array_ops.broadcast_to(x, sizes), axis) for x in ends)
    rank = array_ops.known_rank(first, "tf.linspace")
    count = _cast(convert(num), dtypes.int64)
    steps = binary("Maximum", count - 1, 1)
    delta = (last - first) / _cast(steps, first.dtype)
    first, last = _cast(first, delta.dtype), _cast(last, delta.dtype)
    along = [1] * rank
    along[axis] = -1
    between = first + delta * array_ops.reshape(_cast(range(1, steps), delta.dtype), along)
    return apply(
        "GatherV2", concat([first, between, last], axis), range(count), as_indices(axis), name=name
    )


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Returns an identity matrix, or a batch of them.

    >>> tf.eye(2, dtype=tf.int32).numpy().tolist()
    [[1, 0], [0, 1]]
    """
    dtype = dtypes.as_dtype(dtype)
    rows, columns = (
        as_indices(n) for n in (num_rows, num_rows if num_columns is None else num_columns)
    )
    on, off = array_ops.ones([], dtype), array_ops.zeros([], dtype)
    matrix = apply("OneHot", range(rows), _cast(columns, dtypes.int32), on, off, name=name)
    if batch_shape is None:
        return matrix
    sizes = [_cast(as_indices(batch_shape), dtypes.int64), array_ops.shape(matrix, dtypes.int64)]
    return array_ops.broadcast_to(matrix, concat(sizes, 0), name)


def meshgrid(*args: Any, indexing: str = "xy", name: str = "meshgrid") -> list[Tensor]:
    """Repeats each of N vectors to a grid of N axes. With "xy" the first two axes are swapped.

    >>> [grid.numpy().tolist() for grid in tf.meshgrid([1, 2], [3], indexing="ij")]
    [[[1], [2]], [[3], [3]]]
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"`indexing` must be 'xy' or 'ij', not {indexing!r}.")
    vectors = [convert(x) for x in args]
    order = [i for i, _ in enumerate(vectors)]
    if indexing == "xy":
        order[:2] = order[1::-1]
    sizes = [array_ops.size(vectors[i]) for i in order]
    lines = [
        array_ops.reshape(x, [-1 if k == i else 1 for k in order]) for i, x in enumerate(vectors)
    ]
    return [array_ops.broadcast_to(line, sizes, name) for line in lines]


def sequence_mask(
    lengths: Any, maxlen: Any = None, dtype: Any = dtypes.bool_, name: str | None = None
) -> Tensor:
    """Adds an axis, of which the first `lengths[...]` places are true.

    >>> tf.sequence_mask([1, 2]).numpy().tolist()
    [[True, False], [True, True]]
    """
    lengths = convert(lengths)
    if maxlen is None:
        maxlen = binary("Maximum", apply("Max", array_ops.reshape(lengths, [-1]), as_indices(0)), 0)
    maxlen = convert(maxlen)
    if maxlen.ndim:
        raise ValueError(f"`maxlen` must be a scalar, but has shape {maxlen.shape}.")
    limits = _cast(array_ops.expand_dims(lengths, -1), maxlen.dtype)
    mask = apply("Less", range(maxlen, dtype=maxlen.dtype), limits, name=name)
    return _cast(mask, dtypes.as_dtype(dtype))


def repeat(input: Any, repeats: Any, axis: int | None = None, name: str | None = None) -> Tensor:
    """Repeats each slice along `axis`, or each element: all equally often, or each `repeats[i]` times.

    >>> tf.repeat([5, 6], [1, 2]).numpy().tolist()
    [5, 6, 6]
    """
    x, counts = convert(input), _cast(as_indices(repeats), dtypes.int64)
    if axis is None or x.ndim == 0:
        x, axis = array_ops.reshape(x, [-1]), axis or 0
    if x.ndim is not None and not -x.ndim <= axis < x.ndim:
        raise ValueError(f"axis {axis} is not in the range [{-x.ndim}, {x.ndim}).")
    counts.shape.with_rank_at_most(1)
    size = array_ops.shape(x, dtypes.int64)[axis]
    if counts.shape.num_elements() == 1:
        grid = array_ops.broadcast_to(range(size)[:, None], [size, array_ops.reshape(counts, [])])
        places = array_ops.reshape(grid, [-1])
    else:
        if counts.ndim == 1:
            counts.shape.assert_is_compatible_with([x.shape[axis]])
        counts = array_ops.broadcast_to(counts, [size])
        places = array_ops.where(sequence_mask(counts))[:, 0]
    return array_ops.gather_densely(x, places, axis, name)
