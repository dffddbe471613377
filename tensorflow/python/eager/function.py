"""`tf.function`: traces Python code into graphs that the executor runs."""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any, overload

from tensorflow.python import _native
from tensorflow.python.autograph import entry, tracing
from tensorflow.python.autograph.reads import Attributes, Fingerprint, Reads
from tensorflow.python.eager.concrete_function import ConcreteFunction, Fixed, flatten_argument
from tensorflow.python.eager.func_graph import FuncGraph, identifier
from tensorflow.python.eager.signature import TENSOR_TYPES, Parameters, Signature, fit
from tensorflow.python.framework import errors, graph, logger, nest
from tensorflow.python.framework.tensor import apply, convert
from tensorflow.python.framework.tensor_spec import (
    TensorSpec,
    TypeSpec,
    common_shape,
    component_specs,
)
from tensorflow.python.ops import variables

_run_eagerly = False


def _guard(target: object, cache: dict[Any, Any], key: Hashable) -> object:
    """Returns something to keep with `cache[key]`, so that the entry never outlives `target`."""
    try:
        return weakref.ref(target, lambda _: cache.pop(key, None))
    except TypeError:
        return target


def _templates(arguments: Any) -> Any:
    """Puts its components in place of the spec of each composite value."""
    if not any(isinstance(leaf, TypeSpec) for leaf in nest.flatten(arguments)):
        return arguments
    return nest.map_leaves(lambda x: x._template() if isinstance(x, TypeSpec) else x, arguments)


def _spec_of(leaf: Any) -> Any:
    if isinstance(leaf, nest.Composite):
        parts = component_specs(leaf) if leaf._free_sizes() else leaf._components()
        return leaf._with_components(nest.map_leaves(_spec_of, parts))
    if isinstance(leaf, TensorSpec) or not isinstance(leaf, TENSOR_TYPES):
        return leaf
    tensor = convert(leaf)
    return TensorSpec(tensor.shape, tensor.dtype)


