"""What Keras asks of `tensorflow` beyond its public API."""

from tensorflow.__internal__ import distribute, smart_cond, tracking, types
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework.nest import Composite as CompositeTensor
from tensorflow.python.framework.tensor import EagerTensor

__all__ = [
    "CompositeTensor",
    "EagerTensor",
    "FuncGraph",
    "distribute",
    "smart_cond",
    "tracking",
    "types",
]
