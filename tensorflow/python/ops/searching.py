"""Ops that find values."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops


class Unique(NamedTuple):
    y: Tensor
    idx: Tensor


class UniqueWithCounts(NamedTuple):
    y: Tensor
    idx: Tensor
    count: Tensor  # type: ignore[assignment]


def _find_unique(op: str, x: Any, out_idx: Any, name: str | None) -> list[Tensor]:
    return array_ops.apply_all(op, convert(x), name=name, out_idx=dtypes.as_dtype(out_idx)._number)


def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Unique:
    """Returns a vector's distinct values `y` in their order, and `idx` such that `y[idx]` is `x`.

    >>> [part.numpy().tolist() for part in tf.unique([7, 3, 7])]
    [[7, 3], [0, 1, 0]]
    """
    return Unique(*_find_unique("Unique", x, out_idx, name))


def unique_with_counts(
    x: Any, out_idx: Any = dtypes.int32, name: str | None = None
) -> UniqueWithCounts:
    """Like `unique`, and also returns how often each value occurs."""
    return UniqueWithCounts(*_find_unique("UniqueWithCounts", x, out_idx, name))


def _as_rows(x: Tensor) -> Tensor:
    sizes = array_ops.shape(x, dtypes.int64)
    return array_ops.reshape(x, [apply("Prod", sizes[:-1], array_ops.as_indices(0)), sizes[-1]])


def searchsorted(
    sorted_sequence: Any,
    values: Any,
    side: str = "left",
    out_type: Any = dtypes.int32,
    name: str | None = None,
) -> Tensor:
    """Finds where along the last axis the values would go: before equal ones, or "right" of them.

    >>> tf.searchsorted([1, 3, 5], [3, 6]).numpy().tolist()
    [1, 3]
    """
    if side not in ("left", "right"):
        raise ValueError(f"`side` must be 'left' or 'right', not {side!r}.")
    sequence, values = convert_together((sorted_sequence, values))
    op, number = "LowerBound" if side == "left" else "UpperBound", int(dtypes.as_dtype(out_type))
    places = apply(op, _as_rows(sequence), _as_rows(values), name=name, out_type=number)
    return array_ops.reshape(places, array_ops.shape(values, dtypes.int64))
