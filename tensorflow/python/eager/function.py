"""`tf.function`: traces Python code into graphs that the executor runs."""

from __future__ import annotations

import functools
import threading
import types
import weakref
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, overload

from tensorflow.python import _native
from tensorflow.python.eager.signature import TENSOR_TYPES, Signature
from tensorflow.python.framework import errors, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops import variables


class _Trace(NamedTuple):
    graph: object
    form: Any  # The result's nest, with True for each tensor and False for each None.
    guards: list[object]


def _guard(target: object, cache: dict[Any, Any], key: Hashable) -> object:
    """Returns something to keep with `cache[key]`, so that the entry never outlives `target`."""
    try:
        return weakref.ref(target, lambda _: cache.pop(key, None))
    except TypeError:
        return target


class Function:
    """A Python function together with its graphs, one for each signature it was called with."""

    def __init__(self, python_function: Callable[..., Any]) -> None:
        if not callable(python_function):
            raise TypeError(f"tf.function needs a callable, not {type(python_function).__name__}.")
        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self._traces: dict[Hashable, _Trace] = {}
        self._methods: dict[int, tuple[Function, object]] = {}
        self._tracing_count = 0
        self._was_called = False
        self._lock = threading.RLock()

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        if instance is None:
            return self
        # Each instance has graphs of its own, and so its own first call to create variables in.
        key = id(instance)
        if key not in self._methods:
            method = Function(self.python_function), _guard(instance, self._methods, key)
            self._methods.setdefault(key, method)
        return types.MethodType(self._methods[key][0], instance)

    def experimental_get_tracing_count(self) -> int:
        """Returns how many times the Python function has been traced."""
        return self._tracing_count

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        signature = Signature((args, kwargs) if kwargs else (args,))
        trace = self._traces.get(signature.key) or self._add_trace(signature, args, kwargs)
        results = _native.invoke("call", trace.graph, signature.tensors)
        if trace.form is True:
            return Tensor(results[0])
        tensors = map(Tensor, results)
        return nest.map_leaves(lambda present: next(tensors) if present else None, trace.form)

    def _add_trace(self, signature: Signature, args: Any, kwargs: Any) -> _Trace:
        with self._lock:
            if signature.key in self._traces:
                return self._traces[signature.key]
            trace, made_variables = self._trace(signature, args, kwargs)
            if made_variables and not self._was_called:
                # That graph may hold one-off work. The second shows the code's steady state.
                first = trace
                trace, made_variables = self._trace(signature, args, kwargs)
                self._was_called = not made_variables
                if not made_variables:
                    self._remember(signature, trace)
                    return first
            if made_variables:
                raise ValueError(
                    "tf.function only supports variables that are created once, in its first "
                    "call. Create them outside the function, or keep and reuse them."
                )
            self._was_called = True
            self._remember(signature, trace)
            return trace

    def _remember(self, signature: Signature, trace: _Trace) -> None:
        trace.guards.extend(_guard(x, self._traces, signature.key) for x in signature.objects)
        self._traces[signature.key] = trace

    def _trace(self, signature: Signature, args: Any, kwargs: Any) -> tuple[_Trace, bool]:
        self._tracing_count += 1
        variables_before = variables.created.count
        _native.invoke("push_trace")
        try:
            symbols = iter(
                [Tensor(_native.invoke("add_argument", like)) for like in signature.tensors]
            )
            args, kwargs = nest.map_leaves(
                lambda leaf: next(symbols) if isinstance(leaf, TENSOR_TYPES) else leaf,
                (args, kwargs),
            )
            result = self.python_function(*args, **kwargs)
            outputs = [_output(leaf) for leaf in nest.flatten(result) if leaf is not None]
            form = nest.map_leaves(lambda leaf: leaf is not None, result)
            trace = _Trace(_native.invoke("function", outputs), form, [])
        finally:
            _native.invoke("pop_trace")
        return trace, variables.created.count != variables_before


def _output(value: Any) -> _native.Value:
    try:
        return convert(value)._handle
    except (TypeError, ValueError) as error:
        raise TypeError(
            "A tf.function must return tensors, values that convert to them, or None, but it "
            f"returned a {type(value).__name__}."
        ) from error


@overload
def function(func: Callable[..., Any], *options: Any, **named: Any) -> Function: ...
@overload
def function(func: None = None, **named: Any) -> Callable[[Callable[..., Any]], Function]: ...
def function(  # type: ignore[misc]
    func: Callable[..., Any] | None = None,
    input_signature: None = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_implements: None = None,
    experimental_autograph_options: None = None,
    experimental_attributes: None = None,
) -> Any:
    """Makes `func` run as a graph. It is traced once for each mix of tensor types and shapes and
    other argument values; Python side effects happen only then.

    Python control flow is never rewritten, whatever `autograph` says. It works on Python values,
    and raises an error on a traced tensor.

    >>> total = tf.Variable(0.0)
    >>> @tf.function
    ... def accumulate(x):
    ...     print("tracing")
    ...     return total.assign_add(x)
    >>> float(accumulate(tf.constant(1.0)))
    tracing
    1.0
    >>> float(accumulate(tf.constant(2.0)))
    3.0
    """
    errors.reject_unsupported(
        "tf.function",
        input_signature=input_signature,
        jit_compile=jit_compile,
        reduce_retracing=reduce_retracing,
        experimental_implements=experimental_implements,
        experimental_autograph_options=experimental_autograph_options,
        experimental_attributes=experimental_attributes,
    )
    return Function if func is None else Function(func)


def executing_eagerly() -> bool:
    """Returns False while this thread traces a `tf.function`."""
    return not _native.is_tracing()
