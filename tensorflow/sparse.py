"""Sparse tensors, as `tf.io.VarLenFeature` gives them."""

from tensorflow.python.ops.sparse_ops import SparseTensor, to_dense

__all__ = ["SparseTensor", "to_dense"]
