"""Classes for annotations and for `isinstance`."""

from tensorflow.types import experimental

__all__ = ["experimental"]
