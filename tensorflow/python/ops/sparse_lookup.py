"""The steps in which a model looks up the embeddings of a sparse feature."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.sparse_ops import SparseTensor


def _checked(sp_input: Any) -> SparseTensor:
    if not isinstance(sp_input, SparseTensor):
        raise TypeError(f"`sp_input` must be a tf.SparseTensor, not {type(sp_input).__name__}.")
    return sp_input


def reshape(sp_input: SparseTensor, shape: Any, name: str | None = None) -> SparseTensor:
    """Returns the same values under another dense shape, in which one size may be -1."""
    sizes = array_ops.cast_indices(array_ops.as_indices(shape), dtypes.int64)
    inputs = _checked(sp_input).indices, sp_input.dense_shape, sizes
    indices, dense_shape = array_ops.apply_all("SparseReshape", *inputs, name=name)
    return SparseTensor(indices, sp_input.values, dense_shape)


def fill_empty_rows(
    sp_input: SparseTensor, default_value: Any, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """Puts `default_value` first in each empty row. Also returns which rows were empty."""
    inputs = *_checked(sp_input)._components(), convert(default_value, sp_input.dtype)
    indices, values, were_empty, _ = array_ops.apply_all("SparseFillEmptyRows", *inputs, name=name)
    return SparseTensor(indices, values, sp_input.dense_shape), were_empty


def segment_sum(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """Gathers rows of `data`, and sums those that have the same of the sorted `segment_ids`."""
    errors.reject_unsupported(
        "tf.sparse.segment_sum",
        num_segments=num_segments is not None,
        sparse_gradient=sparse_gradient,
    )
    return apply("SparseSegmentSum", *map(convert, (data, indices, segment_ids)), name=name)


def segment_mean(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """Like `segment_sum`, but gives the means."""
    errors.reject_unsupported(
        "tf.sparse.segment_mean",
        num_segments=num_segments is not None,
        sparse_gradient=sparse_gradient,
    )
    return apply("SparseSegmentMean", *map(convert, (data, indices, segment_ids)), name=name)


def segment_sqrt_n(
    data: Any,
    indices: Any,
    segment_ids: Any,
    num_segments: None = None,
    name: str | None = None,
    sparse_gradient: bool = False,
) -> Tensor:
    """Like `segment_sum`, but divides each sum by the root of the number of its terms."""
    errors.reject_unsupported(
        "tf.sparse.segment_sqrt_n",
        num_segments=num_segments is not None,
        sparse_gradient=sparse_gradient,
    )
    return apply("SparseSegmentSqrtN", *map(convert, (data, indices, segment_ids)), name=name)
