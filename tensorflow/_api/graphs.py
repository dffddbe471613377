"""Gradients, functions, graphs and state."""

from tensorflow.python.eager.backprop import GradientTape, UnconnectedGradients
from tensorflow.python.eager.function import executing_eagerly, function
from tensorflow.python.framework.graph import Graph, Operation
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.scopes import (
    control_dependencies,
    get_current_name_scope,
    group,
    init_scope,
    inside_function,
    name_scope,
    no_op,
)
from tensorflow.python.framework.tensor_spec import TensorSpec, TypeSpec, type_spec_from_value
from tensorflow.python.ops.control_flow_ops import case, cond, switch_case, while_loop
from tensorflow.python.ops.custom_gradient import custom_gradient, gradients
from tensorflow.python.ops.debug_ops import (
    Assert,
    assert_equal,
    assert_greater,
    assert_less,
    assert_rank,
)
from tensorflow.python.ops.debug_ops import print_ as print
from tensorflow.python.ops.functional_ops import foldl, foldr, map_fn, scan
from tensorflow.python.ops.script_ops import numpy_function, py_function
from tensorflow.python.ops.tensor_array_ops import TensorArray
from tensorflow.python.ops.variables import Variable, VariableAggregation, VariableSynchronization
from tensorflow.python.ops.vectorization import vectorized_map

__all__ = [
    "Assert",
    "GradientTape",
    "Graph",
    "IndexedSlices",
    "Operation",
    "TensorArray",
    "TensorSpec",
    "TypeSpec",
    "UnconnectedGradients",
    "Variable",
    "VariableAggregation",
    "VariableSynchronization",
    "assert_equal",
    "assert_greater",
    "assert_less",
    "assert_rank",
    "case",
    "cond",
    "control_dependencies",
    "custom_gradient",
    "executing_eagerly",
    "foldl",
    "foldr",
    "function",
    "get_current_name_scope",
    "gradients",
    "group",
    "init_scope",
    "inside_function",
    "map_fn",
    "name_scope",
    "no_op",
    "numpy_function",
    "print",
    "py_function",
    "scan",
    "switch_case",
    "type_spec_from_value",
    "vectorized_map",
    "while_loop",
]
