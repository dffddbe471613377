"""Models as folders, in TensorFlow's format."""

from tensorflow.python.ops.resources import Asset
from tensorflow.python.saved_model.loading import LoadOptions, load
from tensorflow.python.saved_model.model_file import contains_saved_model
from tensorflow.python.saved_model.saving import SERVING, SaveOptions, save
from tensorflow.python.saved_model.signatures import (
    DEFAULT_KEY as DEFAULT_SERVING_SIGNATURE_DEF_KEY,
)
from tensorflow.saved_model import experimental

__all__ = [
    "DEFAULT_SERVING_SIGNATURE_DEF_KEY",
    "SERVING",
    "Asset",
    "LoadOptions",
    "SaveOptions",
    "contains_saved_model",
    "experimental",
    "load",
    "save",
]
