"""The version of TensorFlow whose API this follows. The distribution has a version of its own."""

from tensorflow import __version__ as VERSION

__all__ = ["VERSION"]
