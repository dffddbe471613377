"""Gradients, functions, graphs and state."""

from tensorflow.python.eager.backprop import GradientTape, UnconnectedGradients
from tensorflow.python.eager.function import executing_eagerly, function
from tensorflow.python.framework.graph import Graph, Operation
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops.variables import Variable

__all__ = [
    "GradientTape",
    "Graph",
    "Operation",
    "TensorSpec",
    "UnconnectedGradients",
    "Variable",
    "executing_eagerly",
    "function",
]
