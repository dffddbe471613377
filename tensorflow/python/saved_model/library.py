"""The functions of a saved graph, of which only those that are called get imported."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.python import commands
from tensorflow.python.framework import dtypes, errors, op_defs
from tensorflow.python.framework.importer import import_graph_def
from tensorflow.python.framework.tensor import Tensor

# Its Python function is no part of the file.
PYTHON_OP = "EagerPyFunc"


@functools.cache
def _is_supported(op: str) -> bool:
    return op in op_defs.op_names() and op != PYTHON_OP


@functools.cache
def _may_call(op: str) -> bool:
    return not _is_supported(op) or any("func" in x.kind for x in op_defs.op_def(op).attrs)


def _names_in(nodes: Iterable[Any]) -> set[str]:
    """Those of the nodes' ops, and of the functions in their attrs."""
    names = set()
    for node in nodes:
        names.add(node.op)
        for key in node.attr if _may_call(node.op) else ():
            if not key.startswith("_"):
                attr = node.attr[key]
                names.update(function.name for function in attr.list.func)
                names.update([attr.func.name] if attr.HasField("func") else [])
    return names


def _guard_custom_gradients(function: Any) -> None:
    """An IdentityN marks a `tf.custom_gradient`. Its own gradient would be another one."""
    names = {node.name for node in function.node_def}
    for node in list(function.node_def):
        if node.op != "IdentityN" or "_gradient_op_type" not in node.attr:
            continue
        del node.attr["_gradient_op_type"]
        for i, source in enumerate(node.input[: len(node.attr["T"].list.type)]):
            name = f"{node.name}/guard_{i}"
            if name in names:  # The model was loaded and saved again.
                continue
            guard = function.node_def.add(name=name, op="PreventGradient", input=[source])
            guard.attr["message"].s = b"the custom gradients of a SavedModel are not supported"
            node.input[i] = f"{name}:output:0"


class Library:
    def __init__(self, graph_def: Any) -> None:
        self._versions = graph_def.versions
        self._functions = {each.signature.name: each for each in graph_def.library.function}
        self._gradients = {x.function_name: x.gradient_func for x in graph_def.library.gradient}
        self._uses: dict[str, set[str]] = {}

    def _reach(self, names: Iterable[str]) -> set[str]:
        """These ops and functions, and all that the functions use."""
        found = set(names)
        queue = list(found)
        for name in queue:
            if name not in self._functions:
                continue
            if name not in self._uses:
                uses = _names_in(self._functions[name].node_def)
                if "IdentityN" in uses:
                    _guard_custom_gradients(self._functions[name])
                self._uses[name] = uses | {self._gradients.get(name, name)}
            queue += self._uses[name] - found
            found |= self._uses[name]
        return found

    def check_ops(self, nodes: Iterable[Any] = (), functions: Iterable[str] = ()) -> None:
        """Raises one error for all the unsupported ops that running these would take."""
        own = {name for name in _names_in(nodes) if not commands.is_rewritten_on_import(name)}
        reached = self._reach(own | set(functions))
        missing = sorted(x for x in reached - self._functions.keys() if not _is_supported(x))
        if missing:
            names = ", ".join(map(repr, missing))
            message = f"Op type not registered: this library does not support {names}."
            if any("PyFunc" in name for name in missing):
                message += " A SavedModel does not hold the Python code of a py_function."
            raise errors.NotFoundError(None, None, message)

    def add_nodes(
        self, nodes: Sequence[Any], outer: Mapping[str, Tensor], wanted: Sequence[str]
    ) -> list[Any]:
        """Adds nodes to the graph that is being built, and returns the tensors or ops in `wanted`.

        The nodes may read `outer` by its keys. A key that is a node's name replaces its output.
        """
        graph_def = GraphDef(node=nodes, versions=self._versions)
        names = {node.name for node in nodes}
        for name, tensor in outer.items():
            if name not in names:
                placeholder = graph_def.node.add(name=name, op="Placeholder")
                placeholder.attr["dtype"].type = tensor.dtype._number
        for name in self._reach(_names_in(nodes)) & self._functions.keys():
            graph_def.library.function.append(self._functions[name])
            if name in self._gradients:
                gradient = self._gradients[name]
                graph_def.library.gradient.add(function_name=name, gradient_func=gradient)
        return list(import_graph_def(graph_def, dict(outer), wanted, name=""))

    def add_call(self, name: str, inputs: Sequence[Tensor]) -> list[Tensor]:
        if name not in self._functions:
            raise KeyError(name)
        self.check_ops(functions=[name])
        outer = {f"input_{i}": tensor for i, tensor in enumerate(inputs)}
        (call,) = self.add_nodes([NodeDef(name="call", op=name, input=outer)], outer, ["call"])
        return list(call.outputs)


def type_attr(node: Any, name: str) -> dtypes.DType:
    return dtypes.as_dtype(node.attr[name].type)
