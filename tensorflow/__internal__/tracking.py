"""The base classes by which Keras's objects become part of a checkpoint."""

from tensorflow.python.framework.trackable import Trackable
from tensorflow.python.trackable.autotrackable import (
    AutoTrackable,
    no_automatic_dependency_tracking,
)

__all__ = ["AutoTrackable", "Trackable", "no_automatic_dependency_tracking"]
