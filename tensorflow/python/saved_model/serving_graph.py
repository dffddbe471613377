"""The graph of a model that is being saved, for sessions: TensorFlow Serving and the C API.

It has a node for each variable, table and constant, calls of the signatures, and the nodes that
restore and initialize it all. Its library has the functions that `load` needs too.
"""

from __future__ import annotations

from typing import Any

from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef, TensorInfo
from tensorflow.python import _native, commands
from tensorflow.python.checkpoint.object_graph import Contents
from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.func_graph import FuncGraph, handles, identifier
from tensorflow.python.framework import dtypes, nest, scopes
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.resources import Asset, TrackableResource
from tensorflow.python.ops.variables import Variable
from tensorflow.python.saved_model import model_file, structures
from tensorflow.python.saved_model.inventory import Inventory
from tensorflow.python.saved_model.library import PYTHON_OP


def _info(value: Any) -> Any:
    if isinstance(value, Tensor):
        shape = structures.shape_fields(value.shape)
        return TensorInfo(name=value.name, dtype=value.dtype._number, tensor_shape=shape)
    parts = [_info(part) for part in nest.flatten(value, True)]
    spec = structures.encode_spec(value._type_spec())
    return TensorInfo(composite_tensor={"type_spec": spec, "components": parts})


def _placeholder(like: Any, name: str) -> Tensor:
    return apply("Placeholder", name=name, dtype=like.dtype._number, shape=like.shape._dims)


def _constant(value: Any) -> Tensor:
    handle = commands.evaluate(convert(value)._handle)
    return apply("Const", dtype=_native.dtype(handle), value=handle)


