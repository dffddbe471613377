"""Training in graphs. The names of `tf.train` are here too."""

import importlib as _importlib
from typing import Any as _Any

from tensorflow.python.distribute.device_setter import replica_device_setter
from tensorflow.python.io.graph_io import write_graph
from tensorflow.python.ops.v1_optimizers import GradientDescentOptimizer, get_or_create_global_step

__all__ = [
    "GradientDescentOptimizer",
    "get_or_create_global_step",
    "replica_device_setter",
    "write_graph",
]


def __getattr__(name: str) -> _Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if name == "Server":  # It imports protocol buffers, which take a while.
        return _importlib.import_module("tensorflow.distribute").Server
    return getattr(_importlib.import_module("tensorflow.train"), name)
