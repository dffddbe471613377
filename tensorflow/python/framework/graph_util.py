"""Functions that cut and freeze GraphDefs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework.graph import Graph, Operation, building
from tensorflow.python.framework.importer import import_graph_def, parse_name
from tensorflow.python.framework.tensor import Tensor, apply, convert


def extract_sub_graph(graph_def: Any, dest_nodes: Iterable[str]) -> Any:
    """Returns a `GraphDef` of the named nodes and of what they depend on."""
    if isinstance(dest_nodes, str):
        raise TypeError("`dest_nodes` must be a list of names, not one name.")
    nodes = {node.name: node for node in graph_def.node}
    kept: set[str] = set()
    pending = list(dest_nodes)
    while pending:
        name = pending.pop()
        if name not in nodes:
            raise AssertionError(f"{name} is not in graph")
        if name not in kept:
            kept.add(name)
            pending += [parse_name(source)[0] for source in nodes[name].input]
    return type(graph_def)(
        node=[node for node in graph_def.node if node.name in kept],
        library=graph_def.library,
        versions=graph_def.versions,
    )


def read_variable(handle: Tensor, dtype: Any) -> Tensor:
    return apply("ReadVariableOp", handle, dtype=dtype._number)


def frozen_graph_def(graph: Graph, roots: list[Operation], values: dict[Operation, Tensor]) -> Any:
    """Returns `roots` and what they need, with constants in the place of the keys of `values`."""
    from tensorflow.core.framework.graph_pb2 import GraphDef

    pairs = [(operation._id, value._handle) for operation, value in values.items()]
    with graph.as_default():  # For the classes of errors.
        frozen = commands.frozen_graph_def(graph._trace, [op._id for op in roots], pairs)
    return GraphDef.FromString(frozen)


def _reader(graph: Graph, variable: Operation) -> Tensor:
    """A read that runs nothing else. It adds no node if there is one, as `graph` may be final."""
    consumers: list[Operation] = variable.outputs[0].consumers()
    for operation in consumers:
        if operation.type == "ReadVariableOp" and not operation.control_inputs:
            return operation.outputs[0]
    with graph.as_default(), graph.control_dependencies(None):
        return read_variable(variable.outputs[0], variable.get_attr("dtype"))


def convert_variables_to_constants(
    sess: Any,
    input_graph_def: Any,
    output_node_names: Iterable[str],
    variable_names_whitelist: Any = None,
    variable_names_blacklist: Any = None,
) -> Any:
    """Returns the part of a `GraphDef` that the named nodes need, with the variables' values in it.

    The values come from `sess`. Only variables in the whitelist, if there is one, and not in the
    blacklist are frozen.
    """
    with Graph().as_default() as graph:
        import_graph_def(extract_sub_graph(input_graph_def, output_node_names), name="")
    variables = [
        operation
        for operation in graph.get_operations()
        if operation.type == "VarHandleOp"
        and (variable_names_whitelist is None or operation.name in variable_names_whitelist)
        and operation.name not in (variable_names_blacklist or ())
    ]
    arrays = sess.run(
        [_reader(sess.graph, sess.graph.get_operation_by_name(v.name)) for v in variables]
    )
    with building(None):
        values = {
            v: convert(array, v.get_attr("dtype"))
            for v, array in zip(variables, arrays, strict=True)
        }
    return frozen_graph_def(graph, graph.get_operations(), values)
