"""tf.vectorized_map."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.eager.function import Function
from tensorflow.python.framework import errors, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops import array_ops, functional_ops, math_ops, sequences


def _with_rows(tensors: list[Tensor]) -> list[Tensor]:
    """Repeats the tensors that have one row, so that they have as many as the others."""
    if len(tensors) == 1 or all(x.shape[0] not in (1, None) for x in tensors):
        return tensors
    counts = [array_ops.shape(x)[0] for x in tensors]
    rows = sequences.range(math_ops.reduce_max(counts))
    return [
        array_ops.gather_densely(x, array_ops.where(math_ops.equal(count, 1), 0, rows), 0, None)
        for x, count in zip(tensors, counts, strict=True)
    ]


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    """Traces `fn`, applies it to each slice along the first axis, and stacks the results.

    It always runs as a loop, so it is no faster than `tf.map_fn`. A tensor of one row serves all.

    >>> tf.vectorized_map(lambda row: row[0] > 1, tf.constant([[1, 2], [3, 4]])).numpy().tolist()
    [False, True]
    """
    errors.reject_unsupported(
        "tf.vectorized_map", fallback_to_while_loop=not fallback_to_while_loop
    )
    tensors = [convert(x) for x in nest.flatten(elems)]
    if not tensors or any(x.ndim == 0 for x in tensors):
        raise ValueError("`elems` must hold tensors with at least one axis.")
    row = nest.pack(elems, [TensorSpec(x.shape[1:], x.dtype) for x in tensors])
    traced = Function(fn).get_concrete_function(row)
    if any(result is None for result in nest.flatten(traced.structured_outputs)):
        raise NotImplementedError("tf.vectorized_map: a result of None is not supported.")
    rows = nest.pack(elems, _with_rows(tensors))
    return functional_ops.map_fn(traced, rows, fn_output_signature=traced.output_dtypes)
