"""tf.saved_model.save."""

from __future__ import annotations

import inspect
import keyword
import os
import sys
from collections.abc import Mapping
from typing import Any

from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python import _native
from tensorflow.python.checkpoint import bundle, object_graph
from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.function import Function
from tensorflow.python.framework import errors, nest
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.trackable import Saveable, Trackable
from tensorflow.python.io import files, paths
from tensorflow.python.ops.resources import Asset, TrackableResource
from tensorflow.python.ops.variables import Variable
from tensorflow.python.saved_model import model_file, objects, structures
from tensorflow.python.saved_model.inventory import Inventory, parameters_of
from tensorflow.python.saved_model.serving_graph import ServingGraph

SERVING = "serve"


class SaveOptions:
    """Options of `save`. Only `extra_tags` may differ from its default.

    Gradient functions are never saved, whatever `experimental_custom_gradients` says.
    """

    def __init__(
        self,
        namespace_whitelist: None = None,
        save_debug_info: bool = False,
        function_aliases: None = None,
        experimental_debug_stripper: bool = False,
        experimental_io_device: None = None,
        experimental_variable_policy: None = None,
        experimental_custom_gradients: bool = True,
        experimental_image_format: bool = False,
        experimental_skip_saver: bool = False,
        experimental_sharding_callback: None = None,
        extra_tags: list[str] | None = None,
    ) -> None:
        errors.reject_unsupported(
            "tf.saved_model.SaveOptions",
            namespace_whitelist=namespace_whitelist,
            save_debug_info=save_debug_info,
            function_aliases=function_aliases,
            experimental_debug_stripper=experimental_debug_stripper,
            experimental_io_device=experimental_io_device,
            experimental_variable_policy=experimental_variable_policy,
            experimental_image_format=experimental_image_format,
            experimental_skip_saver=experimental_skip_saver,
            experimental_sharding_callback=experimental_sharding_callback,
        )
        self._extra_tags = list(extra_tags or ())


def _default(value: Any) -> Any:
    """A default that cannot be written is that of no saved trace, so any other value will do."""
    try:
        structures.encode(value)
    except structures.NotEncodableError:
        return None
    return value


def _spec_message(fields: dict[str, Any], input_signature: Any) -> dict[str, Any]:
    """A `FunctionSpec`, given some fields of the result of `inspect.getfullargspec`."""
    empty = inspect.FullArgSpec([], None, None, None, [], None, {})
    return {
        "fullargspec": structures.encode(empty._replace(**fields)),
        "input_signature": structures.encode(input_signature),
    }


def _function_spec(function: Function) -> dict[str, Any]:
    parameters = list(parameters_of(function).parameters.values())
    positional = [x for x in parameters if x.kind <= x.POSITIONAL_OR_KEYWORD]
    named = [x for x in parameters if x.kind == x.KEYWORD_ONLY]
    fields = {
        "args": [x.name for x in positional],
        "varargs": next((x.name for x in parameters if x.kind == x.VAR_POSITIONAL), None),
        "varkw": next((x.name for x in parameters if x.kind == x.VAR_KEYWORD), None),
        "defaults": tuple(_default(x.default) for x in positional if x.default is not x.empty),
        "kwonlyargs": [x.name for x in named],
        "kwonlydefaults": {x.name: _default(x.default) for x in named if x.default is not x.empty},
    }
    return _spec_message(fields, function.input_signature)


def _bare_function(function: ConcreteFunction, name: str) -> dict[str, Any]:
    keywords = [
        spec.name or key
        for key, form in function._specs.items()
        for spec in nest.flatten(form, True)
        if isinstance(spec, TensorSpec)
    ]
    names, count = list(function._specs), function._positional
    named = [key for key in names[count:] if key.isidentifier() and not keyword.iskeyword(key)]
    rest = "kwargs" if count + len(named) < len(names) else None
    fields = {"args": names[:count], "kwonlyargs": named, "varkw": rest}
    # The order of several named arguments is nothing to rely on.
    by_position = len(keywords) if count or len(keywords) == 1 else 0
    return {
        "concrete_function_name": name,
        "argument_keywords": keywords,
        "allowed_positional_arguments": by_position,
        "function_spec": _spec_message(fields, None),
    }


def _identifier(value: Any) -> str:
    kinds = {
        objects.SignatureMap: objects.SIGNATURE_MAP,
        Trackable: "_generic_user_object",
        Mapping: objects.DICT,
        list: objects.LIST,
        tuple: objects.TUPLE,
    }
    return next((x for kind, x in kinds.items() if isinstance(value, kind)), kinds[Trackable])


