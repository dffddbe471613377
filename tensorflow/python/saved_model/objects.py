"""Rebuilds the objects of a model that TensorFlow 2 saved."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tensorflow.python import commands
from tensorflow.python.checkpoint import bundle
from tensorflow.python.checkpoint.object_graph import Saved
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.trackable import Saveable, Trackable
from tensorflow.python.ops.resources import Asset, TrackableResource
from tensorflow.python.ops.variables import Variable
from tensorflow.python.saved_model import functions, structures
from tensorflow.python.saved_model.functions import LoadedFunction, LoadedTrace
from tensorflow.python.saved_model.library import Library
from tensorflow.python.saved_model.model_file import ModelFile, variables_prefix

LIST, TUPLE, DICT = (f"trackable_{kind}_wrapper" for kind in ("list", "tuple", "dict"))
SIGNATURE_MAP = "signature_map"
_LONGEST_LIST = 1 << 24


class LoadedObject(Trackable):
    """It has the variables, functions and other objects of the one that was saved."""


class _CallableObject(LoadedObject):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class SignatureMap(Mapping[str, Any]):
    """A model's signatures, by name. It cannot be changed."""

    def __init__(self, signatures: dict[str, Any]) -> None:
        self._signatures = signatures

    def __getitem__(self, key: str) -> Any:
        return self._signatures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._signatures)

    def __len__(self) -> int:
        return len(self._signatures)

    def __repr__(self) -> str:
        return f"_SignatureMap({self._signatures})"


class _SaveableResource(TrackableResource, Saveable):
    """A resource whose contents are in the checkpoint, such as a mutable table."""

    def adopt(self, name: str, save: LoadedTrace, restore: LoadedTrace) -> None:
        self._state_name = name
        # Within a function, they do not count as its children.
        self._calls: Callable[[], tuple[LoadedTrace, LoadedTrace]] = lambda: (save, restore)

    def _save_parts(self) -> dict[str, Tensor]:
        save = self._calls()[0]
        with building(None):  # The names are needed even while a function is traced.
            suffixes = [part["name"].numpy().decode() for part in save("")]
        return dict(zip(suffixes, (part["tensor"] for part in save("")), strict=True))

    def _prepare_restore(self, *saved: Tensor) -> Callable[[], object]:
        return functools.partial(self._calls()[1]._call_flat, [x._handle for x in saved])


