"""Loads a model that TensorFlow 1 saved: one graph, whose signatures name tensors in it."""

from __future__ import annotations

from typing import Any

from tensorflow.core.framework.node_def_pb2 import NodeDef
from tensorflow.core.framework.variable_pb2 import VariableDef
from tensorflow.core.protobuf.meta_graph_pb2 import AssetFileDef
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.importer import parse_name
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops.resources import Asset
from tensorflow.python.ops.sparse_ops import SparseTensorSpec
from tensorflow.python.ops.variables import Variable
from tensorflow.python.saved_model import model_file, structures
from tensorflow.python.saved_model.functions import LoadedTrace
from tensorflow.python.saved_model.library import Library, type_attr
from tensorflow.python.saved_model.model_file import ModelFile
from tensorflow.python.saved_model.objects import LoadedObject, SignatureMap

_TRAIN_SIGNATURE = "__saved_model_train_op"
_REFERENCE_OPS = ("VariableV2", "Variable")
_TABLE_OPS = ("HashTableV2", "MutableHashTableV2")
# The resources of these outlive a call, so they are made once, and each function captures them.
_HANDLE_OPS = ("VarHandleOp", *_TABLE_OPS)


def _spec_of(info: Any, key: str) -> Any:
    if info.HasField("composite_tensor"):
        return structures.decode_spec(info.composite_tensor.type_spec)
    shape, dtype = structures.shape_from(info.tensor_shape), dtypes.as_dtype(info.dtype % 100)
    if info.HasField("coo_sparse"):
        return SparseTensorSpec(shape, dtype)
    return TensorSpec(shape, dtype, key)


def _names_of(infos: Any) -> list[str]:
    """Those of the tensors, in the order of a flat dictionary."""
    names = []
    for info in (infos[key] for key in sorted(infos)):
        if info.HasField("composite_tensor"):
            names += [part.name for part in info.composite_tensor.components]
        elif info.HasField("coo_sparse"):
            sparse = info.coo_sparse
            names += [sparse.indices_tensor_name, sparse.values_tensor_name]
            names.append(sparse.dense_shape_tensor_name)
        else:
            names.append(info.name)
    return names


