"""Sorting and ranking. Equal elements keep their order."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together, is_tensor
from tensorflow.python.ops import array_ops, nn_ops


class TopKV2(NamedTuple):
    values: Tensor
    indices: Tensor


def top_k(
    input: Any,
    k: Any = 1,
    sorted: bool = True,
    index_type: Any = dtypes.int32,
    name: str | None = None,
) -> TopKV2:
    """Returns the `k` largest `values` along the last axis, largest first, and their `indices`.

    >>> tf.math.top_k([3, 9, 5], 2).indices.numpy()
    array([1, 2], dtype=int32)
    """
    attrs: dict[str, Any] = {"sorted": sorted, "index_type": dtypes.as_dtype(index_type)._number}
    return TopKV2(*array_ops.apply_all("TopKV2", convert(input), convert(k), name=name, **attrs))


def in_top_k(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Tensor:
    """Returns for each row of `predictions` whether fewer than `k` of them beat the target's."""
    scores = convert(predictions, None if is_tensor(predictions) else dtypes.float32)
    return apply("InTopKV2", scores, *convert_together((targets, k)), name=name)


def _flipped(x: Tensor) -> Tensor:
    """Reverses the order of values without overflow, and undoes itself."""
    if x.dtype is dtypes.uint64:  # Kernels compare it as int64.
        return apply("Sub", convert(2**63 - 1, x.dtype), x)
    return apply("Invert" if x.dtype.is_integer else "Neg", x)


def _sort(values: Any, axis: Any, direction: str, indices: bool, name: str | None) -> Tensor:
    if direction not in ("ASCENDING", "DESCENDING"):
        raise ValueError(f"`direction` must be ASCENDING or DESCENDING, not {direction!r}.")
    x = convert(values)
    if (order := nn_ops.moving_last(x, axis)) is not None:
        moved = _sort(array_ops.transpose(x, order), -1, direction, indices, name)
        return nn_ops.moved_back(moved, order)
    length = x.shape[-1] if x.ndim else None
    k = array_ops.shape(x)[-1] if length is None else length
    if direction == "DESCENDING":
        return top_k(x, k, name=name)[indices]
    found = top_k(_flipped(x), k, name=name)
    return found.indices if indices else _flipped(found.values)


def sort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", name: str | None = None
) -> Tensor:
    """Sorts along an axis.

    >>> tf.sort([3, 1, 2]).numpy()
    array([1, 2, 3], dtype=int32)
    """
    return _sort(values, axis, direction, False, name)


def argsort(
    values: Any,
    axis: Any = -1,
    direction: str = "ASCENDING",
    stable: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns the int32 indices that sort along an axis. It is stable whatever `stable` says."""
    return _sort(values, axis, direction, True, name)