class ObjectLoader:
    def __init__(self, file: ModelFile) -> None:
        self._file = file
        self._library = Library(file.meta_graph.graph_def)
        self._nodes = file.meta_graph.object_graph_def.nodes
        self._objects: dict[int, Any] = {}

    def load(self) -> Any:
        self._library.check_ops(functions=self._functions_in_use())
        saved = Saved(variables_prefix(self._file.folder))
        places = self._places_in(saved)
        for number, node in enumerate(self._nodes):
            if node.registered_saver:
                raise NotImplementedError(f"the saver {node.registered_saver!r} is not supported.")
            if node.HasField("variable"):
                self._objects[number] = _variable(node.variable, saved, places.get(number))
            else:
                self._objects[number] = self._create(node)
        for number, node in enumerate(self._nodes):
            self._link(self._objects[number], node)
        resources = {n: x for n, x in self._objects.items() if isinstance(x, TrackableResource)}
        for resource in resources.values():
            _ = resource.resource_handle
        for number, resource in resources.items():
            if isinstance(resource, _SaveableResource):
                saved.prepare(_key_of(resource, saved, places.get(number)), resource)()
        for resource in resources.values():
            resource._initialize()
        root = self._objects[0]
        for signature in _signatures_of(root).values():
            signature._import()
        return root

    def _functions_in_use(self) -> list[str]:
        """Those of the signatures and resources. A model with no signature uses those of its root."""
        root = {edge.local_name: self._nodes[edge.node_id] for edge in self._nodes[0].children}
        has_signatures = "signatures" in root and root["signatures"].children
        holders = [root["signatures"] if has_signatures else self._nodes[0]]
        holders += [node for node in self._nodes if node.HasField("resource")]
        names = []
        for holder in holders:
            for edge in holder.children:
                node = self._nodes[edge.node_id]
                if edge.local_name != "_destroy_resource":
                    names += node.function.concrete_functions
                if node.HasField("bare_concrete_function"):
                    names.append(node.bare_concrete_function.concrete_function_name)
        return names

    def _places_in(self, saved: Saved) -> dict[int, int]:
        """For each object, its number in the checkpoint. The two graphs have the same paths."""
        places, queue = {0: 0}, [0]
        for number in queue:
            theirs = {x.local_name: x.node_id for x in saved.nodes[places[number]].children}
            for edge in self._nodes[number].children:
                if edge.local_name in theirs and edge.node_id not in places:
                    places[edge.node_id] = theirs[edge.local_name]
                    queue.append(edge.node_id)
        for number in queue:  # An optimizer's variables hang on those that it trains.
            slots = {
                (slot.original_variable_node_id, slot.slot_name): slot.slot_variable_node_id
                for slot in saved.nodes[places[number]].slot_variables
            }
            for slot in self._nodes[number].slot_variables:
                key = places.get(slot.original_variable_node_id), slot.slot_name
                if key in slots:
                    places[slot.slot_variable_node_id] = slots[key]
        return places

    def _create(self, node: Any) -> Any:
        kind = node.WhichOneof("kind")
        if kind == "function":
            spec = node.function.function_spec
            parameters = functions.parameters_from(spec)
            traces = [self._trace(name, parameters) for name in node.function.concrete_functions]
            return LoadedFunction(traces, parameters, structures.decode(spec.input_signature))
        if kind == "bare_concrete_function":
            bare = node.bare_concrete_function
            parameters = functions.parameters_from(bare.function_spec)
            trace = self._trace(bare.concrete_function_name, parameters)
            trace._keywords = bare.argument_keywords[: bare.allowed_positional_arguments]
            return trace
        if kind == "asset":
            asset = self._file.meta_graph.asset_file_def[node.asset.asset_file_def_index]
            return Asset(self._file.asset_path(asset.filename))
        if kind == "constant":
            return Tensor(commands.tensor_from_proto(self._constants[node.constant.operation]))
        if kind == "resource":
            return _SaveableResource() if node.saveable_objects else TrackableResource()
        containers: dict[str, Any] = {
            LIST: [],
            TUPLE: [],
            DICT: {},
            SIGNATURE_MAP: SignatureMap({}),
        }
        if node.user_object.identifier in containers:
            return containers[node.user_object.identifier]
        is_callable = any(edge.local_name == "__call__" for edge in node.children)
        return _CallableObject() if is_callable else LoadedObject()

    @functools.cached_property
    def _constants(self) -> dict[str, bytes]:
        nodes = (node for node in self._file.meta_graph.graph_def.node if node.op == "Const")
        return {node.name: node.attr["value"].tensor.SerializeToString() for node in nodes}

    def _link(self, parent: Any, node: Any) -> None:
        children = {edge.local_name: self._objects[edge.node_id] for edge in node.children}
        if isinstance(parent, list):
            # Items that no checkpoint follows were not saved, and leave gaps.
            items = {int(name): child for name, child in children.items() if name.isdecimal()}
            length = max(items, default=-1) + 1
            if length > _LONGEST_LIST:
                raise ValueError(f"a list has {length} items")
            parent += map(items.get, range(length))
        elif isinstance(parent, dict):
            parent.update(children)
        elif isinstance(parent, SignatureMap):
            if not all(isinstance(child, LoadedTrace) for child in children.values()):
                raise ValueError("a signature is no function")
            parent._signatures.update(children)
        elif isinstance(parent, LoadedObject):
            vars(parent).update(children)
        elif isinstance(parent, TrackableResource):
            self._link_resource(parent, node, children)
        elif isinstance(parent, Variable) and "signatures" in children:
            vars(parent)["signatures"] = children["signatures"]

    def _link_resource(self, resource: Any, node: Any, children: dict[str, Any]) -> None:
        for name in "_create_resource", "_initialize":
            if not isinstance(children[name], LoadedFunction):
                raise ValueError(f"the {name} of a resource is no function")
        vars(resource).update(children, _resource_handle=None)
        if len(node.saveable_objects) > 1:
            raise NotImplementedError("a resource with several saved states is not supported.")
        for name, pair in node.saveable_objects.items():
            calls = [self._objects[pair.save_function], self._objects[pair.restore_function]]
            # Older versions wrote each as a function with one trace.
            traces = [
                x.concrete_functions[0] if isinstance(x, LoadedFunction) else x for x in calls
            ]
            if not all(isinstance(trace, LoadedTrace) for trace in traces):
                raise ValueError("a resource has no functions that save and restore it")
            resource.adopt(name, *traces)

    def _trace(self, name: str, parameters: inspect.Signature) -> LoadedTrace:
        described = self._file.meta_graph.object_graph_def.concrete_functions
        if name not in described:
            raise KeyError(name)
        saved = described[name]

        def body(arguments: list[Tensor]) -> list[Tensor]:
            bound = [_as_tensor(self._objects[number]) for number in saved.bound_inputs]
            return self._library.add_call(name, arguments + bound)

        arguments = structures.decode(saved.canonicalized_input_signature)
        results = structures.decode(saved.output_signature)
        return LoadedTrace(self._file, name, body, arguments, results, parameters)


def _signatures_of(root: Any) -> Mapping[str, Any]:
    found = getattr(root, "signatures", None)
    return found if isinstance(found, SignatureMap) else {}


def _as_tensor(value: Any) -> Tensor:
    """What a function gets for an object that it captured."""
    if isinstance(value, Variable):
        return value.handle
    if isinstance(value, TrackableResource):
        # All handles are made first, so none is missing unless a resource is made of itself.
        if value._resource_handle is None:
            raise ValueError("a resource is needed before it is made")
        return value.resource_handle
    if not isinstance(value, (Asset, Tensor)):
        raise ValueError(f"a function has captured a {type(value).__name__}")
    return convert(value)


def _no_value(saved: Saved, what: str) -> Exception:
    return bundle.damaged(f"{saved.prefix}.index", f"it has no value that fits {what}")


def _key_of(resource: _SaveableResource, saved: Saved, place: int | None) -> str:
    key = None if place is None else saved.key_for(place, resource)
    if key is None:
        raise _no_value(saved, "one of the model's tables")
    return key


def _variable(described: Any, saved: Saved, place: int | None) -> Variable:
    attributes = () if place is None else saved.nodes[place].attributes
    value = saved.values.get(attributes[0].checkpoint_key) if attributes else None
    shape, dtype = structures.shape_from(described.shape), dtypes.as_dtype(described.dtype)
    if value is None or value.dtype is not dtype or not shape.is_compatible_with(value.shape):
        raise _no_value(saved, f"the variable '{described.name}'")
    return Variable(
        value,
        trainable=described.trainable,
        name=described.name,
        synchronization=described.synchronization,
        aggregation=described.aggregation,
        shape=shape,
    )
