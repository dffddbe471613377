"""The forms of elements. In tf.data tuples and dicts nest, but a list is one tensor.

In the runtime a sparse tensor is one component, of strings. Batching stacks those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import entry
from tensorflow.python.eager import func_graph
from tensorflow.python.framework import devices, dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops import sparse_ops
from tensorflow.python.ops.sparse_ops import SparseTensor, SparseTensorSpec


def to_tensors(element: Any) -> Any:
    """Converts each component."""
    if isinstance(element, Mapping):
        return {key: to_tensors(item) for key, item in element.items()}
    if isinstance(element, tuple):
        items = map(to_tensors, element)
        return type(element)(*items) if hasattr(element, "_fields") else tuple(items)
    if isinstance(element, SparseTensor):
        return element
    if element is None or isinstance(element, nest.Composite):
        raise NotImplementedError(f"A component of an element must be a tensor, not {element!r}.")
    return convert(element)


def spec_of(tensors: Any) -> Any:
    return nest.map_leaves(
        lambda x: (SparseTensorSpec if isinstance(x, SparseTensor) else TensorSpec)(
            x.shape, x.dtype
        ),
        tensors,
    )


def components(element: Any) -> list[Tensor]:
    """The tensors that the runtime has for an element."""
    leaves = nest.flatten(element)
    return [sparse_ops.serialize(x) if isinstance(x, SparseTensor) else x for x in leaves]


def component_specs(spec: Any) -> list[TensorSpec]:
    strings = TensorSpec(None, dtypes.string)
    return [strings if isinstance(leaf, SparseTensorSpec) else leaf for leaf in nest.flatten(spec)]


def from_components(spec: Any, tensors: Iterable[Tensor]) -> Any:
    """The reverse of `components`."""
    pairs = zip(tensors, nest.flatten(spec), strict=True)
    return nest.pack(
        spec,
        [sparse_ops.deserialize(x, s) if isinstance(s, SparseTensorSpec) else x for x, s in pairs],
    )


def require_dense(spec: Any, what: str) -> None:
    if any(isinstance(leaf, SparseTensorSpec) for leaf in nest.flatten(spec)):
        raise NotImplementedError(f"{what} does not take a SparseTensor. Use tf.sparse.to_dense.")


def with_shapes(spec: Any, change: Callable[[Any], Any]) -> Any:
    return nest.map_leaves(lambda leaf: type(leaf)(change(leaf.shape), leaf.dtype), spec)


def attrs_of(spec: Any, types: str | None = "output_types") -> dict[str, Any]:
    """`types` names the attr for the types; it is None if the op takes them from its inputs."""
    leaves = component_specs(spec)
    attrs: dict[str, Any] = {"output_shapes": [leaf.shape._dims for leaf in leaves]}
    return attrs | ({} if types is None else {types: [leaf.dtype._number for leaf in leaves]})


def packer(spec: Any) -> Callable[[Sequence[_native.Value]], Any]:
    """Returns a function that nests the components of one element. The usual forms are quick."""
    if isinstance(spec, TensorSpec):
        return lambda handles: Tensor(handles[0])
    if type(spec) is tuple and all(isinstance(leaf, TensorSpec) for leaf in spec):
        return lambda handles: tuple(map(Tensor, handles))
    if type(spec) is dict and all(isinstance(leaf, TensorSpec) for leaf in spec.values()):
        places = [(key, nest.sorted_keys(spec).index(key)) for key in spec]
        return lambda handles: {key: Tensor(handles[i]) for key, i in places}
    return lambda handles: from_components(spec, map(Tensor, handles))


def merge(a: Any, b: Any, merge_shapes: Callable[[Any, Any], Any], what: str) -> Any:
    """Fails with a TypeError unless the two specs differ in their shapes at most."""
    try:
        nest.assert_same_structure(a, b)
        pairs = list(zip(nest.flatten(a), nest.flatten(b), strict=True))
        fits = all(x.dtype is y.dtype and type(x) is type(y) for x, y in pairs)
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise TypeError(f"{what} must have the same structure and types, but have {a} and {b}.")
    return nest.pack(a, [type(x)(merge_shapes(x.shape, y.shape), x.dtype) for x, y in pairs])


def int64(value: Any, name: str) -> Tensor:
    tensor = convert(value, dtypes.int64)
    if tensor.ndim:
        raise ValueError(f"`{name}` must be a scalar, but has shape {tensor.shape}.")
    return tensor


def trace(
    name: str, function: Any, spec: Any, finish: Callable[[Any], Any]
) -> func_graph.FuncGraph:
    """Traces `finish(function(element))`, where a plain tuple gives several arguments."""
    if not callable(function):
        raise TypeError(f"`{name}` must be callable, but is {function!r}.")
    function = entry.as_callback(function)
    arguments = spec if type(spec) is tuple else (spec,)
    with devices.device(None):  # It runs where its iterator does.
        return func_graph.trace(
            name,
            lambda *given: finish(function(*from_components(arguments, given))),
            *component_specs(arguments),
        )


def result_to_tensors(result: Any) -> Any:
    """A list that a mapped function returns is several components."""
    return to_tensors(tuple(result) if isinstance(result, list) else result)


def trace_to_element(name: str, function: Any, spec: Any) -> tuple[func_graph.FuncGraph, Any]:
    """Traces a function that returns an element, and also returns that element's spec."""
    specs = []

    def finish(result: Any) -> list[Tensor]:
        element = result_to_tensors(result)
        specs.append(spec_of(element))
        return components(element)

    return trace(name, function, spec, finish), specs[0]
