"""Gradients, functions, graphs and state."""

from tensorflow.python.eager.backprop import GradientTape, UnconnectedGradients
from tensorflow.python.eager.function import executing_eagerly, function
from tensorflow.python.ops.variables import Variable

__all__ = ["GradientTape", "UnconnectedGradients", "Variable", "executing_eagerly", "function"]
