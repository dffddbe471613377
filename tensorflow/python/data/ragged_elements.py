"""A ragged tensor as one component of an element.

That is a matrix of strings, with a row for each part of the tensor. A part is written as a sparse
vector, since the op that reads those also joins a batch of them.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ragged import levels
from tensorflow.python.ragged.ragged_tensor import RaggedTensorSpec


def encode(value: Any, spec: RaggedTensorSpec) -> Tensor:
    if not spec._flat_spec().shape[1:].is_fully_defined():
        raise NotImplementedError(
            f"{spec} is not supported in a dataset: its dense axes must have known sizes."
        )
    rows = []
    for part in spec._to_parts(value):
        flat = array_ops.reshape(part, [-1])
        no_indices = array_ops.zeros([levels.count_rows(flat), 0], dtypes.int64)
        rows.append(apply("SerializeSparse", no_indices, flat, convert([], dtypes.int64)))
    return array_ops.stack(rows)


def decode_batch(encoded: Tensor, spec: RaggedTensorSpec) -> Any:
    """Returns the stack of values that each fit `spec`."""
    part_specs = spec._part_specs()
    rows = array_ops.reshape(encoded, [-1, len(part_specs), 3])
    parts = [
        array_ops.apply_all("DeserializeSparse", rows[:, i], dtype=part.dtype._number)[1]
        for i, part in enumerate(part_specs)
    ]
    count = array_ops.cast_indices(math_ops.reduce_sum(parts[-1]), dtypes.int64)
    parts[0] = array_ops.reshape(parts[0], [count, *part_specs[0].shape[1:]])
    return spec._from_joined_parts(parts)


def decode(encoded: Tensor, spec: RaggedTensorSpec) -> Any:
    value = decode_batch(encoded, spec).values
    if spec.shape[0] is None or not _native.is_tracing():
        return value
    if spec.ragged_rank == 0:
        return apply("EnsureShape", value, shape=spec.shape._dims)
    splits = apply("EnsureShape", value.row_splits, shape=(spec.shape[0] + 1,))
    return value._like(value.values, value._rows._replace(splits=splits))
