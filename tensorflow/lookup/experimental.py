"""Tables that can be changed."""

from tensorflow.python.ops.lookup_ops import MutableHashTable

__all__ = ["MutableHashTable"]
