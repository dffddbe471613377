"""Parts of the API that TensorFlow calls experimental."""

from tensorflow.experimental import dlpack

__all__ = ["dlpack"]