def _kind_of(number: int, inventory: Inventory, graph: ServingGraph, assets: list[int]) -> Any:
    """The field of a `SavedObject` that says what it is."""
    value = inventory.objects[number]
    if isinstance(value, Variable):
        described = {
            "dtype": value.dtype._number,
            "shape": structures.shape_fields(value.shape),
            "trainable": value.trainable,
            "synchronization": value.synchronization.value,
            "aggregation": value.aggregation.value,
            "name": value._name,
        }
        return {"variable": described}
    if isinstance(value, Function):
        names = [graph.function_names[trace] for trace in inventory.traces_of[number]]
        return {"function": {"concrete_functions": names, "function_spec": _function_spec(value)}}
    if isinstance(value, ConcreteFunction):
        return {"bare_concrete_function": _bare_function(value, graph.function_names[value])}
    if isinstance(value, Asset):
        return {"asset": {"asset_file_def_index": assets.index(number)}}
    if isinstance(value, Tensor):
        return {"constant": {"operation": graph.tensors[number].op.name}}
    if isinstance(value, TrackableResource):
        return {"resource": {}}
    version = {"producer": 1, "min_consumer": 1}
    return {"user_object": {"identifier": _identifier(value), "version": version}}


def _describe_objects(inventory: Inventory, graph: ServingGraph, assets: list[int]) -> None:
    described = graph.meta_graph.object_graph_def
    for number, value in enumerate(inventory.objects):
        node = described.nodes.add(**_kind_of(number, inventory, graph, assets))
        for name, child in inventory.children[number].items():
            node.children.add(node_id=child, local_name=name)
        if isinstance(value, Saveable):
            pair = node.saveable_objects[value._state_name]
            pair.save_function, pair.restore_function = inventory.state_functions[number]
    for function, trace in inventory.traces.items():
        saved = described.concrete_functions[graph.function_names[function]]
        saved.bound_inputs.extend(trace.bound)
        saved.canonicalized_input_signature.CopyFrom(trace.arguments)
        saved.output_signature.CopyFrom(trace.results)


def _asset_names(inventory: Inventory) -> tuple[dict[int, str], dict[str, str]]:
    """The name for each asset's number, and the file that each name is a copy of."""
    names: dict[int, str] = {}
    sources: dict[str, str] = {}
    for number, value in enumerate(inventory.objects):
        if isinstance(value, Asset):
            name = base = os.path.basename(value._path)
            count = 0
            while sources.setdefault(name, value._path) != value._path:
                count += 1
                name = f"{base}_{count}"
            names[number] = name
    return names, sources


def save(
    obj: Any, export_dir: Any, signatures: Any = None, options: SaveOptions | None = None
) -> None:
    """Writes `obj` as a SavedModel, with the variables, tables, assets and functions it leads to.

    A function is saved with the traces that it has, or with the one for its `input_signature`.
    `signatures` are the functions for serving: one, or several by name.

    >>> import tempfile
    >>> model = tf.Module()
    >>> model.scale = tf.Variable(2.0)
    >>> model.serve = tf.function(lambda x: model.scale * x, input_signature=[tf.TensorSpec(None)])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     tf.saved_model.save(model, folder)
    ...     float(tf.saved_model.load(folder).serve(3.0))
    6.0
    """
    if not isinstance(obj, (Trackable, Variable)):
        raise ValueError(f"Expected an object such as a tf.Module to save, not {type(obj)}.")
    if _native.is_tracing():
        raise AssertionError("tf.saved_model.save works only eagerly, not in a function or graph.")
    with building(None):
        inventory = Inventory(obj, signatures)
        assets, sources = _asset_names(inventory)
        contents = object_graph.Contents(obj)
        graph = ServingGraph(inventory, assets, contents)
    _describe_objects(inventory, graph, list(assets))
    info = graph.meta_graph.meta_info_def
    info.tags.extend([SERVING, *(options._extra_tags if options else ())])
    info.tensorflow_version = sys.modules["tensorflow"].__version__
    info.tensorflow_git_version = f"tfci-tensorflow {_native.version()}"
    model = SavedModel(
        saved_model_schema_version=model_file.SCHEMA_VERSION, meta_graphs=[graph.meta_graph]
    ).SerializeToString(deterministic=True)

    # Nothing is written until all is known to work. The assets may be those of this very folder.
    copies = {name: files.read(source) for name, source in sources.items()}
    folder = os.fsdecode(export_dir)
    for name in "assets", "variables":
        paths.makedirs(paths.join(folder, name))
    for name, data in copies.items():
        files.write_atomically(paths.join(folder, "assets", name), [data])
    bundle.write(model_file.variables_prefix(folder), contents.tensors)
    files.remove_if_present(paths.join(folder, "fingerprint.pb"))  # That of an earlier model.
    # This comes last, since servers take the file as the sign that the model is whole.
    files.write_atomically(paths.join(folder, model_file.BINARY_NAME), [model])
