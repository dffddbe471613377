"""One graph of a `tf.function`."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.eager import signature
from tensorflow.python.eager.func_graph import FuncGraph, handles
from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_spec import TensorSpec, type_spec_from_value
from tensorflow.python.ops import variables


class Fixed:
    """Stands for an argument whose value is part of the graph, without keeping it alive."""

    def __init__(self, value: Any) -> None:
        described = signature.Signature(value)
        self.key = described.key[0]
        self.value = self if described.objects else value


class ConcreteFunction:
    """A traced graph that can be called with tensors that fit its signature."""

    def __init__(self, graph: FuncGraph, specs: dict[str, Any], positional: int) -> None:
        """`specs` has a nest of `TensorSpec` and `Fixed` for each parameter, in order."""
        self._graph, self._specs, self._positional = graph, specs, positional
        self._body = graph.body()
        self._function = commands.function(self._body, handles(graph.external_captures))
        self._single = isinstance(graph.structured_outputs, Tensor)
        self._guards: list[object] = []

    def _call_flat(self, tensors: list[_native.Value]) -> Any:
        results = commands.call(self._function, tensors)
        return Tensor(results[0]) if self._single else self._graph.pack(results)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) > self._positional:
            raise TypeError(f"{self.name} takes {self._positional} arguments, not {len(args)}.")
        given = dict(zip(self._specs, args, strict=False))
        aliases = {getattr(spec, "name", key): key for key, spec in self._specs.items()}
        for keyword, value in kwargs.items():
            key = keyword if keyword in self._specs else aliases.get(keyword, keyword)
            if key in given or key not in self._specs:
                raise TypeError(f"{self.name} got an unexpected or repeated argument `{keyword}`.")
            given[key] = value
        tensors = []
        for key, form in self._specs.items():
            specs = nest.flatten(form, True)
            if key not in given:
                if any(isinstance(spec, TensorSpec) for spec in specs):
                    raise TypeError(f"{self.name} needs the argument `{key}`.")
                continue
            for spec, value in zip(specs, flatten_argument(form, given[key], key), strict=True):
                if isinstance(spec, TensorSpec):
                    tensors.append(signature.fit(spec, value, key)._handle)
                elif signature.Signature(value).key[0] != spec.key:
                    raise TypeError(f"{self.name} was traced for another value of `{key}`.")
        return self._call_flat(tensors)

    @property
    def graph(self) -> FuncGraph:
        return self._graph

    @property
    def name(self) -> str:
        return self._graph.name

    @property
    def inputs(self) -> list[Tensor]:
        """The placeholders of the arguments, then those of the captured tensors."""
        return self._graph.inputs

    @property
    def outputs(self) -> list[Tensor]:
        return list(self._graph.outputs)

    @property
    def captured_inputs(self) -> list[Tensor]:
        return self._graph.external_captures

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and the keyword arguments, with a spec for each tensor."""
        items = [
            (key, nest.map_leaves(lambda x: x.value if isinstance(x, Fixed) else x, form))
            for key, form in self._specs.items()
        ]
        return tuple(form for _, form in items[: self._positional]), dict(items[self._positional :])

    @property
    def structured_outputs(self) -> Any:
        return self._graph.structured_outputs

    @property
    def output_shapes(self) -> Any:
        return nest.map_leaves(lambda x: getattr(x, "shape", None), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return nest.map_leaves(lambda x: getattr(x, "dtype", None), self.structured_outputs)

    @property
    def variables(self) -> tuple[variables.Variable, ...]:
        """The variables that it uses."""
        ids = map(_native.value_id, handles(self.captured_inputs))
        return tuple(v for v in map(variables.by_handle_id.get, ids) if v is not None)

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    def pretty_printed_signature(self, verbose: bool = True) -> str:
        """Returns lines with its parameters and its results, and if `verbose` its captures."""
        positional, named = self.structured_input_signature
        forms = zip(self._specs, (*positional, *named.values()), strict=True)
        results = nest.map_leaves(_spec_or_none, self.structured_outputs)
        lines = ["Input Parameters:", *(f"  {name}: {form}" for name, form in forms)]
        lines += ["Output Type:", f"  {results}"]
        if verbose:
            captures = [f"  {_spec_or_none(tensor)}" for tensor in self.captured_inputs]
            lines += ["Captures:", *(captures or ["  None"])]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<ConcreteFunction {self.name}({', '.join(self._specs)})>"


def _spec_or_none(value: Any) -> Any:
    return None if value is None else type_spec_from_value(value)


def flatten_argument(form: Any, value: Any, name: str) -> list[Any]:
    """Returns the parts of `value` that match the leaves of `form`."""
    try:
        parts = nest.flatten_up_to(form, value)
    except ValueError as error:
        raise TypeError(f"The argument `{name}` does not fit the signature. {error}") from None
    leaves = []
    for spec, part in zip(nest.flatten(form), parts, strict=True):
        if not isinstance(spec, nest.Composite):
            leaves.append(part)
        elif spec._can_stand_for(part):
            leaves += nest.flatten(part, True)
        else:
            raise TypeError(f"The argument `{name}` does not fit the signature: it is {part!r}.")
    return leaves
