"""The functions of a loaded model."""

from __future__ import annotations

import contextlib
import inspect
import threading
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python.eager.concrete_function import ConcreteFunction, Fixed, flatten_argument
from tensorflow.python.eager.func_graph import FuncGraph, identifier
from tensorflow.python.eager.function import Function, _templates
from tensorflow.python.eager.signature import TENSOR_TYPES, Signature
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_spec import TensorSpec, TypeSpec
from tensorflow.python.saved_model import structures
from tensorflow.python.saved_model.model_file import ModelFile

_Parameter = inspect.Parameter
_ANY_ARGUMENTS = inspect.Signature(
    [_Parameter("args", _Parameter.VAR_POSITIONAL), _Parameter("kwargs", _Parameter.VAR_KEYWORD)]
)

# Adds a function's nodes to the graph that is being built: from flat arguments to flat results.
Body = Callable[[list[Tensor]], list[Tensor]]


def parameters_from(function_spec: Any) -> inspect.Signature:
    """The parameters that the Python function had."""
    if not function_spec.HasField("fullargspec"):
        return _ANY_ARGUMENTS
    names, rest, named_rest, defaults, named, named_defaults, _ = structures.decode(
        function_spec.fullargspec
    )
    names = list(names)[function_spec.is_method :]
    defaults = dict(zip(reversed(names), reversed(defaults or ()), strict=False))
    defaults |= named_defaults or {}
    kinds = [
        (names, _Parameter.POSITIONAL_OR_KEYWORD),
        ([rest] if rest else [], _Parameter.VAR_POSITIONAL),
        (named or [], _Parameter.KEYWORD_ONLY),
        ([named_rest] if named_rest else [], _Parameter.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [
            _Parameter(name, kind, default=defaults.get(name, _Parameter.empty))
            for group, kind in kinds
            for name in group
        ]
    )


def _bind(parameters: inspect.Signature, args: Any, kwargs: Any) -> Any:
    bound = parameters.bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.args, bound.kwargs


def _by_name(parameters: inspect.Signature, args: Any, kwargs: Any) -> dict[str, Any]:
    names = [x.name for x in parameters.parameters.values() if x.kind == x.POSITIONAL_OR_KEYWORD]
    names += [f"args_{i}" for i in range(len(args) - len(names))]
    return dict(zip(names, args, strict=False)) | {key: kwargs[key] for key in sorted(kwargs)}


class LoadedTrace(ConcreteFunction):
    """A saved graph. It is imported on its first use, so one that is never used may have any ops."""

    def __init__(
        self,
        file: ModelFile,
        name: str,
        body: Body,
        arguments: Any,
        results: Any,
        parameters: inspect.Signature = _ANY_ARGUMENTS,
    ) -> None:
        """`arguments` are the positional and the named ones. They and `results` hold specs."""
        args, kwargs = _templates(arguments)
        with contextlib.suppress(TypeError):  # A signature's wrapper has other parameters.
            args, kwargs = _bind(parameters, args, kwargs)
        self._forms = _by_name(parameters, args, kwargs)
        self._specs = {key: nest.map_leaves(_leaf, x, True) for key, x in self._forms.items()}
        self._positional = len(args)
        self._file, self._name, self._add_body, self._results = file, name, body, results
        self._import_lock = threading.Lock()
        # The keywords of the arguments that may be given by position nevertheless.
        self._keywords: Sequence[str] = ()

    def __getattr__(self, name: str) -> Any:
        if name not in ("_graph", "_body", "_function", "_single", "_guards"):
            raise AttributeError(f"A ConcreteFunction has no attribute {name!r}.")
        self._import()
        return vars(self)[name]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._positional == 0 and 0 < len(args) <= len(self._keywords):
            return super().__call__(**dict(zip(self._keywords, args, strict=False)), **kwargs)
        return super().__call__(*args, **kwargs)

    def _import(self) -> None:
        with self._import_lock, self._file.named_in_errors(), graph.building(None):
            if "_guards" not in vars(self):
                super().__init__(self._trace_body(), self._specs, self._positional)

    def _trace_body(self) -> FuncGraph:
        for leaf in nest.flatten([self._forms, self._results]):
            if isinstance(leaf, structures.Unsupported):
                raise NotImplementedError(
                    f"{self._name} takes or returns {leaf.what}, which is not supported."
                )
        traced = FuncGraph(self._name)
        with graph.building(traced):
            for key, form in self._specs.items():
                for spec in nest.flatten(form, True):
                    if isinstance(spec, TensorSpec):
                        traced.add_argument(TensorSpec(spec.shape, spec.dtype), identifier(key))
            outputs = self._add_body(list(traced.arguments))
            traced.set_outputs(_nested(_templates(self._results), outputs))
        return traced

    def _tensors_for(self, given: dict[str, Any], converts: bool) -> list[Tensor] | None:
        """The flat arguments, or None unless they fit. Without `converts`, they must be sure to."""
        if given.keys() != self._specs.keys():
            return None
        tensors = []
        try:
            for key, form in self._specs.items():
                values = flatten_argument(form, given[key], key)
                for spec, value in zip(nest.flatten(form, True), values, strict=True):
                    if isinstance(spec, TensorSpec):
                        tensors.append(_fitted(spec, value, converts))
                    elif Signature(value).key[0] != spec.key:
                        return None
        except (TypeError, ValueError, NotImplementedError):
            return None
        return tensors


def _leaf(value: Any) -> Any:
    if isinstance(value, TensorSpec):
        return value
    fixed = Fixed(None if isinstance(value, structures.Unsupported) else value)
    if isinstance(value, structures.Unsupported):
        fixed.key = fixed.value = value  # No argument has this key.
    return fixed


def _fitted(spec: TensorSpec, value: Any, converts: bool) -> Tensor:
    if converts:
        tensor = convert(value, spec.dtype)
        if spec.is_compatible_with(tensor):
            return tensor
    elif isinstance(value, TENSOR_TYPES) or hasattr(value, "handle"):
        tensor = convert(value)
        if TensorSpec.from_tensor(tensor).is_subtype_of(spec):
            return tensor
    raise TypeError("It does not fit.")


def _nested(form: Any, outputs: list[Tensor]) -> Any:
    count = sum(isinstance(leaf, TensorSpec) for leaf in nest.flatten(form, True))
    if count != len(outputs):
        raise ValueError(f"a function has {len(outputs)} results, but describes {count}")
    remaining = iter(outputs)

    def take(spec: Any) -> Tensor | None:
        if not isinstance(spec, TensorSpec):
            return None
        tensor = next(remaining)
        if not TensorSpec.from_tensor(tensor).is_subtype_of(spec):
            tensor = apply("EnsureShape", tensor, shape=spec.shape._dims)
        return apply("Identity", tensor)

    return nest.map_leaves(take, form, True)


class LoadedFunction(Function):
    """A saved `tf.function`. It has no Python code, so a call must fit one of its traces."""

    def __init__(
        self, traces: list[LoadedTrace], parameters: inspect.Signature, input_signature: Any
    ) -> None:
        def restored_function(*args: Any, **kwargs: Any) -> Any:
            return _call_one_of(traces, parameters, args, kwargs)

        restored_function.__signature__ = parameters  # type: ignore[attr-defined]
        if not all(isinstance(spec, TypeSpec) for spec in nest.flatten(input_signature)):
            input_signature = None
        super().__init__(restored_function, input_signature, autograph=False)
        self.concrete_functions = traces

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.python_function(*args, **kwargs)

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        return list(self.concrete_functions)


def _call_one_of(
    traces: list[LoadedTrace], parameters: inspect.Signature, args: Any, kwargs: Any
) -> Any:
    given = _by_name(parameters, *_bind(parameters, args, kwargs))
    for converts in False, True:
        for trace in traces:
            tensors = trace._tensors_for(given, converts)
            if tensors is not None:
                return trace._call_flat([tensor._handle for tensor in tensors])
    if not traces:
        raise ValueError(
            "Found zero restored functions: this function was saved before it had been traced. "
            "Give it an `input_signature`, or call it before the save."
        )

    def brief(x: Any) -> Any:
        return TensorSpec(x.shape, x.dtype) if isinstance(x, Tensor) else x

    options = "".join(f"\n  {trace._forms}" for trace in traces)
    raise ValueError(
        "Could not find matching concrete function to call loaded from the SavedModel. It got\n"
        f"  {nest.map_leaves(brief, given)}\nbut was saved only for:{options}"
    )
