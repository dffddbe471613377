"""The classes of tensors, under the path by which programs import them from TensorFlow."""

from tensorflow.python.framework.tensor import EagerTensor, SymbolicTensor, Tensor

__all__ = ["EagerTensor", "SymbolicTensor", "Tensor"]
