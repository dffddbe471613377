"""Saves variables under the paths that lead to them, and matches such paths to a program's objects."""

from __future__ import annotations

import functools
from typing import Any

from tensorflow.core.protobuf import trackable_object_graph_pb2
from tensorflow.python.checkpoint import bundle, tracking
from tensorflow.python.framework import errors
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops.variables import Variable

_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
_VALUE = "VARIABLE_VALUE"


def _key(path: tuple[str, ...]) -> str:
    escaped = "/".join(name.replace(".", "..").replace("/", ".S") for name in path)
    return f"{escaped}/.ATTRIBUTES/{_VALUE}"


def save(root: Any, prefix: str) -> None:
    objects = tracking.paths(root)
    number = {id(value): i for i, (_, value) in enumerate(objects)}
    graph = trackable_object_graph_pb2.TrackableObjectGraph()
    tensors = {}
    for path, value in objects:
        node = graph.nodes.add()
        for name, child in tracking.children(value).items():
            node.children.add(node_id=number[id(child)], local_name=name)
        if isinstance(value, Variable):
            node.attributes.add(
                name=_VALUE, full_name=value.name.removesuffix(":0"), checkpoint_key=_key(path)
            )
            tensors[_key(path)] = value.read_value()
    bundle.write(prefix, tensors | {_GRAPH_KEY: convert(graph.SerializeToString())})


class LoadStatus:
    """What a restore has matched so far. It goes on matching objects that are created later."""

    def __init__(self, roots: list[Any], prefix: str | None) -> None:
        """Each of `roots` stands for the saved root. The last is the checkpoint itself."""
        self._root, self._prefix = roots[-1], prefix
        self._nodes: Any = []
        self._values: dict[str, Tensor] = {}
        self._unused: set[str] = set()
        self._matched: dict[int, Any] = {}  # By id; it keeps them alive, so that ids stay theirs.
        if prefix is not None:
            self._load(prefix)
            self._restore(0, *roots)

    def _load(self, prefix: str) -> None:
        self._values = bundle.read(prefix)
        if _GRAPH_KEY not in self._values:
            message = f"'{prefix}' was saved by name, by a v1 Saver. Use tf.train.load_variable."
            raise errors.UnimplementedError(None, None, message)
        path = f"{prefix}.index"
        self._nodes = bundle.parse(
            trackable_object_graph_pb2.TrackableObjectGraph,
            self._values.pop(_GRAPH_KEY).numpy(),
            path,
        ).nodes
        numbers = [0, *(child.node_id for node in self._nodes for child in node.children)]
        if not all(0 <= number < len(self._nodes) for number in numbers):
            raise bundle.damaged(path, "its graph of objects is not whole")
        self._unused = set(self._values)

    def _match(self, number: int, starts: tuple[Any, ...]) -> list[tuple[Any, Any, Any, str]]:
        """Each saved node that has a counterpart: the node, the object, its parent and its name there."""
        pairs = [(self._nodes[number], start, None, "") for start in starts]
        seen = set(map(id, starts))
        for node, value, _, _ in pairs:
            children = tracking.children(value)
            for edge in node.children:
                child = children.get(edge.local_name)
                if child is not None and id(child) not in seen and id(child) not in self._matched:
                    seen.add(id(child))
                    pairs.append((self._nodes[edge.node_id], child, value, edge.local_name))
        return pairs

    def _key_for(self, node: Any, variable: Variable) -> str | None:
        key: str | None = next(
            (a.checkpoint_key for a in node.attributes if a.name == _VALUE), None
        )
        if key is None:
            return None
        if key not in self._values:
            raise bundle.damaged(f"{self._prefix}.index", f"it lacks '{key}'")
        saved = self._values[key]
        if saved.dtype is not variable.dtype or not variable.shape.is_compatible_with(saved.shape):
            message = (
                f"'{key}' in '{self._prefix}' is {saved.dtype.name} of shape {saved.shape}, but the "
                f"variable '{variable.name}' is {variable.dtype.name} of shape {variable.shape}."
            )
            raise (
                ValueError(message)
                if saved.dtype is variable.dtype
                else errors.InvalidArgumentError(None, None, message)
            )
        return key

    def _restore(self, number: int, *starts: Any) -> Any:
        kept = starts[0]
        if id(kept) in self._matched:
            return kept
        pairs = self._match(number, starts)
        # All is checked before anything is changed.
        keys = [
            (self._key_for(node, value), value)
            for node, value, _, _ in pairs
            if isinstance(value, Variable)
        ]
        with building(None):
            for key, variable in keys:
                if key is not None:
                    variable.assign(self._values[key])
                    self._unused.discard(key)
                    self._matched[id(variable)] = variable
        # Children first, so that a container's stand-in is in its parent when that is copied in turn.
        for node, value, parent, name in reversed(pairs):
            present = tracking.children(value)
            pending: tracking.Pending = {
                edge.local_name: functools.partial(self._restore, edge.node_id)
                for edge in node.children
                if edge.local_name not in present
            }
            kept = tracking.await_children(value, pending)
            if kept is not value and parent is not None:
                tracking.replace_child(parent, name, kept)
        return kept

    def _fail(self, problem: str) -> None:
        raise AssertionError(f"{problem} (checkpoint: {self._prefix})")

    def assert_nontrivial_match(self) -> LoadStatus:
        """Fails unless some variable besides the save counter was restored."""
        if not self._matched.keys() - {id(tracking.children(self._root).get("save_counter"))}:
            self._fail("No variable was restored")
        return self

    def assert_existing_objects_matched(self) -> LoadStatus:
        """Fails unless each variable that exists by now was restored."""
        if self._prefix is None:
            self._fail("Nothing was restored")
        for path, value in tracking.paths(self._root):
            is_missing = isinstance(value, Variable) and id(value) not in self._matched
            if is_missing and path != ("save_counter",):
                self._fail(f"The checkpoint has no value for {'.'.join(path)}")
        return self

    def assert_consumed(self) -> LoadStatus:
        """Fails unless each variable was restored, and each saved value was used."""
        self.assert_existing_objects_matched()
        if unused := sorted(self._unused - {_key(("save_counter",))}):
            self._fail(f"These saved values were not used: {', '.join(unused)}")
        return self

    def expect_partial(self) -> LoadStatus:
        """Says that saved values may stay unused. This implementation never warns of them."""
        return self
