"""The base class of resources that a SavedModel can hold."""

from tensorflow.python.ops.resources import TrackableResource

__all__ = ["TrackableResource"]
