"""The API of TensorFlow 1, in `v1`."""

import tensorflow as v2
from tensorflow.compat import v1

__all__ = ["v1", "v2"]
