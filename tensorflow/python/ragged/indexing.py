"""Subscripts of ragged tensors."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import Tensor, convert, static_value
from tensorflow.python.ops import array_ops, math_ops, sequences
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.levels import Level
from tensorflow.python.ragged.partition import Partition

_ALL = slice(None)


def _is_all(entry: Any) -> bool:
    return isinstance(entry, slice) and entry.start is entry.stop is entry.step is None


def subscript(value: Level, key: Any) -> Any:
    entries = list(key) if isinstance(key, (tuple, list)) else [key]
    dots = [i for i, entry in enumerate(entries) if entry is Ellipsis]
    used = sum(entry is not None and entry is not Ellipsis for entry in entries)
    if len(dots) > 1 or used > levels.rank_of(value):
        raise IndexError(f"The subscript {key!r} does not fit the shape {value.shape}.")
    if dots:
        entries[dots[0] : dots[0] + 1] = [_ALL] * (levels.rank_of(value) - used)
    return _from_first_axis(value, entries)


def _index(entry: Any, rows: Partition) -> Tensor:
    x = convert(entry)
    if not x.dtype.is_integer or x.ndim not in (0, None):
        raise TypeError(f"An index must be an integer, a slice, `...` or None, not {entry!r}.")
    return math_ops.cast(x, rows.dtype)


def _from_first_axis(value: Any, entries: list[Any]) -> Any:
    if not entries:
        return value
    if not isinstance(value, Level):
        return value[tuple(entries)]
    first, *rest = entries
    rows = value._rows
    if first is None:
        inner = _from_first_axis(value, rest)
        if not isinstance(inner, Level) and levels.rank_of(inner) == 0:
            return inner[None]
        one_row = partition.uniform(levels.count_rows(inner, rows.dtype), convert(1))
        return value._like(inner, one_row._replace(width=inner.shape[0]))
    if isinstance(first, slice):
        if not _is_all(first):
            value = levels.gather_rows(value, sequences.range(rows.nrows())[first])
        return _within_rows(value, rest)
    index = _index(first, rows)
    known, count = static_value(index), rows.known_rows
    if known is not None and count is not None and not -count <= known < count:
        raise IndexError(f"There is no row {known} among {count}.")
    row = levels.slice_rows(value._values, rows.starts()[index], rows.limits()[index])
    return _from_first_axis(row, rest)


def _within_rows(value: Any, entries: list[Any]) -> Any:
    """Applies the entries to the axes after the first."""
    if not entries:
        return value
    if not isinstance(value, Level):
        return value[(_ALL, *entries)]
    first, *rest = entries
    rows = value._rows
    if first is None:
        inner = _within_rows(value, rest)
        return value._like(inner, partition.uniform(convert(1, rows.dtype), rows.nrows()))
    if isinstance(first, slice):
        if not _is_all(first):
            rows, places = _sliced(rows, first)
            value = value._like(levels.gather_rows(value._values, places), rows)
        return value._like(_within_rows(value._values, rest), rows)
    if rows.width is None:
        raise ValueError("Cannot index into an inner ragged dimension: some row may be too short.")
    column = sequences.range(convert(rows.width, rows.dtype))[_index(first, rows)]
    return _within_rows(levels.gather_rows(value._values, rows.starts() + column), rest)


def _sliced(rows: Partition, cut: slice) -> tuple[Partition, Tensor]:
    """The rows that are left if each is sliced as Python does it, and where their values were."""
    step = 1 if cut.step is None else array_ops.static_int(cut.step, "the step of a ragged slice")
    if step == 0:
        raise ValueError("The step of a slice must not be zero.")
    lengths, zeros = rows.lengths(), array_ops.zeros_like(rows.starts())
    low, high = (zeros, lengths) if step > 0 else (zeros - 1, lengths - 1)

    def place(entry: Any, default: Tensor) -> Tensor:
        if entry is None:
            return default
        index = _index(entry, rows)
        index = array_ops.where(index < 0, index + lengths, index)
        return math_ops.minimum(math_ops.maximum(index, low), high)

    start = place(cut.start, low if step > 0 else high)
    stop = place(cut.stop, high if step > 0 else low)
    counts = math_ops.maximum(-((start - stop) // step), 0)
    left, places = partition.ranges(rows.starts() + start, counts, step)
    is_plain = all(type(x) in (int, type(None)) for x in (cut.start, cut.stop, cut.step))
    if rows.width is not None and is_plain:
        left = left._replace(width=len(range(rows.width)[cut]))
    return left, places
