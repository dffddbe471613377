"""Ragged tensors to and from dense tensors, sparse tensors and Python's lists."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert, is_tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, indexing, joining, math_ops, sequences
from tensorflow.python.ops.sparse_ops import SparseTensor
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.levels import Level
from tensorflow.python.ragged.partition import Partition


def bounding_sizes(value: Level) -> list[Any]:
    """The sizes of the smallest dense tensor that holds it, as numbers or int64 scalars."""
    found: list[Any] = [levels.count_rows(value) if value.shape[0] is None else value.shape[0]]
    for rows in value._partitions():
        if rows.width is None:
            longest = math_ops.maximum(math_ops.reduce_max(rows.lengths()), 0)
            found.append(math_ops.cast(longest, dtypes.int64))
        else:
            found.append(rows.width)
    return found + levels.sizes(value.flat_values)[1:]


def _wanted_sizes(value: Level, shape: Any) -> list[Any]:
    found = bounding_sizes(value)
    if shape is None or (isinstance(shape, TensorShape) and shape.rank is None):
        return found
    if len(shape) != len(found):
        raise ValueError(f"`shape` must have {len(found)} sizes, but has {len(shape)}.")
    for i, size in enumerate(array_ops.unstack(shape) if is_tensor(shape) else shape):
        if isinstance(size, Tensor):
            found[i] = array_ops.where(size < 0, found[i], math_ops.cast(size, dtypes.int64))
        elif size is not None and size >= 0:
            found[i] = int(size)
    return found


def to_dense(value: Level, default: Any, shape: Any) -> Tensor:
    """Each level gathers its rows from the one below, or else a blank that is put at their end."""
    partitions, dense = value._partitions(), convert(value.flat_values)
    wanted = _wanted_sizes(value, shape)
    blank = array_ops.zeros([], dense.dtype) if default is None else convert(default, dense.dtype)
    if shape is not None:
        inner = array_ops.as_indices(wanted[len(partitions) + 1 :])
        fits = math_ops.equal(inner, array_ops.shape(dense, dtypes.int64)[1:])
        dense = partition.checked(dense, fits, "`shape` cannot change the size of a dense axis.")

    def pick(rows: Tensor, places: Tensor, exists: Tensor) -> Tensor:
        count, *sizes = levels.sizes(rows)
        padded = joining.concat([rows, array_ops.broadcast_to(blank, [1, *sizes])], 0)
        return partition.take(padded, array_ops.where(exists, places, count))

    for rows, width in reversed(list(zip(partitions, wanted[1:], strict=False))):
        rows, columns = rows.as_type(dtypes.int64), sequences.range(convert(width, dtypes.int64))
        dense = pick(dense, rows.starts()[:, None] + columns, columns < rows.lengths()[:, None])
    if shape is None:
        return dense
    places = sequences.range(convert(wanted[0], dtypes.int64))
    return pick(dense, places, places < levels.count_rows(value))


def shortened(x: Tensor, lengths: Any, dtype: dtypes.DType) -> tuple[Tensor, Partition]:
    """The first `lengths[i]` items of each row of a dense tensor, and their partition."""
    nrows, width, *_ = levels.sizes(x)
    counts = math_ops.cast(partition.integers(lengths, "lengths"), dtypes.int64)
    fits = math_ops.equal(partition.length(counts, dtypes.int64), nrows)
    counts = partition.checked(counts, fits, "`lengths` must have one entry for each row.")
    counts = math_ops.minimum(math_ops.maximum(counts, 0), width)
    is_kept = sequences.range(convert(width, dtypes.int64)) < counts[:, None]
    return indexing.boolean_mask(x, is_kept), partition.from_lengths(math_ops.cast(counts, dtype))


def lengths_without(x: Tensor, padding: Any) -> Tensor:
    """How long each row is if the padding at its end is left out."""
    blank = convert(padding, x.dtype)
    blank.shape.assert_is_compatible_with(x.shape[2:])
    is_real = math_ops.reduce_any(math_ops.not_equal(x, blank), list(range(2, levels.rank_of(x))))
    ends = sequences.range(1, convert(levels.sizes(x)[1], dtypes.int64) + 1)
    return math_ops.maximum(math_ops.reduce_max(array_ops.where(is_real, ends, 0), 1), 0)


def to_sparse(value: Level) -> SparseTensor:
    columns = [sequences.range(levels.count_rows(value))]
    level: Any = value
    while levels.rank_of(level) > 1:
        level = levels.as_level(level, value)
        rows = level._rows.as_type(dtypes.int64)
        columns = [*map(rows.spread, columns), rows.columns()]
        level = level._values
    return SparseTensor(array_ops.stack(columns, 1), level, bounding_sizes(value))


def rows_of_sparse(matrix: Any, dtype: dtypes.DType) -> Partition:
    if not isinstance(matrix, SparseTensor):
        raise TypeError(f"Expected a tf.SparseTensor, not {type(matrix).__name__}.")
    if matrix.shape.rank not in (2, None):
        raise ValueError(f"The sparse tensor must have rank 2, but has shape {matrix.shape}.")
    rows = partition.from_row_ids(matrix.indices[:, 0], matrix.dense_shape[0], validate=True)
    has_no_gaps = math_ops.equal(matrix.indices[:, 1], rows.columns())
    message = "Each row of the sparse tensor must have its values at its start, in order."
    return Partition(partition.checked(rows.splits, has_no_gaps, message)).as_type(dtype)


def _cut(items: Any, rows: Partition) -> list[Any]:
    return [items[a:b] for a, b in itertools.pairwise(rows.splits.numpy().tolist())]


def to_lists(value: Any) -> Any:
    if not isinstance(value, Level):
        return value.numpy().tolist()
    return _cut(to_lists(value._values), value._rows)


def to_array(value: Any) -> Any:
    """An array of objects, unless all rows happen to have one length."""
    if not isinstance(value, Level):
        return value.numpy()
    inner = to_array(value._values)
    rows = _cut(inner, value._rows)
    if len({len(row) for row in rows}) <= 1:
        return inner.reshape(len(rows), len(rows[0]) if rows else 0, *inner.shape[1:])
    array = np.empty(len(rows), object)
    for i, row in enumerate(rows):
        array[i] = row
    return array
