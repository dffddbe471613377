"""Parts of the API that TensorFlow calls experimental."""

from tensorflow.experimental import dlpack
from tensorflow.python.io.paths import register_filesystem_plugin

__all__ = ["dlpack", "register_filesystem_plugin"]
