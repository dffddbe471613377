"""Sparse tensors, as `tf.io.VarLenFeature` gives them."""

from tensorflow.python.ops.sparse_ops import SparseTensor, from_dense, to_dense

__all__ = ["SparseTensor", "from_dense", "to_dense"]
