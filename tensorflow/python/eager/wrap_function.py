"""Graph-building code as a function that can be called eagerly."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.eager.concrete_function import ConcreteFunction, Fixed
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec


class _WrappedGraph(FuncGraph):
    """As in a `tf.Graph`, only what the results need runs."""

    _kind = graph.WRAPPED


class WrappedFunction(ConcreteFunction):
    """A concrete function, of which other parts can become functions too."""

    def __init__(self, traced: FuncGraph, forms: Any, whole: FuncGraph) -> None:
        specs = nest.map_leaves(
            lambda x: TensorSpec.from_tensor(x, x.op.name) if isinstance(x, Tensor) else Fixed(x),
            forms,
        )
        super().__init__(traced, {f"args_{i}": spec for i, spec in enumerate(specs)}, len(specs))
        self._whole = whole

    @property
    def graph(self) -> FuncGraph:
        return self._whole

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> WrappedFunction:
        """Returns the function from the tensors `feeds` to the nest `fetches`, or their names."""
        whole = self._whole
        fed = [whole.as_graph_element(x, allow_operation=False) for x in nest.flatten(feeds)]
        part = object.__new__(_WrappedGraph)
        part.__dict__ = whole.__dict__ | {"arguments": fed, "outputs": [], "_targets": []}
        part.name = name or "pruned"
        with graph.building(whole):
            part.set_outputs(nest.map_leaves(whole.as_graph_element, fetches))
        return WrappedFunction(part, fed, whole)


def wrap_function(
    fn: Callable[..., Any], signature: Any, name: str | None = None
) -> WrappedFunction:
    """Traces `fn` once, with a placeholder for each `TensorSpec` in the list `signature`.

    Its variables are created at once, and belong to the result.
    """
    traced = _WrappedGraph(name or "wrapped_function")
    traced._collections = {}
    with graph.building(traced):
        arguments = nest.map_leaves(
            lambda x: traced.add_argument(x, "args") if isinstance(x, TensorSpec) else x,
            list(signature),
        )
        traced.set_outputs(fn(*arguments))
    return WrappedFunction(traced, arguments, traced)
