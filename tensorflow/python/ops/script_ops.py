"""Python functions as ops."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.eager.backprop import GradientTape
from tensorflow.python.eager.func_graph import handles
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.graph import building, last_operation
from tensorflow.python.framework.tensor import Tensor, convert, convert_to_tensor
from tensorflow.python.ops.custom_gradient import attach_gradient

_Flat = Callable[..., list[Tensor]]


def _run(function: _Flat, inputs: Any) -> list[Tensor]:
    try:
        return function(*inputs)
    except errors.OpError:
        raise
    except Exception as error:
        raise errors.from_python(error) from error


def as_op(
    function: _Flat, inputs: list[Tensor], types: list[Any], name: str | None
) -> list[Tensor]:
    def callback(*values: _native.Value) -> list[_native.Value]:
        with building(None):
            return handles(_run(function, map(Tensor, values)))

    attrs = {
        "token": "pyfunc",
        "Tout": [dtype._number for dtype in types],
        "_callback": commands.wrap_object(callback),
    }
    return list(map(Tensor, _native.apply("EagerPyFunc", handles(inputs), attrs, name)))


def _differentiable(
    function: _Flat, inputs: list[Tensor], types: list[Any], name: str | None
) -> list[Tensor]:
    """Each run hands its tape to the gradient, as a further output."""

    def forward(*xs: Tensor) -> list[Tensor]:
        with GradientTape(persistent=True, watch_accessed_variables=False) as tape:
            tape.watch(xs)
            ys = function(*xs)

        def pull_back(seeds: list[Tensor]) -> Any:
            return tape.gradient(ys, [xs[i] for i in floating], seeds, "zero")

        return [*ys, Tensor(commands.wrap_object(pull_back))]

    def replay(kept: Tensor, *seeds: Tensor) -> Any:
        return commands.unwrap_object(kept._handle)(list(seeds))

    def backward(*seeds: Tensor) -> list[Tensor]:
        return as_op(replay, [kept, *seeds], [x.dtype for x in sources], None)

    floating = [i for i, x in enumerate(inputs) if x.dtype.real_dtype.is_floating]
    sources = [inputs[i] for i in floating]
    *results, kept = as_op(forward, inputs, [*types, dtypes.variant], name)
    return attach_gradient(results, sources, backward)


def _call(func: Any, inp: Any, stated: Any, name: str | None, numpy: bool) -> Any:
    if not callable(func):
        raise ValueError(f"`func` must be callable, not {type(func).__name__}.")
    many = isinstance(stated, (list, tuple))
    given = stated if many else [] if stated is None else [stated]
    types = [dtypes.as_dtype(x.dtype if hasattr(x, "value_type") else x) for x in given]
    inputs = list(map(convert, inp))

    def flat(*xs: Tensor) -> list[Tensor]:
        result = func(*(x.numpy() for x in xs)) if numpy else func(*xs)
        if not types:
            return []
        is_list = isinstance(result, (list, tuple)) and (many or (numpy and len(result) == 1))
        values = list(result) if is_list else [result]
        if len(values) != len(types):
            raise ValueError(f"The function returned {len(values)} values, not {len(types)}.")
        return [convert_to_tensor(x, dtype) for x, dtype in zip(values, types, strict=True)]

    if not _native.is_tracing():
        results = flat(*inputs) if numpy else _run(flat, inputs)
    elif not numpy and all(
        any(t.real_dtype.is_floating for t in side) for side in (types, [x.dtype for x in inputs])
    ):
        results = _differentiable(flat, inputs, types, name)
    else:
        results = as_op(flat, inputs, types, name)
    if not types:
        return last_operation()
    return results if many else results[0]


def _decorator(call: Callable[..., Any], func: Any, **options: Any) -> Any:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        return functools.wraps(function)(lambda *args: call(function, args, **options))

    return decorate if func is None else decorate(func)


def py_function(
    func: Any = None,
    inp: Any = None,
    Tout: Any = None,
    name: str | None = None,
) -> Any:
    """Calls `func` on the eager values of the tensors `inp`, also each time that a graph runs.

    `Tout` is the result's type, or a list of them. Gradients flow back to `inp`. Without `inp`, this
    is a decorator.
    """
    if inp is None:
        return _decorator(py_function, func, Tout=Tout, name=name)
    return _call(func, inp, Tout, name, numpy=False)


def numpy_function(
    func: Any = None,
    inp: Any = None,
    Tout: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Like `tf.py_function` with NumPy arrays, and no gradient. It always runs, in order."""
    if inp is None:
        return _decorator(numpy_function, func, Tout=Tout, name=name)
    return _call(func, inp, Tout, name, numpy=True)
