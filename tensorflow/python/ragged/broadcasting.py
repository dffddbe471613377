"""Lines up the operands of an element-wise op, of which some are ragged."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert_to_tensor, is_tensor
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.levels import Level
from tensorflow.python.ragged.partition import Partition

_MISMATCH = "A dense operand cannot be broadcast to the rows of the ragged one."


def elementwise(function: Callable[..., Any], operands: tuple[Any, ...]) -> Any:
    """Calls `function` with a dense tensor for each operand, and cuts its result into rows."""
    ragged = [x for x in operands if isinstance(x, Level)]
    if not ragged:
        raise NotImplementedError("A list of ragged tensors is not supported here.")
    if len({levels.rank_of(x) for x in ragged}) > 1:
        raise NotImplementedError("Ragged operands of different ranks are not supported.")
    deepest = max(ragged, key=lambda x: len(x._partitions()))
    partitions = deepest._partitions()
    for other in ragged:
        for i, rows in enumerate(other._partitions()):
            partitions[i] = partitions[i].merged_with(rows)
    flat = [_flat(x, deepest, partitions) for x in operands]
    return deepest._nested(function(*flat), partitions)


def _flat(operand: Any, like: Level, partitions: list[Partition]) -> Any:
    if isinstance(operand, Level):
        return _spread(operand.flat_values, partitions[len(operand._partitions()) :])
    x = convert_to_tensor(operand, dtype_hint=like.flat_values.dtype)
    missing = levels.rank_of(like) - levels.rank_of(x)
    if missing > len(partitions):  # It concerns only the dense axes.
        return x if is_tensor(operand) else operand
    if missing < 0:
        raise NotImplementedError(
            "A dense operand with more axes than the ragged is not supported."
        )
    x = x[(None,) * missing] if missing else x
    nrows = partitions[0].nrows()
    if x.shape[0] == 1:
        x = partition.take(x, array_ops.zeros([nrows], dtypes.int32))
    else:
        x = partition.checked(x, math_ops.equal(partition.length(x, nrows.dtype), nrows), _MISMATCH)
    return _spread(x, partitions)


def _spread(x: Tensor, partitions: list[Partition]) -> Tensor:
    """`x` has an entry for each row of the first partition. The result has one for each value."""
    for rows in partitions:
        if x.shape[1] == 1:
            x = rows.spread(x[:, 0])
        else:
            x, own = levels.cut_evenly(x, rows.dtype)
            x = partition.checked(x, math_ops.equal(own.splits, rows.splits), _MISMATCH)
    return x
