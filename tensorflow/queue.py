"""Queues of tensors."""

from tensorflow.python.ops.queues import FIFOQueue

__all__ = ["FIFOQueue"]
