"""Makes the signatures of a model that is being saved: functions from names to names."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.func_graph import FuncGraph
from tensorflow.python.eager.function import Function, _Bound
from tensorflow.python.framework import graph, nest
from tensorflow.python.framework.tensor import Tensor, apply
from tensorflow.python.framework.tensor_spec import TensorSpec

DEFAULT_KEY = "serving_default"


def as_function(value: Any) -> Function | ConcreteFunction | None:
    """The traced function that `value` is, or is a bound method of."""
    if isinstance(value, _Bound):
        return value._method
    return value if isinstance(value, (Function, ConcreteFunction)) else None


def _only_trace(value: Any) -> ConcreteFunction | None:
    function = as_function(value)
    if isinstance(function, Function):
        return None if function.input_signature is None else function.get_concrete_function()
    return function


def _named_inputs(trace: ConcreteFunction) -> dict[str, TensorSpec]:
    """A spec's own name, or else that of its parameter, with a number if that is taken."""
    found: dict[str, TensorSpec] = {}
    for key, form in trace._specs.items():
        for spec in nest.flatten(form, True):
            if isinstance(spec, TensorSpec):
                name = base = spec.name or key
                count = 0
                while name in found:
                    count += 1
                    name = f"{base}_{count}"
                found[name] = TensorSpec(spec.shape, spec.dtype, name)
    return found


def _named_outputs(results: Any) -> dict[str, Any] | None:
    """None unless they are a flat dictionary or list of tensors, or one."""
    if not isinstance(results, Mapping):
        names = getattr(results, "_fields", None)
        items = results if isinstance(results, (list, tuple)) else [results]
        results = dict(zip(names or (f"output_{i}" for i in range(len(items))), items, strict=True))
    if all(
        isinstance(k, str) and isinstance(x, (Tensor, nest.Composite)) for k, x in results.items()
    ):
        return dict(results)
    return None


def _wrap(key: str, trace: ConcreteFunction) -> ConcreteFunction:
    specs = _named_inputs(trace)
    traced = FuncGraph(f"signature_wrapper_{trace.name}")
    with graph.building(traced):
        arguments = {name: traced.add_argument(specs[name]) for name in sorted(specs)}
        outputs = _named_outputs(trace._call_flat([arguments[name]._handle for name in specs]))
        if outputs is None:
            raise ValueError(
                f"The signature '{key}' returns {trace.structured_outputs}. It must return a "
                "tensor, or a flat list or dictionary of tensors."
            )
        traced.set_outputs(outputs, lambda x: apply("Identity", x))
    return ConcreteFunction(traced, dict(sorted(specs.items())), 0)


def _default(root: Any, children: Mapping[str, Any]) -> Any:
    """Those of a loaded model, that of a Keras model, or the only function that can be one."""
    if isinstance(children.get("signatures"), Mapping):
        return root.signatures
    if inspect.getattr_static(root, "_default_save_signature", None) is not None:
        # Keras fails to make one, or makes one without inputs, if it has not seen their shapes.
        made = getattr(root, "_default_save_signature", None)
        return made if made is not None and made.input_signature else {}
    traces = [_only_trace(child) for child in children.values()]
    usable = [x for x in traces if x and _named_outputs(x.structured_outputs) is not None]
    return usable[0] if len(usable) == 1 else {}


def canonical(given: Any, root: Any, children: Mapping[str, Any]) -> dict[str, ConcreteFunction]:
    """The signatures for the argument of `save`, by name."""
    if given is None:
        given = _default(root, children)
    signatures = {}
    for key, value in (given if isinstance(given, Mapping) else {DEFAULT_KEY: given}).items():
        trace = _only_trace(value)
        if trace is None:
            raise ValueError(
                f"The signature '{key}' is {value!r}. Pass a tf.function that has an "
                "`input_signature`, or the result of its get_concrete_function()."
            )
        signatures[key] = _wrap(key, trace)
    return signatures
