"""The one op of XLA that Keras imports, made of ordinary ops."""

from tensorflow.python.ops.block_update import dynamic_update_slice

__all__ = ["dynamic_update_slice"]
