"""Traces Python callables into the functions that ops take as attrs."""

from __future__ import annotations

import itertools
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.graph import Graph, Operation
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec

_serial = itertools.count()


def handles(tensors: Sequence[Any]) -> list[_native.Value]:
    return [tensor._handle for tensor in tensors]


def identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "", name).lstrip("_") or "function"


class FuncGraph(Graph):
    """The graph of a function. It captures the tensors and variables that it uses from outside.

    Attributes:
        arguments: the placeholders for the function's own arguments.
        outputs: its results, flat.
        structured_outputs: the same, nested as they were returned, with None for an operation.
    """

    _kind = graph.FUNCTION

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = identifier(name)
        self.arguments: list[Tensor] = []
        self.outputs: list[Tensor] = []
        self.structured_outputs: Any = None
        self._captures: list[tuple[Tensor, Tensor]] = []
        self._targets: list[int] = []
        self._outer: Callable[[], Graph | None] = lambda: None
        if (outer := graph.current_graph()) is not None:
            self._outer = weakref.ref(outer)
            self.seed = outer.seed
            self._collections = outer._collections

    @property
    def outer_graph(self) -> Graph | None:
        """The graph within which it was traced, for as long as that exists."""
        return self._outer()

    def add_argument(self, like: TensorSpec | Tensor, name: str = "argument") -> Tensor:
        """Returns a new placeholder."""
        if isinstance(like, TensorSpec):
            name = like.name or name
            graph.check_name(name)
            handle = commands.add_argument(self._trace, name, like.dtype._number, like.shape._dims)
        else:
            handle = commands.add_argument_like(self._trace, name, like._handle)
        self.arguments.append(Tensor(handle))
        return self.arguments[-1]

    def set_outputs(self, result: Any, wrap: Callable[[Tensor], Tensor] = lambda x: x) -> None:
        """Ends the trace, which must be the innermost, with what the Python code returned."""

        def output(leaf: Any) -> Tensor | None:
            if isinstance(leaf, Operation):
                self._targets += [leaf._id] * (leaf.graph._trace is self._trace)
            elif leaf is not None:
                self.outputs.append(wrap(_as_output(leaf)))
                return self.outputs[-1]
            return None

        self.structured_outputs = nest.map_leaves(output, result, expand=True)
        pairs = commands.captures(self._trace, handles(self.outputs))
        self._captures = [(Tensor(outer), Tensor(inner)) for outer, inner in pairs]

    @property
    def captures(self) -> list[tuple[Tensor, Tensor]]:
        """Each captured tensor, with the placeholder that stands for it."""
        return list(self._captures)

    @property
    def external_captures(self) -> list[Tensor]:
        return [outer for outer, _ in self._captures]

    @property
    def internal_captures(self) -> list[Tensor]:
        return [inner for _, inner in self._captures]

    @property
    def inputs(self) -> list[Tensor]:
        return self.arguments + self.internal_captures

    def body(
        self, captures: list[Tensor] | None = None, outputs: list[Tensor] | None = None
    ) -> commands.FunctionBody:
        """Returns the value for a `func` attr. It takes the arguments and then `captures`."""
        inputs = self.arguments + (self.external_captures if captures is None else captures)
        results = self.outputs if outputs is None else outputs
        return self._body(inputs, results, self._targets)

    def _body(
        self, inputs: list[Tensor], results: list[Tensor], targets: list[int]
    ) -> commands.FunctionBody:
        name = f"{self.name}_{next(_serial)}"
        with graph.building(self):  # For the classes of errors.
            return commands.function_body(
                self._trace, name, handles(inputs), handles(results), targets
            )

    def pack(self, results: Sequence[_native.Value]) -> Any:
        """Nests the results of a call as the Python function did."""
        tensors = map(Tensor, results)
        return nest.map_leaves(
            lambda leaf: None if leaf is None else next(tensors), self.structured_outputs, True
        )


def _as_output(value: Any) -> Tensor:
    try:
        return convert(value)
    except (TypeError, ValueError) as error:
        raise TypeError(
            "A traced function must return tensors, values that convert to them, or None, but it "
            f"returned a {type(value).__name__}."
        ) from error


def trace(name: str, function: Callable[..., Any], *specs: Any) -> FuncGraph:
    """Traces `function`. Each argument is a nest of specs, or of tensors to be like."""
    traced = FuncGraph(name)
    with graph.building(traced):
        traced.set_outputs(function(*nest.map_leaves(traced.add_argument, specs, expand=True)))
    return traced
