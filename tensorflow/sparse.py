"""Sparse tensors."""

from tensorflow.python.ops.sparse_ops import SparseTensor, eye, from_dense, reduce_sum, to_dense

__all__ = ["SparseTensor", "eye", "from_dense", "reduce_sum", "to_dense"]
