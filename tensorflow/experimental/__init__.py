"""Parts of the API that TensorFlow calls experimental."""

from tensorflow.experimental import dlpack
from tensorflow.python.data.optional import Optional
from tensorflow.python.framework.custom_devices import register_custom_device
from tensorflow.python.io.paths import register_filesystem_plugin

__all__ = ["Optional", "dlpack", "register_custom_device", "register_filesystem_plugin"]
