"""Keras imports this module, and uses it only for the product of two sparse tensors."""

from tensorflow.python.framework import absent

__getattr__ = absent.members("sparse_csr_matrix_ops", "Use tf.sparse.to_dense before the product.")
