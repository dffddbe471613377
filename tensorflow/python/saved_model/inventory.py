"""Lists all that goes into a SavedModel: objects, their functions, and what those capture."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any

from tensorflow.python import _native
from tensorflow.python.checkpoint import containers, tracking
from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.function import Function
from tensorflow.python.framework import dtypes, logger, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.framework.trackable import Saveable, Trackable
from tensorflow.python.ops import variables
from tensorflow.python.ops.resources import Asset, TrackableResource
from tensorflow.python.saved_model import signatures, structures
from tensorflow.python.saved_model.objects import SignatureMap

_KERAS_LOOPS = ("train_function", "test_function", "predict_function")


def _resource_functions(resource: TrackableResource) -> dict[str, Function]:
    def create() -> Any:
        return resource._create_resource()

    def initialize() -> int:
        resource._initialize()
        return 1

    def destroy() -> int:
        return 1  # A resource ends with its last handle.

    found = {"_create_resource": create, "_initialize": initialize, "_destroy_resource": destroy}
    return {name: Function(function, [], autograph=False) for name, function in found.items()}


def _state_functions(holder: Saveable) -> tuple[ConcreteFunction, ConcreteFunction]:
    """The functions with which a loaded model saves and restores the state of a resource."""
    parts = holder._save_parts()

    def save(checkpoint_key: Tensor) -> list[dict[str, Any]]:
        return [
            {"name": checkpoint_key + suffix, "tensor": part, "slice_spec": ""}
            for suffix, part in holder._save_parts().items()
        ]

    def restore(*restored: Tensor) -> int:
        holder._prepare_restore(*restored)()
        return 1

    specs = [TensorSpec(None, part.dtype) for part in parts.values()]
    return (
        Function(save, autograph=False).get_concrete_function(TensorSpec([], dtypes.string)),
        Function(restore, autograph=False).get_concrete_function(*specs),
    )


def _functions_in(value: Any) -> dict[str, Any]:
    value = containers.original(value)
    items: dict[Any, Any] = {}
    if isinstance(value, Trackable):
        for name in dir(type(value)):
            if isinstance(inspect.getattr_static(type(value), name, None), Function):
                items[name] = getattr(value, name)
        items |= tracking.attributes(value)
        if hasattr(type(value), "make_train_function"):  # A Keras model's loops are not for saving.
            items = {name: x for name, x in items.items() if name not in _KERAS_LOOPS}
    elif isinstance(value, Mapping):
        items = dict(value)
    elif isinstance(value, (list, tuple)):
        items = {str(i): item for i, item in enumerate(value)}
    found = {name: signatures.as_function(x) for name, x in items.items() if isinstance(name, str)}
    return {name: function for name, function in found.items() if function is not None}


def _children(value: Any) -> dict[str, Any]:
    found = tracking.children(value) | _functions_in(value)
    if isinstance(value, TrackableResource):
        found |= _resource_functions(value)
    return found


def parameters_of(function: Function) -> inspect.Signature:
    return inspect.signature(function._callable())


def _spec(value: Any) -> Any:
    return TensorSpec.from_tensor(value) if isinstance(value, Tensor) else value


@dataclasses.dataclass
class SavedTrace:
    """A concrete function, with messages that describe its arguments and results."""

    function: ConcreteFunction
    arguments: Any
    results: Any
    bound: list[int] = dataclasses.field(default_factory=list)  # The objects that it captures.


class Inventory:
    """The objects go by their numbers, which are their places in `objects`. The root is the first.

    Attributes:
        children: for each object, the numbers of its children by name.
        traces: all concrete functions.
        traces_of: those of each `tf.function`.
        state_functions: the numbers of those that save and restore a resource.
    """

    def __init__(self, root: Any, given_signatures: Any) -> None:
        self.objects: list[Any] = []
        self.children: list[dict[str, int]] = []
        self.traces: dict[ConcreteFunction, SavedTrace] = {}
        self.traces_of: dict[int, list[ConcreteFunction]] = {}
        self.state_functions: dict[int, list[int]] = {}
        self._numbers: dict[int, int] = {}

        # Tracing may create variables, so all is traced before the objects are listed for good.
        self.signatures = signatures.canonical(given_signatures, root, _children(root))
        for _, value in tracking.paths(root):
            for function in _functions_in(value).values():
                if isinstance(function, Function):
                    function._list_all_concrete_functions()
        if not isinstance(_children(root).get("signatures", SignatureMap({})), SignatureMap):
            raise ValueError("The attribute `signatures` is kept for the model's own. Rename it.")
        self._add(root)
        for number, value in enumerate(self.objects):
            children = _children(value)
            if number == 0:
                children["signatures"] = SignatureMap(self.signatures)
            self.children.append({name: self._add(child) for name, child in children.items()})
            self._add_traces(number, value)
        self._bind_captures()

    def _add(self, value: Any) -> int:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return self._numbers[id(value)]

    def number_of(self, value: Any) -> int:
        return self._numbers[id(value)]

    def _add_traces(self, number: int, value: Any) -> None:
        if isinstance(value, ConcreteFunction):
            self._describe(value, {})
        elif isinstance(value, Function):
            self.traces_of[number] = []
            parameters = parameters_of(value).parameters.values()
            named = [x for x in parameters if x.kind == x.KEYWORD_ONLY and x.default is not x.empty]
            for trace in value._list_all_concrete_functions():
                try:
                    self._describe(trace, {x.name: x.default for x in named})
                    self.traces_of[number].append(trace)
                except structures.NotEncodableError as error:
                    logger.get_logger().warning("A trace of %s is left out: %s.", trace.name, error)
        elif isinstance(value, Saveable):
            if not isinstance(value, TrackableResource):
                raise NotImplementedError(
                    f"A {type(value).__name__} is not supported in a SavedModel. Save it with "
                    "tf.train.Checkpoint."
                )
            self.state_functions[number] = [self._add(x) for x in _state_functions(value)]

    def _describe(self, trace: ConcreteFunction, defaults: dict[str, Any]) -> None:
        args, kwargs = trace.structured_input_signature
        arguments = structures.encode((args, defaults | kwargs))
        results = structures.encode(nest.map_leaves(_spec, trace.structured_outputs))
        self.traces[trace] = SavedTrace(trace, arguments, results)

    def _bind_captures(self) -> None:
        owners = {}
        for number, value in enumerate(self.objects):
            if isinstance(value, variables.Variable):
                owners[_native.value_id(value._handle)] = number
            elif isinstance(value, TrackableResource):
                owners[_native.value_id(value.resource_handle._handle)] = number
            elif isinstance(value, Asset):
                owners[_native.value_id(convert(value)._handle)] = number
        for trace in self.traces.values():
            for tensor in trace.function.captured_inputs:
                key = _native.value_id(tensor._handle)
                if key not in owners:
                    _check_is_constant(tensor, trace.function)
                    owners[key] = self._add(tensor)
                    self.children.append({})
                trace.bound.append(owners[key])


def _check_is_constant(tensor: Tensor, function: ConcreteFunction) -> None:
    # Other strings become constants of the graph, so one that is captured is an asset's path.
    if tensor.dtype not in (dtypes.resource, dtypes.variant, dtypes.string):
        return
    variable = variables.by_handle_id.get(_native.value_id(tensor._handle))
    what = "a table, asset or dataset" if variable is None else f"the variable '{variable.name}'"
    raise AssertionError(
        f"Tried to export a function which references an 'untracked' resource: {function.name} "
        f"uses {what}. Assign it to an attribute of the object that is saved."
    )
