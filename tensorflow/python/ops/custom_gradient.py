"""Gradients that the program defines, and gradients as nodes of a graph."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.eager import func_graph
from tensorflow.python.eager.backprop import GradientTape, UnconnectedGradients, from_parts
from tensorflow.python.eager.func_graph import handles
from tensorflow.python.framework import errors, graph, nest, scopes
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    convert,
    convert_to_tensor,
    has_tensor,
)
from tensorflow.python.ops import array_ops, variables

# From a gradient for each result to one or None for each source.
Backward = Callable[..., Sequence[Any]]


def attach_gradient(results: list[Tensor], sources: list[Any], backward: Backward) -> list[Tensor]:
    """Returns copies of `results` whose gradient goes to `sources` alone, through `backward`."""

    def gradients(*seeds: Tensor) -> list[Tensor | None]:
        pairs = zip(backward(*seeds), sources, strict=True)
        return [None if g is None else convert_to_tensor(g, dtype_hint=x.dtype) for g, x in pairs]

    def on_tape(seeds: list[_native.Value | None]) -> list[_native.Value | None]:
        pairs = zip(seeds, results, strict=True)
        given = (array_ops.zeros_like(y) if seed is None else Tensor(seed) for seed, y in pairs)
        return [None if g is None else g._handle for g in gradients(*given)]

    if not _native.is_tracing():
        copies = commands.record_custom(handles(results), handles(sources), on_tape)
        return list(map(Tensor, copies))
    inputs = results + sources
    attrs: dict[str, Any]
    try:
        traced = func_graph.trace("custom_gradient", gradients, *results)
    except Exception as error:  # It matters only if somebody asks for the gradient.
        attrs = {"_gradient_error": f"The custom gradient raised {error!r}"}
    else:
        given = [i for i, g in enumerate(traced.structured_outputs) if g is not None]
        attrs = {
            "_gradient": [traced.body()],
            "_results": len(results),
            "_gradient_inputs": [len(results) + i for i in given],
        }
        inputs += traced.external_captures
    return list(
        map(Tensor, _native.apply("IdentityN", handles(inputs), attrs, None)[: len(results)])
    )


def _takes_variables(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.name == "variables" or p.kind is p.VAR_KEYWORD for p in parameters)


def custom_gradient(f: Callable[..., Any] | None = None) -> Any:
    """Decorates a function that returns its result and a function for its gradient.

    That takes a gradient for each result, and returns one for each positional argument. If `f` uses
    trainable variables, it also takes `variables=`, and returns a pair with their gradients second.

    >>> @tf.custom_gradient
    ... def halve_gradient(x):
    ...     return x, lambda upstream: upstream / 2
    >>> x = tf.Variable(3.0)
    >>> with tf.GradientTape() as tape:
    ...     y = halve_gradient(x)
    >>> float(tape.gradient(y, x))
    0.5
    """
    if f is None:
        return custom_gradient

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        args = nest.map_leaves(lambda x: convert(x) if isinstance(x, TensorLike) else x, args)
        with GradientTape() as watcher:
            result, grad_fn = f(*args, **kwargs)
        used = list(watcher.watched_variables())
        if used and not _takes_variables(grad_fn):
            raise TypeError("The function uses variables, so its gradient must take `variables=`.")
        leaves = nest.flatten(args)
        if leaves and hasattr(type(leaves[0]), f.__name__) and not isinstance(leaves[0], Tensor):
            leaves = leaves[1:]  # A method's instance gets no gradient.

        def backward(*seeds: Tensor) -> list[Any]:
            found, of_used = grad_fn(*seeds, variables=used) if used else (grad_fn(*seeds), [])
            found = nest.flatten(found) if leaves else []
            if len(found) != len(leaves) or len(of_used) != len(used):
                raise ValueError(
                    f"The custom gradient must return {len(leaves)} gradients for arguments and "
                    f"{len(used)} for variables, not {len(found)} and {len(of_used)}."
                )
            pairs = zip(found, leaves, strict=True)
            return [*(g for g, x in pairs if has_tensor(type(x))), *of_used]

        sources = [convert(x) for x in leaves if has_tensor(type(x))] + used
        results = list(map(convert, nest.flatten(result)))
        return nest.pack(result, attach_gradient(results, sources, backward))

    return decorated


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    gate_gradients: bool = False,
    aggregation_method: None = None,
    stop_gradients: Any = None,
    unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
) -> list[Any]:
    """Adds to a graph the gradient of the sum of `ys` for each of `xs`, weighted by `grad_ys`.

    >>> slope = tf.function(lambda x: tf.gradients(x * x, x))
    >>> float(slope(tf.constant(3.0))[0])
    6.0
    """
    errors.reject_unsupported(
        "tf.gradients", gate_gradients=gate_gradients, aggregation_method=aggregation_method
    )
    fill = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
    with scopes.graph_of([ys, xs]), scopes.name_scope(name):
        current = graph.current_graph()
        if current is None:
            raise RuntimeError("tf.gradients needs a graph. Eagerly, use tf.GradientTape.")
        targets = list(map(convert, _as_list(ys)))
        sources = [x if isinstance(x, variables.Variable) else convert(x) for x in _as_list(xs)]
        given = [None] * len(targets) if grad_ys is None else _as_list(grad_ys)
        if len(given) != len(targets):
            raise ValueError(f"There are {len(targets)} `ys`, but {len(given)} `grad_ys`.")
        seeds = [
            None if seed is None else convert_to_tensor(seed, dtype_hint=y.dtype)._handle
            for seed, y in zip(given, targets, strict=True)
        ]
        stops = [] if stop_gradients is None else _as_list(stop_gradients)
        found = commands.symbolic_gradients(
            current._trace,
            handles(targets),
            handles(sources),
            seeds,
            handles(stops),
        )
        return from_parts(found, sources, fill)
