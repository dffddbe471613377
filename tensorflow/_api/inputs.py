"""What parsed input is made of."""

from tensorflow.python.ops.sparse_ops import SparseTensor, SparseTensorSpec
from tensorflow.python.ops.string_ops import as_string

__all__ = ["SparseTensor", "SparseTensorSpec", "as_string"]
