"""Sparse tensors."""

from tensorflow.python.ops.sparse_arithmetic import add, maximum, minimum
from tensorflow.python.ops.sparse_lookup import (
    fill_empty_rows,
    reshape,
    segment_mean,
    segment_sqrt_n,
    segment_sum,
)
from tensorflow.python.ops.sparse_ops import SparseTensor, eye, from_dense, reduce_sum, to_dense

__all__ = [
    "SparseTensor",
    "add",
    "eye",
    "fill_empty_rows",
    "from_dense",
    "maximum",
    "minimum",
    "reduce_sum",
    "reshape",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "to_dense",
]