class Function:
    """A Python function together with its graphs, one for each signature it was called with."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Any = None,
        autograph: bool = True,
        reduce_retracing: bool = False,
        jit_compile: bool = False,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"tf.function needs a callable, not {type(python_function).__name__}.")
        if input_signature is not None and not (
            isinstance(input_signature, (list, tuple))
            and all(isinstance(spec, TypeSpec) for spec in nest.flatten(input_signature))
        ):
            raise TypeError("`input_signature` must be a list of tf.TensorSpec, or nests of them.")
        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self.input_signature = None if input_signature is None else tuple(input_signature)
        self._forms = _templates(self.input_signature)
        self._autograph, self._reduce_retracing = autograph, reduce_retracing
        self._jit_compile = jit_compile
        self._parameters = Parameters(python_function)
        self._traces: dict[Hashable, ConcreteFunction] = {}
        # For each signature, the attributes that its traces read from objects in the arguments.
        self._attributes: dict[Hashable, tuple[Attributes, object]] = {}
        self._relaxed: dict[Hashable, list[TensorSpec]] = {}
        self._methods: dict[int, tuple[Function, object]] = {}
        self._tracing_count = 0
        self._was_called = False
        self._lock = threading.RLock()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        # Each instance has graphs of its own, and so its own first call to create variables in.
        key = id(instance)
        if key not in self._methods:
            reference: Any = _guard(instance, self._methods, key)
            target = reference if isinstance(reference, weakref.ref) else lambda: reference
            method = _Method(self, target, instance)
            self._methods.setdefault(key, (method, reference))
        return _Bound(self._methods[key][0], instance)

    def experimental_get_tracing_count(self) -> int:
        """Returns how many times the Python function has been traced."""
        return self._tracing_count

    def _list_all_concrete_functions(self) -> list[ConcreteFunction]:
        """Its graphs so far, or the one for its `input_signature`. Keras's export asks for them."""
        if self.input_signature is not None:
            self.get_concrete_function()
        return list(dict.fromkeys(self._traces.values()))

    def _trackable_children(self, save_type: str) -> dict[str, ConcreteFunction]:
        return {f"trace_{i}": x for i, x in enumerate(self._list_all_concrete_functions())}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _run_eagerly:
            return self._callable()(*args, **kwargs)
        if kwargs or len(args) < len(self._parameters.names):
            args, kwargs = self._parameters.bind(args, kwargs)
        if self.input_signature is None:
            signature = Signature((args, kwargs) if kwargs else (args,))
            tensors = signature.tensors
        else:
            tensors = self._fit(args)
            args = self._forms + args[len(self._forms) :]
            signature = Signature((args, kwargs) if kwargs else (args,))
            tensors += signature.tensors
        concrete = self._find_trace(signature) or self._add_trace(signature, args, kwargs)
        return concrete._call_flat(tensors)

    def _fit(self, args: tuple[Any, ...]) -> list[_native.Value]:
        forms = self._forms
        if len(args) < len(forms) or len(args) > max(len(forms), len(self._parameters.names)):
            raise TypeError(f"`input_signature` has {len(forms)} arguments, but got {len(args)}.")
        tensors = []
        for i, form in enumerate(forms):
            name = self._parameters.name(i)
            if type(form) is TensorSpec:
                tensors.append(fit(form, args[i], name)._handle)
            else:
                parts = flatten_argument(form, args[i], name)
                pairs = zip(nest.flatten(form, True), parts, strict=True)
                tensors += [fit(spec, value, name)._handle for spec, value in pairs]
        return tensors

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """Returns the graph for these arguments, in which a `TensorSpec` may stand for a tensor."""
        args = tuple(map(_templates, args))
        kwargs = {key: _templates(value) for key, value in kwargs.items()}
        forms = self._forms
        if forms is not None:
            given = nest.flatten(self._parameters.bind(args, kwargs)[0][: len(forms)], True)
            for spec, value in zip(nest.flatten(forms, True), given if args else (), strict=False):
                if isinstance(value, TENSOR_TYPES) and not spec.is_compatible_with(_spec_of(value)):
                    raise TypeError(f"{_spec_of(value)} does not fit the signature's {spec}.")
            args = forms + args[len(forms) :]
            kwargs = {
                k: v for k, v in kwargs.items() if k not in self._parameters.names[: len(args)]
            }
        args, kwargs = self._parameters.bind(args, kwargs)
        signature = Signature((args, kwargs) if kwargs else (args,))
        if (concrete := self._find_trace(signature)) is not None:
            return concrete
        return self._add_trace(signature, args, kwargs, steady=True)

    def _fingerprint(self, signature: Signature) -> Fingerprint:
        """What the objects among the arguments hold now, as far as a trace has read it."""
        attributes = self._attributes.get(signature.key, ({},))[0]
        # A function that is being traced, and calls this one, depends on the same.
        return Fingerprint(signature.changeable, attributes, tracing.current().reads)

    def _find_trace(self, signature: Signature) -> ConcreteFunction | None:
        if not signature.changeable:
            return self._traces.get(signature.key)
        if any(isinstance(value, Iterator) for value in signature.changeable):
            return None  # Nothing tells how far a Python iterator has come.
        return self._traces.get((signature.key, self._fingerprint(signature).key))

    def _keep_trace(
        self, signature: Signature, concrete: ConcreteFunction, read: Attributes
    ) -> None:
        key: Hashable = signature.key
        named = signature.objects
        if signature.changeable:
            known = self._attributes.get(key, ({},))[0]
            both = {kind: known.get(kind, frozenset()) | names for kind, names in read.items()}
            guards = [_guard(x, self._attributes, key) for x in named]
            self._attributes[key] = {**known, **both}, guards
            fingerprint = self._fingerprint(signature)
            key, named = (key, fingerprint.key), named + fingerprint.named
        concrete._guards += (_guard(x, self._traces, key) for x in named)
        self._traces[key] = concrete

    def _add_trace(
        self, signature: Signature, args: Any, kwargs: Any, steady: bool = False
    ) -> ConcreteFunction:
        """Returns the graph for this call, or if `steady` the one for later calls."""
        with self._lock:
            if (found := self._find_trace(signature)) is not None:
                return found
            with graph.building(None):
                specs = nest.map_leaves(_spec_of, (args, kwargs))
                specs = self._relax(specs) if self._reduce_retracing else specs
            general = Signature(specs if kwargs else specs[:1])
            if (found := self._find_trace(general)) is not None:
                self._keep_trace(signature, found, self._attributes.get(general.key, ({},))[0])
                return found
            first, later, read = self._trace_twice_if_needed(specs, signature.changeable)
            self._keep_trace(general, later, read)
            self._keep_trace(signature, later, read)
            return later if steady else first

    def _relax(self, specs: Any) -> Any:
        """Makes unknown the sizes in which this call differs from earlier ones."""
        key = Signature(specs, shapes=False).key
        leaves = nest.flatten(specs, True)
        places = [i for i, leaf in enumerate(leaves) if isinstance(leaf, TensorSpec)]
        for i, earlier in zip(places, self._relaxed.get(key, ()), strict=False):
            leaves[i] = TensorSpec(common_shape(leaves[i].shape, earlier.shape), earlier.dtype)
        self._relaxed[key] = [leaves[i] for i in places]
        return nest.pack(specs, leaves, expand=True)

    def _trace_twice_if_needed(
        self, specs: Any, objects: list[object]
    ) -> tuple[ConcreteFunction, ConcreteFunction, Attributes]:
        """Returns the graph for this call, the one for later calls, and what that read of `objects`."""
        outer = tracing.current().reads
        before, reads = variables.created.count, Reads(objects, outer)
        first = steady = self._trace(specs[0], specs[1], reads)
        if variables.created.count != before and not self._was_called:
            # That graph may hold one-off work. The second shows the code's steady state.
            before, reads = variables.created.count, Reads(objects, outer)
            steady = self._trace(specs[0], specs[1], reads)
        if variables.created.count != before:
            raise ValueError(
                "tf.function only supports variables that are created once, in its first "
                "call. Create them outside the function, or keep and reuse them."
            )
        self._was_called = True
        return first, steady, reads.attributes()

    def _callable(self) -> Callable[..., Any]:
        return self.python_function

    def _trace(self, args: Any, kwargs: Any, reads: Reads) -> ConcreteFunction:
        self._tracing_count += 1
        if self._jit_compile:  # Keras asks for it by itself, as for a convolution with groups.
            logger.warn_once(
                "tf.function: there is no XLA, so a function with jit_compile=True runs as an "
                "ordinary graph."
            )
        traced = FuncGraph(getattr(self, "__name__", "function"))
        named = {self._parameters.name(i): value for i, value in enumerate(args)}
        named |= {key: kwargs[key] for key in sorted(kwargs)}
        values, specs = {}, {}
        with graph.building(traced):
            for key, form in named.items():
                leaves = nest.flatten(form, True)
                described: list[TensorSpec | Fixed] = []
                for i, leaf in enumerate(leaves):
                    if isinstance(leaf, TensorSpec):
                        leaves[i] = traced.add_argument(leaf, identifier(key))
                        described.append(TensorSpec.from_spec(leaf, leaves[i].op.name))
                    else:
                        described.append(Fixed(leaf))
                # A list with no tensor in it is passed as it is, so the function can change it.
                has_tensors = any(isinstance(spec, TensorSpec) for spec in described)
                values[key] = nest.pack(form, leaves, expand=True) if has_tensors else form
                specs[key] = nest.pack(form, described, expand=True)
            result = entry.traced(self._callable(), self._autograph, reads)(
                *list(values.values())[: len(args)], **{key: values[key] for key in kwargs}
            )
            traced.set_outputs(result, lambda x: apply("Identity", x))
        return ConcreteFunction(traced, specs, len(args))