class ServingGraph:
    """Attributes:
    meta_graph: all but its graph of objects.
    function_names: the name of each concrete function in the library.
    tensors: what stands for each variable, table, asset and constant, by the object's number.
    """

    def __init__(self, inventory: Inventory, assets: dict[int, str], contents: Contents) -> None:
        """`assets` has the name of each asset's file, and `contents` is the checkpoint."""
        self._inventory = inventory
        self.meta_graph = MetaGraphDef()
        self.tensors: dict[int, Tensor] = {}
        self._early_paths: dict[int, Tensor] = {}
        self._initializers: list[Operation | None] = []
        # In a tf.Graph, a call would be changed to return what its gradient needs.
        with FuncGraph("serving").as_default() as graph:
            for number, value in enumerate(inventory.objects):
                self._add_object(number, value, assets)
            for number, value in enumerate(inventory.objects):
                if isinstance(value, TrackableResource):
                    self.tensors[number] = self._call_child(number, "_create_resource").outputs[0]
            self._add_initializer()
            for key, signature in inventory.signatures.items():
                self._add_signature(key, signature)
            self._add_saver(contents)
            # These calls only bring all functions into the library.
            size = graph.version
            calls = {trace: self._call(trace, self._arguments(trace)) for trace in inventory.traces}
        graph_def = graph.as_graph_def()
        self.function_names = {
            trace: graph_def.node[call._id].attr["f"].func.name for trace, call in calls.items()
        }
        del graph_def.node[size:]
        for node in graph_def.node:
            if node.op != "NoOp":  # A function runs its effects in order, but a session need not.
                node.input[:] = [name for name in node.input if not name.startswith("^")]
        for function in graph_def.library.function:
            _mark_python(function)
        self.meta_graph.graph_def.CopyFrom(graph_def)

    def _add_object(self, number: int, value: Any, assets: dict[int, str]) -> None:
        if isinstance(value, Variable):
            self.tensors[number] = _variable(value, f"{identifier(value._name)}_{number}")
        elif isinstance(value, Tensor):
            self.tensors[number] = _constant(value)
        elif isinstance(value, Asset):
            # A session is fed the path only when it is initialized, so a variable keeps it.
            path = self._early_paths[number] = _placeholder(convert(value), "asset_path")
            self.meta_graph.asset_file_def.add(tensor_info=_info(path), filename=assets[number])
            handle = _variable(path, f"asset_{number}")
            self._initializers.append(scopes.run_op("AssignVariableOp", (handle, path)))
            self.tensors[number] = apply("ReadVariableOp", handle, dtype=dtypes.string._number)

    def _arguments(self, trace: ConcreteFunction) -> list[Tensor]:
        return [_placeholder(argument, "argument") for argument in trace.graph.arguments]

    def _call(
        self, trace: ConcreteFunction, arguments: list[Tensor], is_early: bool = False
    ) -> Operation:
        tensors = self.tensors | self._early_paths if is_early else self.tensors
        inputs = arguments + [tensors[number] for number in self._inventory.traces[trace].bound]
        types = [output.dtype._number for output in trace.outputs]
        attrs = {"f": trace._body, "Tout": types}
        _native.apply("StatefulPartitionedCall", handles(inputs), attrs, None)
        graph = scopes.get_default_graph()
        return Operation(graph, graph.version - 1)

    def _call_child(self, number: int, name: str) -> Operation:
        (trace,) = self._inventory.traces_of[self._inventory.children[number][name]]
        return self._call(trace, [], is_early=True)

    def _add_initializer(self) -> None:
        for number, value in enumerate(self._inventory.objects):
            if isinstance(value, TrackableResource):
                self._initializers.append(self._call_child(number, "_initialize"))
        with scopes.control_dependencies(self._initializers):
            name = _no_op("initialize")
        self.meta_graph.collection_def[model_file.INIT_COLLECTION].node_list.value.append(name)
        key = model_file.INIT_SIGNATURE
        self.meta_graph.signature_def[key].outputs[key].name = name

    def _add_signature(self, key: str, trace: ConcreteFunction) -> None:
        described = self.meta_graph.signature_def[key]
        described.method_name = "tensorflow/serving/predict"
        inputs = {n: _placeholder(x, identifier(f"{key}_{n}")) for n, x in trace._specs.items()}
        outputs = trace.graph.pack(handles(self._call(trace, list(inputs.values())).outputs))
        for infos, values in (described.inputs, inputs), (described.outputs, outputs):
            for name, value in values.items():
                infos[name].CopyFrom(_info(value))

    def _add_saver(self, contents: Contents) -> None:
        filename = apply(
            "Placeholder", name="saver_filename", dtype=dtypes.string._number, shape=()
        )
        restores = []
        for holder, keys in contents.keys:
            number = self._inventory.number_of(holder)
            types = [contents.tensors[key].dtype._number for key in keys]
            inputs = filename, _constant(keys), _constant([""] * len(keys))
            values = array_ops.apply_all("RestoreV2", *inputs, dtypes=types)
            if isinstance(holder, Variable):
                restores.append(scopes.run_op("AssignVariableOp", (self.tensors[number], *values)))
            else:
                restore = self._inventory.objects[self._inventory.state_functions[number][1]]
                restores.append(self._call(restore, values))
        with scopes.control_dependencies(restores):
            name = _no_op("restore_all")
        saver = self.meta_graph.saver_def
        saver.filename_tensor_name, saver.restore_op_name = filename.name, name
        saver.save_tensor_name, saver.version = filename.name, saver.V2


def _mark_python(function: Any) -> None:
    """Keeps the Python code that a function had from being lost in silence."""
    for node in function.node_def:
        if node.op == PYTHON_OP:
            raise NotImplementedError(
                f"{function.signature.name} uses tf.py_function or tf.numpy_function, which a "
                "SavedModel does not support, as it holds no Python code."
            )
        if node.op == "IdentityN":  # It carries a custom gradient. Now it refuses to give any.
            node.attr["_gradient_op_type"].s = b"CustomGradient-unsaved"


def _variable(like: Any, name: str) -> Tensor:
    attrs = {"dtype": like.dtype._number, "shape": like.shape._dims, "shared_name": name}
    return apply("VarHandleOp", name=name, **attrs)


def _no_op(name: str) -> str:
    operation = scopes.no_op(name)
    assert operation is not None
    return operation.name
