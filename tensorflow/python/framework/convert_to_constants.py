"""Freezes a concrete function. Programs import this module by its path, as in TensorFlow."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework import dtypes, graph_util
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.importer import import_graph_def
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops import variables

__all__ = ["convert_variables_to_constants_v2", "convert_variables_to_constants_v2_as_graph"]


def _value_of(captured: Tensor) -> Tensor:
    if captured.dtype is not dtypes.resource:
        return captured
    variable = variables.by_handle_id.get(_native.value_id(captured._handle))
    if variable is None:
        raise ValueError(
            "Cannot freeze a function that uses a resource other than a live variable."
        )
    with building(None):
        return convert(variable)


def convert_variables_to_constants_v2_as_graph(
    func: ConcreteFunction, lower_control_flow: bool = True, aggressive_inlining: bool = False
) -> tuple[ConcreteFunction, Any]:
    """Returns what `convert_variables_to_constants_v2` does, and its `GraphDef`."""
    del lower_control_flow, aggressive_inlining
    source = func.graph
    values = {inner.op: _value_of(outer) for outer, inner in source.captures}
    roots = [tensor.op for tensor in source.arguments + source.outputs]
    graph_def = graph_util.frozen_graph_def(source, roots, values)

    frozen = FuncGraph(source.name)
    with building(frozen):
        import_graph_def(graph_def, name="")
        frozen.arguments = [frozen.get_tensor_by_name(x.name) for x in source.arguments]
        frozen.set_outputs([frozen.get_tensor_by_name(x.name) for x in source.outputs])
    specs = {x.op.name: TensorSpec(x.shape, x.dtype, x.op.name) for x in frozen.arguments}
    return ConcreteFunction(frozen, specs, len(specs)), graph_def


def convert_variables_to_constants_v2(
    func: ConcreteFunction, lower_control_flow: bool = True, aggressive_inlining: bool = False
) -> ConcreteFunction:
    """Returns a function whose graph has the current values of the variables as constants.

    It takes the flat tensor arguments of `func`, and returns a flat list. The two switches choose
    among equivalent forms in TensorFlow. Here calls are always inlined, and control flow stays as
    If and While, which TensorFlow runs too.
    """
    return convert_variables_to_constants_v2_as_graph(
        func, lower_control_flow, aggressive_inlining
    )[0]