class _Method(Function):
    """The graphs of a method for one instance, which it does not keep alive."""

    def __init__(self, unbound: Function, instance: Callable[[], object], now: object) -> None:
        options = unbound.input_signature, unbound._autograph, unbound._reduce_retracing
        super().__init__(unbound.python_function, *options, unbound._jit_compile)
        self._parameters = Parameters(functools.partial(unbound.python_function, now))
        self._instance = instance

    def _callable(self) -> Callable[..., Any]:
        return functools.partial(self.python_function, self._instance())


class _Bound:
    """A method, and the instance that it needs alive."""

    __slots__ = ("__self__", "_method")

    def __init__(self, method: Function, instance: object) -> None:
        self._method, self.__self__ = method, instance

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._method(*args, **kwargs)

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        return self._method.get_concrete_function(*args, **kwargs)

    @property
    def python_function(self) -> Callable[..., Any]:
        return functools.partial(self._method.python_function, self.__self__)

    def __getattr__(self, name: str) -> Any:
        if name == "__wrapped__":  # It would show `self` in the signature.
            return self.python_function
        return getattr(object.__getattribute__(self, "_method"), name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Bound) and other._method is self._method

    def __hash__(self) -> int:
        return id(self._method)


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Makes every `tf.function` call its Python function directly, for debugging."""
    global _run_eagerly
    _run_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    """Returns what `run_functions_eagerly` has set."""
    return _run_eagerly


@overload
def function(func: Callable[..., Any], *options: Any, **named: Any) -> Function: ...
@overload
def function(func: None = None, **named: Any) -> Callable[[Callable[..., Any]], Function]: ...
def function(  # type: ignore[misc]
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_implements: None = None,
    experimental_autograph_options: None = None,
    experimental_attributes: None = None,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
    experimental_follow_type_hints: None = None,
) -> Any:
    """Makes `func` run as a graph. It is traced once for each mix of tensor types and shapes and
    other argument values; Python side effects happen only then.

    With `autograph`, `if`, `while` and `for` on tensors become `tf.cond` and `tf.while_loop`. An
    `input_signature` of `tf.TensorSpec` lets one graph serve all tensors that fit it.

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
        experimental_implements=experimental_implements,
        experimental_autograph_options=experimental_autograph_options,
        experimental_attributes=experimental_attributes,
        experimental_follow_type_hints=experimental_follow_type_hints,
    )
    reduce_retracing = reduce_retracing or bool(experimental_relax_shapes)  # Its older name.
    compiled = bool(jit_compile or experimental_compile)

    def decorate(python_function: Callable[..., Any]) -> Function:
        return Function(python_function, input_signature, autograph, reduce_retracing, compiled)

    return decorate if func is None else decorate(func)


def executing_eagerly() -> bool:
    """Returns False while this thread traces a `tf.function` or builds a graph."""
    return not _native.is_tracing()
