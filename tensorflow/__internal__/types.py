"""The base class of Keras's variables."""

from tensorflow.python.framework.tensor_types import ActsAsTensor as Tensor

__all__ = ["Tensor"]
