"""Sparse tensors."""

from tensorflow.python.ops.sparse_arithmetic import add, maximum, minimum
from tensorflow.python.ops.sparse_ops import SparseTensor, eye, from_dense, reduce_sum, to_dense

__all__ = [
    "SparseTensor",
    "add",
    "eye",
    "from_dense",
    "maximum",
    "minimum",
    "reduce_sum",
    "to_dense",
]
