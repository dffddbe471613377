"""Reads a GraphDef into a graph."""

from __future__ import annotations

from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.graph import Graph, Operation
from tensorflow.python.framework.scopes import get_default_graph
from tensorflow.python.framework.tensor import Tensor, convert

_CONTROL = -1
_LARGE = 1 << 14  # Bytes of a constant.
_WEIGHT_TYPES = {dtypes.float32._number, dtypes.float64._number, dtypes.float16._number}


def parse_name(name: str) -> tuple[str, int]:
    """Splits "node:1". The index of "node" is 0, and that of "^node" is -1."""
    if name.startswith("^"):
        return name[1:], _CONTROL
    node, colon, index = name.partition(":")
    if colon and not (index.isascii() and index.isdecimal() and len(index) < 10):
        raise ValueError(f"Cannot convert {name!r} to a tensor name, which looks like 'node:0'.")
    return node, int(index or 0)


def _text(name: Any, argument: str) -> str:
    if not isinstance(name, (str, bytes)):
        raise TypeError(f"`{argument}` must have strings as names, not {type(name).__name__}.")
    return name if isinstance(name, str) else name.decode()


def _as_message(graph_def: Any) -> Any:
    if getattr(getattr(graph_def, "DESCRIPTOR", None), "name", None) != "GraphDef":
        raise TypeError(
            f"`graph_def` must be a GraphDef, not {type(graph_def).__name__}. "
            "For bytes, use tf.compat.v1.GraphDef.FromString."
        )
    return graph_def


def _serialize(graph_def: Any) -> tuple[bytes, list[tuple[str, commands.Content]]]:
    """Takes the weights out one by one, which saves several copies of the whole model."""
    rest = type(graph_def)(library=graph_def.library, versions=graph_def.versions)
    weights = []
    for node in graph_def.node:
        attrs = node.attr
        tensor = attrs["value"].tensor if node.op == "Const" and "value" in attrs else None
        content = tensor.tensor_content if tensor is not None else b""
        if tensor is None or len(content) < _LARGE or tensor.dtype not in _WEIGHT_TYPES:
            rest.node.append(node)
            continue
        shape = [dim.size for dim in tensor.tensor_shape.dim]
        weights.append((node.name, commands.tensor_from_content(tensor.dtype, shape, content)))
        others = {key: attrs[key] for key in attrs if key != "value"}
        rest.node.add(name=node.name, op=node.op, input=node.input, device=node.device, attr=others)
    return rest.SerializeToString(), weights


def _mapped_inputs(graph: Graph, input_map: Any) -> list[tuple[str, int, object]]:
    mapped: list[tuple[str, int, object]] = []
    for key, value in input_map.items():
        node, index = parse_name(_text(key, "input_map"))
        if index == _CONTROL:
            element = graph.as_graph_element(value)
            mapped.append(
                (node, index, (element if isinstance(element, Operation) else element.op)._id)
            )
        else:
            with graph.name_scope("mapped_inputs"):
                mapped.append((node, index, convert(value)._handle))
    return mapped


def import_graph_def(
    graph_def: Any,
    input_map: dict[str, Any] | None = None,
    return_elements: Any = None,
    name: str | None = None,
    op_dict: None = None,
    producer_op_list: Any = None,
) -> Any:
    """Adds the nodes of a `GraphDef` to the default graph, or after an error none of them.

    `name` is their prefix: "import" by default, and none for "". `input_map` gives tensors for the
    new nodes to read instead of those it names. Returns the tensors ("node:0") and operations
    ("node") that `return_elements` names. `tf.errors.NotFoundError` names all unsupported ops.

    >>> with tf.Graph().as_default() as source:
    ...     y = tf.negative(tf.constant(1.0, name="x"), name="y")
    >>> @tf.function
    ... def negate(x):
    ...     return tf.import_graph_def(source.as_graph_def(), {"x:0": x}, ["y:0"])[0]
    >>> float(negate(tf.constant(3.0)))
    -3.0
    """
    errors.reject_unsupported(
        "import_graph_def", op_dict=op_dict, producer_op_list=producer_op_list
    )
    if not isinstance(input_map, (dict, type(None))):
        raise TypeError(f"`input_map` must be a dictionary, not {type(input_map).__name__}.")
    if isinstance(return_elements, (str, bytes)):
        raise TypeError("`return_elements` must be a list of names, not one name.")
    wanted = [_text(item, "return_elements") for item in return_elements or ()]
    graph = get_default_graph()
    with graph.as_default(), graph.name_scope("import" if name is None else name) as prefix:
        serialized, weights = _serialize(_as_message(graph_def))
        mapped = _mapped_inputs(graph, input_map or {})
        outputs = [parse_name(item) for item in wanted if ":" in item]
        nodes = [item for item in wanted if ":" not in item]
        try:
            handles, ids = commands.import_graph_def(
                graph._trace,
                serialized,
                prefix,
                mapped,
                outputs,
                nodes,
                weights,
            )
        except TypeError as error:  # Types that disagree are a fault of the graph, not of the call.
            raise ValueError(str(error)) from None
    if return_elements is None:
        return None
    tensors, operations = map(Tensor, handles), (Operation(graph, node_id) for node_id in ids)
    return [next(tensors) if ":" in item else next(operations) for item in wanted]
