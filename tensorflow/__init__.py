"""A small, independent implementation of a part of the TensorFlow API."""

# ruff: noqa: F403

import importlib as _importlib
import sys as _sys
import typing as _typing

from tensorflow import _api, _keras, config, dtypes, errors, linalg, math, nn, raw_ops
from tensorflow._api.arrays import *
from tensorflow._api.devices import *
from tensorflow._api.exchange import *
from tensorflow._api.graphs import *
from tensorflow._api.inputs import *
from tensorflow._api.math import *
from tensorflow._api.state import *

# Libraries choose their code by this, so it is the version of TensorFlow whose API we follow.
__version__ = "2.22.0"

_sys.meta_path.append(_keras.Finder())

# These are imported on first use, which keeps `import tensorflow` quick.
_LAZY_MODULES = (
    "__internal__",
    "autograph",
    "bitwise",
    "compat",
    "data",
    "debugging",
    "distribute",
    "experimental",
    "image",
    "io",
    "lookup",
    "nest",
    "queue",
    "ragged",
    "random",
    "saved_model",
    "signal",
    "sparse",
    "strings",
    "summary",
    "sysconfig",
    "test",
    "train",
    "types",
    "version",
)
_LAZY_CLASSES = {
    "OptionalSpec": "tensorflow.python.data.optional",
    "RaggedTensor": "tensorflow.python.ragged.ragged_tensor",
    "RaggedTensorSpec": "tensorflow.python.ragged.ragged_tensor",
}

__all__ = ["config", "dtypes", "errors", "linalg", "math", "nn", "raw_ops"]
for _area in (
    _api.arrays,
    _api.devices,
    _api.exchange,
    _api.graphs,
    _api.inputs,
    _api.math,
    _api.state,
):
    __all__ += _area.__all__


def __getattr__(name: str) -> _typing.Any:
    if name in _LAZY_MODULES:
        return _importlib.import_module(f"tensorflow.{name}")
    if name in _LAZY_CLASSES:
        globals()[name] = getattr(_importlib.import_module(_LAZY_CLASSES[name]), name)
        return globals()[name]  # The next use finds it at once.
    if name == "keras" or name in _keras.ALIASES:
        try:
            keras = _importlib.import_module("tensorflow.keras")
        except ModuleNotFoundError as error:  # `hasattr` must not fail where Keras is missing.
            raise AttributeError(str(error)) from error
        return keras if name == "keras" else getattr(keras, name)
    raise AttributeError(
        f"module 'tensorflow' has no attribute {name!r}. "
        "This implementation supports only a part of TensorFlow's API."
    )


def __dir__() -> list[str]:
    return sorted({*__all__, *_LAZY_MODULES, *_LAZY_CLASSES, "__version__"})
