"""Makes `tensorflow.keras` lead to the package `keras`, which is imported on first use.

It is no module of the wheel, so tools that import each of those need no Keras.
"""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_NAME = "tensorflow.keras"
# What TensorFlow also offers at its top.
ALIASES = ("initializers", "losses", "metrics", "optimizers")


def load() -> ModuleType:
    """Returns Keras's API, with the older names that Keras keeps for `tf.keras`."""
    if os.environ.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True"):
        raise ImportError("Keras 2 is not supported. Unset TF_USE_LEGACY_KERAS, and use Keras 3.")
    try:
        return importlib.import_module("keras._tf_keras.keras")
    except ModuleNotFoundError as error:
        if error.name not in ("keras", "keras._tf_keras"):
            raise
        raise ModuleNotFoundError(
            "tf.keras needs Keras 3, which is not installed. Run `pip install 'keras>=3'`.",
            name="keras",
        ) from None


class Finder:
    """Serves `import tensorflow.keras`. Python then finds the modules within it by itself."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == _NAME else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[_NAME] = load()
