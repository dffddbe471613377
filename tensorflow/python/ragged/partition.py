"""How a vector of values is cut into rows."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes, scopes
from tensorflow.python.framework.tensor import Tensor, convert, convert_to_tensor, static_value
from tensorflow.python.ops import (
    array_ops,
    debug_ops,
    joining,
    math_ops,
    searching,
    segment_ops,
    sequences,
    statistics_ops,
)
from tensorflow.python.ops.math_ops import cast


def checked(value: Tensor, holds: Any, message: str) -> Tensor:
    """Returns `value`, or raises `InvalidArgumentError` when it runs unless all of `holds` do."""
    check = debug_ops.Assert(math_ops.reduce_all(holds), [message])
    if check is None:
        return value
    with scopes.control_dependencies([check]):
        return array_ops.identity(value)


def length(x: Tensor, dtype: dtypes.DType) -> Tensor:
    """The size of the first axis, as a constant if it is known."""
    known = x.shape[0]
    return array_ops.shape(x, dtype)[0] if known is None else convert(known, dtype)


def take(x: Tensor, places: Any) -> Tensor:
    return array_ops.gather_densely(x, array_ops.as_indices(places), 0, None)


def index_type(dtype: Any) -> dtypes.DType:
    found = dtypes.as_dtype(dtype)
    if found not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"The rows of a ragged tensor are counted in int32 or int64, not {dtype}.")
    return found


def integers(value: Any, name: str, rank: int = 1, hint: dtypes.DType = dtypes.int64) -> Tensor:
    """Converts a vector or a scalar that describes rows. NumPy's int32 stays what it is."""
    is_int32 = getattr(value, "dtype", None) == "int32"
    x = convert_to_tensor(value, dtype_hint=dtypes.int32 if is_int32 else hint)
    index_type(x.dtype)
    if x.ndim not in (rank, None):
        raise ValueError(f"`{name}` must have rank {rank}, but has shape {x.shape}.")
    return array_ops.reshape(x, [-1] * rank) if x.ndim is None else x


class Partition(NamedTuple):
    """Row i has the values from `splits[i]` up to `splits[i + 1]`."""

    splits: Tensor
    width: int | None = None  # The length of all rows, if they are known to have the same.

    @property
    def dtype(self) -> dtypes.DType:
        return self.splits.dtype

    @property
    def known_rows(self) -> int | None:
        count = self.splits.shape[0]
        return None if count is None else count - 1

    def nrows(self) -> Tensor:
        return length(self.splits, self.dtype) - 1

    def starts(self) -> Tensor:
        return self.splits[:-1]

    def limits(self) -> Tensor:
        return self.splits[1:]

    def lengths(self) -> Tensor:
        return self.limits() - self.starts()

    def _places(self) -> Tensor:
        return sequences.range(self.splits[-1])

    def row_ids(self) -> Tensor:
        """The row of each value."""
        return searching.searchsorted(self.limits(), self._places(), "right", self.dtype)

    def columns(self) -> Tensor:
        """The place of each value in its row."""
        return self._places() - take(self.splits, self.row_ids())

    def spread(self, per_row: Tensor) -> Tensor:
        """Gives each value what `per_row` has for its row."""
        return take(per_row, self.row_ids())

    def as_type(self, dtype: dtypes.DType) -> Partition:
        return Partition(cast(self.splits, dtype), self.width)

    def merged_with(self, other: Partition) -> Partition:
        """The same partition, after a check that `other` cuts in the same places."""
        if self.splits is other.splits:
            return self
        if self.dtype is not other.dtype:
            raise ValueError(
                "The ragged tensors have row splits of different types. Use with_row_splits_dtype."
            )
        message = "The ragged tensors must have rows of the same lengths."
        splits = checked(self.splits, self.nrows() == other.nrows(), message)
        splits = checked(splits, math_ops.equal(splits, other.splits), message)
        return Partition(splits, other.width if self.width is None else self.width)

    def validated(self, count: Tensor) -> Partition:
        """The same partition, after a check that it cuts `count` values."""
        first, last = self.splits[:1], self.splits[-1:]
        splits = checked(self.splits, self.nrows() >= 0, "The row splits must not be empty.")
        splits = checked(splits, math_ops.equal(first, 0), "The first row must start at 0.")
        splits = checked(splits, self.lengths() >= 0, "The rows must follow each other in order.")
        covers = math_ops.equal(last, cast(count, self.dtype))
        return Partition(checked(splits, covers, "The rows must hold all values."), self.width)


def from_limits(limits: Tensor) -> Partition:
    return Partition(joining.pad(limits, [[1, 0]]))


def from_lengths(lengths: Tensor) -> Partition:
    return from_limits(statistics_ops.cumsum(lengths))


def from_row_ids(row_ids: Tensor, nrows: Any, validate: bool) -> Partition:
    if nrows is None:
        nrows = joining.concat([[-1], row_ids[-1:]], 0)[-1] + 1
    nrows = cast(integers(nrows, "nrows", 0), row_ids.dtype)
    if validate:
        row_ids = checked(row_ids, row_ids[1:] >= row_ids[:-1], "The row ids must be sorted.")
        is_within = (row_ids >= 0) & (row_ids < nrows)
        row_ids = checked(row_ids, is_within, "The row ids must be from 0 to nrows - 1.")
    ones = array_ops.ones_like(row_ids)
    return from_lengths(segment_ops.unsorted_segment_sum(ones, row_ids, nrows))


def uniform(width: Tensor, nrows: Tensor) -> Partition:
    known = static_value(width)
    splits = sequences.range(cast(nrows, width.dtype) + 1) * width
    return Partition(splits, None if known is None else int(known))


def ranges(starts: Tensor, lengths: Tensor, step: Any = 1) -> tuple[Partition, Tensor]:
    """Rows of those lengths, and their values, which count on from each start."""
    rows = from_lengths(lengths)
    return rows, rows.spread(starts) + rows.columns() * step
