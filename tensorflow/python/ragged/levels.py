"""The structure of a ragged tensor, and what moves its values about.

A value here is a dense tensor, or a `Level`, which cuts the first axis of another value into rows.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.overloads import Ragged
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, joining, math_ops, sequences
from tensorflow.python.ragged import partition
from tensorflow.python.ragged.partition import Partition


class Level(Ragged):
    """The base class of `tf.RaggedTensor`, with its data."""

    __slots__ = ("_rows", "_values")
    _rows: Partition
    _values: Any

    def _like(self, values: Any, rows: Partition) -> Any:
        """A ragged tensor of these parts, which are not checked."""
        other = object.__new__(type(self))
        other._values, other._rows = values, rows
        return other

    @property
    def flat_values(self) -> Any:
        """The innermost values, as a dense tensor."""
        return self._values.flat_values if isinstance(self._values, Level) else self._values

    @property
    def shape(self) -> TensorShape:
        """What is known of the sizes. That of a ragged axis is None."""
        outer = TensorShape([self._rows.known_rows, self._rows.width])
        return outer.concatenate(self._values.shape[1:])

    def _partitions(self) -> list[Partition]:
        """From the outermost on."""
        inner = self._values._partitions() if isinstance(self._values, Level) else []
        return [self._rows, *inner]

    def _nested(self, flat_values: Any, partitions: list[Partition]) -> Any:
        for rows in reversed(partitions):
            flat_values = self._like(flat_values, rows)
        return flat_values

    def _components(self) -> list[Any]:
        return [self.flat_values, *(rows.splits for rows in self._partitions())]

    def _form(self) -> Any:
        return tuple(rows.width for rows in self._partitions())

    def _free_sizes(self) -> set[int]:
        return {0, *range(2, len(self._partitions()) + 1)}

    def _can_stand_for(self, other: Any) -> bool:
        if not isinstance(other, Level) or len(self._form()) != len(other._form()):
            return False
        return all(a in (None, b) for a, b in zip(self._form(), other._form(), strict=True))

    def _with_components(self, components: list[Any]) -> Any:
        return self._nested(components[0], list(map(Partition, components[1:], self._form())))


def as_value(value: Any) -> Any:
    return value if isinstance(value, Level) else convert(value)


def rank_of(value: Any) -> int:
    if value.shape.rank is None:
        raise NotImplementedError("Values of unknown rank are not supported in a ragged tensor.")
    return int(value.shape.rank)


def axis_of(value: Any, axis: Any, extra: int = 0) -> int:
    """Counts an axis from the front."""
    rank, number = rank_of(value) + extra, array_ops.static_int(axis, "an axis of a ragged tensor")
    if not -rank <= number < rank:
        raise ValueError(f"axis {number} is not in the range [{-rank}, {rank}).")
    return number % rank


def count_rows(value: Any, dtype: dtypes.DType = dtypes.int64) -> Tensor:
    if isinstance(value, Level):
        return math_ops.cast(value._rows.nrows(), dtype)
    return partition.length(value, dtype)


def sizes(x: Tensor) -> list[Any]:
    """Those of a dense tensor: numbers as far as they are known, and otherwise scalars."""
    found = array_ops.shape(x, dtypes.int64)
    return [found[i] if x.shape[i] is None else x.shape[i] for i in range(rank_of(x))]


def cut_evenly(x: Tensor, dtype: dtypes.DType) -> tuple[Tensor, Partition]:
    """The first two axes of a dense tensor as one, and the partition that undoes that."""
    if rank_of(x) < 2:
        raise ValueError(f"A tensor of shape {x.shape} has no rows to make ragged.")
    nrows, width, *inner = sizes(x)
    rows = partition.uniform(math_ops.cast(width, dtype), math_ops.cast(nrows, dtype))
    return array_ops.reshape(x, [nrows * width, *inner]), Partition(rows.splits, x.shape[1])


def as_level(value: Any, like: Level) -> Any:
    return value if isinstance(value, Level) else like._like(*cut_evenly(value, like._rows.dtype))


def gather_rows(value: Any, places: Tensor) -> Any:
    if not isinstance(value, Level):
        return partition.take(value, places)
    starts, lengths = (
        partition.take(x, places) for x in (value._rows.starts(), value._rows.lengths())
    )
    rows, inner = partition.ranges(starts, lengths)
    return value._like(gather_rows(value._values, inner), Partition(rows.splits, value._rows.width))


def slice_rows(value: Any, start: Tensor, limit: Tensor) -> Any:
    """Like `gather_rows` for a range, but with no copy."""
    if not isinstance(value, Level):
        return value[start:limit]
    splits = value._rows.splits[start : limit + 1]
    inner = slice_rows(value._values, splits[0], splits[-1])
    return value._like(inner, Partition(splits - splits[0], value._rows.width))


def concat(values: list[Any], axis: int) -> Any:
    like = next((value for value in values if isinstance(value, Level)), None)
    if like is None:
        return joining.concat(values, axis)
    levels = [as_level(value, like) for value in values]
    if len({level._rows.dtype for level in levels}) > 1:
        raise ValueError("The ragged tensors have row splits of different types.")
    inner = [level._values for level in levels]
    if axis > 1:
        rows = levels[0]._rows
        for level in levels[1:]:
            rows = rows.merged_with(level._rows)
        return like._like(concat(inner, axis - 1), rows)
    lengths = joining.concat([level._rows.lengths() for level in levels], 0)
    joined = like._like(concat(inner, 0), partition.from_lengths(lengths))
    if axis == 0:
        return joined
    # Row i of each comes in turn, and then those rows become one.
    counts = array_ops.stack([count_rows(level) for level in levels])
    message = "The ragged tensors must have the same number of rows."
    counts = partition.checked(counts, math_ops.equal(counts, counts[0]), message)
    order = sequences.range(counts[0])[:, None] + counts * list(range(len(levels)))
    mixed = gather_rows(joined, array_ops.reshape(order, [-1]))
    return like._like(mixed._values, Partition(mixed._rows.splits[:: len(levels)]))


def expand_dims(value: Any, axis: int) -> Any:
    if not isinstance(value, Level):
        return array_ops.expand_dims(value, axis)
    nrows, one = value._rows.nrows(), convert(1, value._rows.dtype)
    if axis == 0:
        return value._like(value, partition.uniform(nrows, one)._replace(width=value.shape[0]))
    if axis == 1:
        return value._like(value, partition.uniform(one, nrows))
    return value._like(expand_dims(value._values, axis - 1), value._rows)


def merge_axes(value: Any, outer: int, inner: int) -> Any:
    """Makes one axis of those from `outer` to `inner`."""
    if outer == inner:
        return value
    if not isinstance(value, Level):
        found = sizes(value)
        merged = math_ops.reduce_prod(array_ops.as_indices(found[outer : inner + 1]))
        return array_ops.reshape(value, [*found[:outer], merged, *found[inner + 1 :]])
    if outer == 0:
        return merge_axes(value._values, 0, inner - 1)
    if outer > 1:
        return value._like(merge_axes(value._values, outer - 1, inner - 1), value._rows)
    below = as_level(value._values, value)
    rows = Partition(partition.take(below._rows.splits, value._rows.splits))
    return merge_axes(value._like(below._values, rows), 1, inner - 1)
