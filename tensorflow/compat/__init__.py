"""The API of TensorFlow 1 in `v1`, that of TensorFlow 2 in `v2`, and helpers for text."""

import sys as _sys

import tensorflow as v2
from tensorflow.compat import v1
from tensorflow.python.framework.text import as_bytes, as_str_any, as_text, path_to_str

as_str = as_text
_sys.modules[f"{__name__}.v2"] = v2  # For `import tensorflow.compat.v2 as tf`.

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text", "path_to_str", "v1", "v2"]
