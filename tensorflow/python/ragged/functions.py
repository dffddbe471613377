"""The functions of tf.ragged."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops import array_ops, indexing, math_ops, segment_ops, sequences
from tensorflow.python.ops.math_ops import cast
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.partition import Partition
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def _is_list(item: Any) -> bool:
    return isinstance(item, (list, tuple)) or (isinstance(item, np.ndarray) and item.ndim > 0)


def _depth(item: Any) -> int:
    """How many lists lie around the deepest value, or the deepest empty list."""
    return 1 + max(map(_depth, item), default=0) if _is_list(item) else 0


def constant(
    pylist: Any,
    dtype: Any = None,
    ragged_rank: int | None = None,
    inner_shape: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> Any:
    """Makes a ragged tensor of nested lists. By default, each axis after the first is ragged.

    >>> tf.ragged.constant([[1, 2], [3]]).to_tensor().numpy().tolist()
    [[1, 2], [3, 0]]
    """
    if isinstance(pylist, RaggedTensor):
        raise TypeError("`pylist` must be nested lists, but is a RaggedTensor already.")
    inner = None if inner_shape is None else [int(size) for size in inner_shape]
    if ragged_rank is None:
        ragged_rank = max(_depth(pylist) - 1 - len(inner or ()), 0)
    if ragged_rank < 0:
        raise ValueError(f"`ragged_rank` must not be negative, but is {ragged_rank}.")
    values, nested = pylist, []
    for _ in range(ragged_rank):
        if not _is_list(values) or not all(map(_is_list, values)):
            raise ValueError("All values must lie at one depth, which is above `ragged_rank`.")
        nested.append(np.cumsum([0, *map(len, values)]))
        values = [item for row in values for item in row]
    flat = convert(values, None if dtype is None else dtypes.as_dtype(dtype))
    if inner is not None and ragged_rank:
        if len(values) and flat.shape[1:] != inner:
            raise ValueError(f"The values have the inner shape {flat.shape[1:]}, not {inner}.")
        flat = array_ops.reshape(flat, [len(values), *inner])
    splits = [convert(x, partition.index_type(row_splits_dtype)) for x in nested]
    return RaggedTensor.from_nested_row_splits(flat, splits, validate=False)


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls `op` with the flat values of each ragged argument, and gives its result their rows."""
    ragged = [x for x in nest.flatten((args, kwargs)) if isinstance(x, RaggedTensor)]
    if not ragged:
        return op(*args, **kwargs)
    partitions = ragged[0]._partitions()
    for other in ragged[1:]:
        if other.ragged_rank != len(partitions):
            raise ValueError("All ragged arguments must have the same ragged rank.")
        partitions = list(map(Partition.merged_with, partitions, other._partitions()))
    args, kwargs = nest.map_leaves(
        lambda x: x.flat_values if isinstance(x, RaggedTensor) else x, (args, kwargs)
    )
    result = ragged[0].with_flat_values(op(*args, **kwargs))
    return ragged[0]._nested(_values_at(result, len(partitions)), partitions)


def _values_at(value: RaggedTensor, depth: int) -> Any:
    return value.values if depth == 1 else _values_at(value.values, depth - 1)


def range_(
    starts: Any,
    limits: Any = None,
    deltas: Any = 1,
    dtype: Any = None,
    name: str | None = None,
    row_splits_dtype: Any = dtypes.int64,
) -> RaggedTensor:
    """Row i is `tf.range(starts[i], limits[i], deltas[i])`, or empty if the step leads away."""
    if limits is None:
        starts, limits = 0, starts
    wanted = None if dtype is None else dtypes.as_dtype(dtype)
    bounds = [convert(x, wanted) for x in (starts, limits, deltas)]
    if any(x.ndim not in (0, 1, None) for x in bounds):
        raise ValueError("The bounds of tf.ragged.range must be scalars or vectors.")
    widest = max((x.dtype for x in bounds), key=lambda kind: (kind.is_floating, kind.size))
    start, limit, delta = (array_ops.reshape(cast(x, widest), [-1]) for x in bounds)
    delta = partition.checked(delta, math_ops.not_equal(delta, 0), "A delta must not be zero.")
    if widest.is_floating:
        counts = math_ops.ceil((limit - start) / delta)
    else:
        counts = -(
            (cast(start, dtypes.int64) - cast(limit, dtypes.int64)) // cast(delta, dtypes.int64)
        )
    counts = cast(math_ops.maximum(counts, 0), partition.index_type(row_splits_dtype))
    rows = partition.from_lengths(counts)
    start, delta = (
        rows.spread(array_ops.broadcast_to(x, array_ops.shape(counts))) for x in (start, delta)
    )
    return RaggedTensor._of(start + cast(rows.columns(), widest) * delta, rows)


