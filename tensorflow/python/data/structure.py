"""The forms of elements. In tf.data tuples and dicts nest, but a list is one tensor."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tensorflow.python import _native
from tensorflow.python.eager import func_graph
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec


def to_tensors(element: Any) -> Any:
    """Converts each component."""
    if isinstance(element, Mapping):
        return {key: to_tensors(item) for key, item in element.items()}
    if isinstance(element, tuple):
        items = map(to_tensors, element)
        return type(element)(*items) if hasattr(element, "_fields") else tuple(items)
    if element is None or isinstance(element, nest.Composite):
        raise NotImplementedError(f"A component of an element must be a tensor, not {element!r}.")
    return convert(element)


def spec_of(tensors: Any) -> Any:
    return nest.map_leaves(lambda x: TensorSpec(x.shape, x.dtype), tensors)


def with_shapes(spec: Any, change: Callable[[Any], Any]) -> Any:
    return nest.map_leaves(lambda leaf: TensorSpec(change(leaf.shape), leaf.dtype), spec)


def attrs_of(spec: Any, types: str | None = "output_types") -> dict[str, Any]:
    """`types` names the attr for the types; it is None if the op takes them from its inputs."""
    leaves = nest.flatten(spec)
    attrs: dict[str, Any] = {"output_shapes": [leaf.shape._dims for leaf in leaves]}
    return attrs | ({} if types is None else {types: [leaf.dtype._number for leaf in leaves]})


def packer(spec: Any) -> Callable[[Sequence[_native.Value]], Any]:
    """Returns a function that nests the components of one element. The usual forms are quick."""
    if isinstance(spec, TensorSpec):
        return lambda handles: Tensor(handles[0])
    if type(spec) is tuple and all(isinstance(leaf, TensorSpec) for leaf in spec):
        return lambda handles: tuple(map(Tensor, handles))
    return lambda handles: nest.pack(spec, map(Tensor, handles))


def merge(a: Any, b: Any, merge_shapes: Callable[[Any, Any], Any], what: str) -> Any:
    """Fails with a TypeError unless the two specs differ in their shapes at most."""
    try:
        nest.assert_same_structure(a, b)
        pairs = list(zip(nest.flatten(a), nest.flatten(b), strict=True))
        fits = all(x.dtype is y.dtype for x, y in pairs)
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise TypeError(f"{what} must have the same structure and types, but have {a} and {b}.")
    return nest.pack(a, [TensorSpec(merge_shapes(x.shape, y.shape), x.dtype) for x, y in pairs])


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
    arguments = spec if type(spec) is tuple else (spec,)
    return func_graph.trace(name, lambda *given: finish(function(*given)), *arguments)


def result_to_tensors(result: Any) -> Any:
    """A list that a mapped function returns is several components."""
    return to_tensors(tuple(result) if isinstance(result, list) else result)
