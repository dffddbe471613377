"""A checkpoint's graph of objects, and the values that are saved under the paths in it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.core.protobuf import trackable_object_graph_pb2
from tensorflow.python.checkpoint import bundle, tracking
from tensorflow.python.framework import errors
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.trackable import Saveable
from tensorflow.python.ops.variables import Variable

_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"


def _state_name(holder: Variable | Saveable) -> str:
    return "VARIABLE_VALUE" if isinstance(holder, Variable) else holder._state_name


class Contents:
    """What a checkpoint of `root` holds.

    Attributes:
        tensors: all that is written, by key.
        keys: each object that has a state, with the keys of that.
    """

    def __init__(self, root: Any) -> None:
        objects = tracking.paths(root)
        number = {id(value): i for i, (_, value) in enumerate(objects)}
        graph = trackable_object_graph_pb2.TrackableObjectGraph()
        self.tensors: dict[str, Tensor] = {}
        self.keys: list[tuple[Variable | Saveable, list[str]]] = []
        for path, value in objects:
            node = graph.nodes.add()
            for name, child in tracking.children(value).items():
                node.children.add(node_id=number[id(child)], local_name=name)
            if tracking.has_state(value):
                self._add_state(path, value, node)
        self.tensors[_GRAPH_KEY] = convert(graph.SerializeToString())

    def _add_state(self, path: tuple[str, ...], holder: Variable | Saveable, node: Any) -> None:
        escaped = "/".join(name.replace(".", "..").replace("/", ".S") for name in path)
        key = f"{escaped}/.ATTRIBUTES/{_state_name(holder)}"
        attribute = node.attributes.add(name=_state_name(holder), checkpoint_key=key)
        if isinstance(holder, Variable):
            attribute.full_name = holder.name.removesuffix(":0")
            parts = {key: holder.read_value()}
        else:
            parts = {key + suffix: part for suffix, part in holder._save_parts().items()}
        self.tensors |= parts
        self.keys.append((holder, list(parts)))


def save(root: Any, prefix: str) -> None:
    bundle.write(prefix, Contents(root).tensors)


class Saved:
    """A checkpoint in memory. Its first node is the root."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.values = bundle.read(prefix)
        graph = self.values.pop(_GRAPH_KEY, None)
        if graph is None:
            message = f"'{prefix}' was saved by name, by a v1 Saver. Use tf.train.load_variable."
            raise errors.UnimplementedError(None, None, message)
        path = f"{prefix}.index"
        kind = trackable_object_graph_pb2.TrackableObjectGraph
        self.nodes: Any = bundle.parse(kind, graph.numpy(), path).nodes
        numbers = [0, *(child.node_id for node in self.nodes for child in node.children)]
        if not all(0 <= number < len(self.nodes) for number in numbers):
            raise bundle.damaged(path, "its graph of objects is not whole")

    def key_for(self, number: int, holder: Variable | Saveable) -> str | None:
        """The key of the node's value for such an object, or None if it was of another kind."""
        keys: list[str] = [attribute.checkpoint_key for attribute in self.nodes[number].attributes]
        own = [key for key in keys if key.endswith(f"/{_state_name(holder)}")]
        if not own and isinstance(holder, Saveable):
            # TensorFlow saves an iterator as a variant, of whose key the node has only the start.
            variants = (key for key, value in self.values.items() if value is None)
            own = [key for key in variants if key.startswith(tuple(keys))]
        return own[0] if own else None

    def parts_of(self, key: str) -> list[str]:
        """The keys of a state's tensors. A table has KEY-keys and KEY-values."""
        if key in self.values:
            return [key]
        return sorted(name for name in self.values if name.startswith(f"{key}-"))

    def prepare(self, key: str, holder: Variable | Saveable) -> Callable[[], object]:
        """Fails unless the value fits, and returns the function that restores it."""
        found = [self.values[part] for part in self.parts_of(key)]
        if not found:
            raise bundle.damaged(f"{self.prefix}.index", f"it lacks '{key}'")
        values = [value for value in found if value is not None]
        if len(values) < len(found):
            raise bundle.unreadable(key, self.prefix)
        if isinstance(holder, Variable):
            self._check_fit(key, values[0], holder)
            return functools.partial(holder.assign, values[0])
        try:
            return holder._prepare_restore(*values)
        except errors.OpError as error:
            message = f"'{key}' in '{self.prefix}': {error.message}"
            raise errors.from_code(error.error_code, message) from None

    def _check_fit(self, key: str, value: Tensor, variable: Variable) -> None:
        message = (
            f"'{key}' in '{self.prefix}' is {value.dtype.name} of shape {value.shape}, but the "
            f"variable '{variable.name}' is {variable.dtype.name} of shape {variable.shape}."
        )
        if value.dtype is not variable.dtype:
            raise errors.InvalidArgumentError(None, None, message)
        if not variable.shape.is_compatible_with(value.shape):
            raise ValueError(message)