def stack(values: Any, axis: int = 0, name: str | None = None) -> Any:
    """Joins tensors of one rank along a new axis. They may be ragged, or differ in size."""
    parts = [
        levels.as_value(x) for x in (values if isinstance(values, (list, tuple)) else [values])
    ]
    if not parts or len({levels.rank_of(x) for x in parts}) > 1:
        raise ValueError("tf.ragged.stack needs one value or more, all of one rank.")
    along, rank = levels.axis_of(parts[0], axis, extra=1), levels.rank_of(parts[0])
    ragged = [x for x in parts if isinstance(x, RaggedTensor)]
    dtype = ragged[0].row_splits.dtype if ragged else dtypes.int64
    # These two rules for dense values are TensorFlow's.
    if rank == 1 and along == 0:
        dtype = dtypes.int32
    elif not ragged and along >= rank - 1:
        return array_ops.stack(parts, along)
    expanded = [_fully_ragged(levels.expand_dims(x, along), dtype) for x in parts]
    return levels.concat(expanded, along)


def _fully_ragged(value: Any, dtype: dtypes.DType) -> Any:
    if isinstance(value, RaggedTensor):
        return value
    return RaggedTensor.from_tensor(value, None, None, levels.rank_of(value) - 1, None, dtype)


def boolean_mask(data: Any, mask: Any, name: str | None = None) -> Any:
    """Keeps the items at which `mask` holds. Its last axis becomes ragged, and the others stay."""
    data, mask = levels.as_value(data), levels.as_value(mask)
    if mask.dtype is not dtypes.bool_ or levels.rank_of(mask) == 0:
        raise ValueError("The mask must be of type bool, and have an axis.")
    if levels.rank_of(mask) == 1:
        places = sequences.range(levels.count_rows(data))
        return levels.gather_rows(data, indexing.boolean_mask(places, mask))
    like = next((x for x in (data, mask) if isinstance(x, RaggedTensor)), None)
    dtype = dtypes.int64 if like is None else like.row_splits.dtype
    data, mask = (
        x if isinstance(x, RaggedTensor) else RaggedTensor.from_tensor(x, row_splits_dtype=dtype)
        for x in (data, mask)
    )
    rows = data._rows.merged_with(mask._rows)
    if levels.rank_of(mask) == 2:
        kept = segment_ops.unsorted_segment_sum(
            cast(mask.values, dtype), rows.row_ids(), rows.nrows()
        )
        rows = partition.from_lengths(kept)
    return RaggedTensor._of(boolean_mask(data.values, mask.values), rows)


def row_splits_to_segment_ids(splits: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Returns the row of each value."""
    rows = Partition(partition.integers(splits, "splits"))
    row_ids = rows.validated(rows.splits[-1]).row_ids()
    return row_ids if out_type is None else cast(row_ids, out_type)


def segment_ids_to_row_splits(
    segment_ids: Any, num_segments: Any = None, out_type: Any = None, name: str | None = None
) -> Tensor:
    """Returns where each run of the sorted ids starts, and then where the last one ends."""
    row_ids = partition.integers(segment_ids, "segment_ids")
    splits = partition.from_row_ids(row_ids, num_segments, validate=True).splits
    return splits if out_type is None else cast(splits, out_type)
