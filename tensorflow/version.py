"""This project's version."""

from tensorflow.python import _native

VERSION = _native.version()

__all__ = ["VERSION"]