class GraphLoader:
    def __init__(self, file: ModelFile) -> None:
        self._file, self._meta = file, file.meta_graph
        self._library = Library(self._meta.graph_def)
        self._nodes = {node.name: node for node in self._meta.graph_def.node}
        self._handles: dict[tuple[bool, bytes], Tensor] = {}
        listed = [AssetFileDef.FromString(x.value) for x in self._listed("saved_model_assets")]
        self._assets = {
            parse_name(asset.tensor_info.name): Asset(file.asset_path(asset.filename))
            for asset in self._meta.asset_file_def or listed
        }

    def load(self) -> LoadedObject:
        saver = self._meta.saver_def
        restore = [saver.restore_op_name] if saver.restore_op_name else []
        filename = [saver.filename_tensor_name] if restore else []
        described = {
            name: self._meta.signature_def[name]
            for name in sorted(self._meta.signature_def)
            if name not in (model_file.INIT_SIGNATURE, _TRAIN_SIGNATURE)
        }
        parts = [self._part(_names_of(x.inputs), _names_of(x.outputs)) for x in described.values()]
        parts += [self._part(filename, restore), self._part([], self._initializers())]
        self._library.check_ops(node for part in parts for node in part)

        prefix = convert(model_file.variables_prefix(self._file.folder))
        self._run(dict.fromkeys(filename, prefix), restore)
        self._run({}, self._initializers())
        root = LoadedObject()
        vars(root).update(
            variables=self._variables(),
            asset_paths=list(self._assets.values()),
            signatures=SignatureMap(
                {name: self._signature(name, x) for name, x in described.items()}
            ),
        )
        return root

    def _listed(self, collection: str) -> list[Any]:
        if collection not in self._meta.collection_def:
            return []
        found = self._meta.collection_def[collection]
        kind = found.WhichOneof("kind")
        return [] if kind is None else list(getattr(found, kind).value)

    def _initializers(self) -> list[str]:
        if model_file.INIT_SIGNATURE in self._meta.signature_def:
            return _names_of(self._meta.signature_def[model_file.INIT_SIGNATURE].outputs)
        names = self._listed(model_file.INIT_COLLECTION) or self._listed("legacy_init_op")
        return [str(name) for name in names]

    def _part(self, feeds: list[str], roots: list[str]) -> list[Any]:
        """The nodes that `roots` need, given `feeds` and the assets, in the graph's order."""
        fed = {*map(parse_name, feeds), *self._assets}
        needed, queue = set(), list(roots)
        for name, index in map(parse_name, queue):
            if (name, max(index, 0)) not in fed and name not in needed:
                needed.add(name)
                queue += self._nodes[name].input
        return [node for name, node in self._nodes.items() if name in needed]

    def _add(self, fed: dict[str, Tensor], fetches: list[str], targets: list[str]) -> list[Tensor]:
        """Adds a part of the graph to the function that is being traced."""
        given = {output: convert(asset) for output, asset in self._assets.items()}
        given |= {parse_name(name): tensor for name, tensor in fed.items()}
        nodes, outer = [], {}
        for node in self._part(list(fed), fetches + targets):
            if node.op in _HANDLE_OPS:
                given[node.name, 0] = self._handle_of(node)
                continue
            if node.op in _REFERENCE_OPS:
                outer[node.name] = self._handle_of(node)
            nodes.append(node)
        results = [
            NodeDef(name=f"_result/{i}", op="Identity", input=[name])
            for i, name in enumerate(fetches)
        ]
        kept = {node.name for node in nodes}
        copies = []
        for node in *nodes, *results:
            copy = NodeDef(name=node.name, op=node.op, attr=node.attr)
            for reference in node.input:
                name, index = output = parse_name(reference)
                if output in given:
                    copy.input.append(f"_outer/{name}/{index}")
                    outer[copy.input[-1]] = given[output]
                elif index >= 0 or name in kept:  # There is no need to wait for what is given.
                    copy.input.append(reference)
            copies.append(copy)
        return self._library.add_nodes(copies, outer, [f"{node.name}:0" for node in results])

    def _run(self, fed: dict[str, Tensor], targets: list[str]) -> None:
        LoadedTrace(self._file, "load", lambda _: self._add(fed, [], targets), ((), {}), [])()

    def _signature(self, name: str, described: Any) -> LoadedTrace:
        feeds, fetches = _names_of(described.inputs), _names_of(described.outputs)

        def body(arguments: list[Tensor]) -> list[Tensor]:
            return self._add(dict(zip(feeds, arguments, strict=True)), fetches, [])

        inputs = {key: _spec_of(info, key) for key, info in described.inputs.items()}
        outputs = {key: _spec_of(described.outputs[key], key) for key in sorted(described.outputs)}
        trace = LoadedTrace(self._file, name, body, ((), inputs), outputs)
        trace._keywords = list(inputs) if len(nest.flatten(inputs)) == 1 else []
        trace._import()
        return trace

    @staticmethod
    def _key_of(node: Any) -> tuple[bool, bytes]:
        """Nodes with the same `shared_name` stand for one resource."""
        return node.op in _TABLE_OPS, node.attr["shared_name"].s or node.name.encode()

    def _handle_of(self, node: Any) -> Tensor:
        key = self._key_of(node)
        if key not in self._handles:
            with building(None):
                self._handles[key] = _new_resource(node)
        return self._handles[key]

    def _variables(self) -> list[Variable]:
        """Makes a `tf.Variable` of each that has a value by now. Signatures then use those."""
        variables = {}
        for serialized in self._listed("variables") + self._listed("local_variables"):
            described = VariableDef.FromString(serialized)
            node = self._nodes[parse_name(described.variable_name)[0]]
            key = self._key_of(node)
            handle = self._handles.get(key)
            if handle is None or key in variables or not apply("VarIsInitializedOp", handle):
                continue
            value = apply("ReadVariableOp", handle, dtype=type_attr(node, "dtype")._number)
            variables[key] = Variable(value, described.trainable, name=node.name)
            self._handles[key] = variables[key].handle
        return list(variables.values())


def _new_resource(node: Any) -> Tensor:
    if node.op in _TABLE_OPS:
        types = {name: type_attr(node, name)._number for name in ("key_dtype", "value_dtype")}
        attrs: dict[str, Any] = types
    else:
        # The first kind of variable had a scalar shape where it was unknown.
        shape = structures.shape_from(node.attr["shape"].shape)._dims
        attrs = {"dtype": type_attr(node, "dtype")._number}
        attrs["shape"] = None if node.op == "Variable" and shape == () else shape
    return apply(node.op if node.op in _TABLE_OPS else "VarHandleOp", **attrs)
