"""The forms of elements. In tf.data tuples and dicts nest, but a list is one tensor.

In the runtime a sparse or ragged tensor is one component, of strings. Batching stacks those. A
dataset is one component too, its variant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tensorflow.python import _native
from tensorflow.python.autograph import entry
from tensorflow.python.data import ragged_elements
from tensorflow.python.eager import func_graph
from tensorflow.python.framework import devices, dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_spec import TensorSpec, type_spec_from_value
from tensorflow.python.ops import sparse_ops
from tensorflow.python.ops.sparse_ops import SparseTensor, SparseTensorSpec
from tensorflow.python.ragged.ragged_tensor import RaggedTensor, RaggedTensorSpec


def to_tensors(element: Any) -> Any:
    """Converts each component."""
    if isinstance(element, Mapping):
        return {key: to_tensors(item) for key, item in element.items()}
    if isinstance(element, tuple):
        items = map(to_tensors, element)
        return type(element)(*items) if hasattr(element, "_fields") else tuple(items)
    if isinstance(element, (SparseTensor, RaggedTensor)) or hasattr(element, "_variant"):
        return element
    if element is None or isinstance(element, nest.Composite):
        raise NotImplementedError(f"A component of an element must be a tensor, not {element!r}.")
    return convert(element)


def spec_of(tensors: Any) -> Any:
    return nest.map_leaves(type_spec_from_value, tensors)


def encode(value: Any, spec: Any) -> Tensor:
    if isinstance(spec, SparseTensorSpec):
        return sparse_ops.serialize(value)
    if isinstance(spec, RaggedTensorSpec):
        return ragged_elements.encode(value, spec)
    return value if isinstance(spec, TensorSpec) else value._variant  # type: ignore[no-any-return]


def _decode(tensor: Tensor, spec: Any) -> Any:
    if isinstance(spec, SparseTensorSpec):
        return sparse_ops.deserialize(tensor, spec)
    if isinstance(spec, RaggedTensorSpec):
        return ragged_elements.decode(tensor, spec)
    return tensor if isinstance(spec, TensorSpec) else spec._template()._with_components([tensor])


def _encoded_spec(spec: Any) -> TensorSpec:
    if isinstance(spec, (SparseTensorSpec, RaggedTensorSpec)):
        return TensorSpec(None, dtypes.string)
    return spec if isinstance(spec, TensorSpec) else TensorSpec([], dtypes.variant)


def components(element: Any, spec: Any = None) -> list[Tensor]:
    """The tensors that the runtime has for an element, which by default has its own spec."""
    specs = nest.flatten(spec_of(element) if spec is None else spec)
    return [encode(*pair) for pair in zip(nest.flatten(element), specs, strict=True)]


def component_specs(spec: Any) -> list[TensorSpec]:
    return list(map(_encoded_spec, nest.flatten(spec)))


def from_components(spec: Any, tensors: Iterable[Tensor]) -> Any:
    """The reverse of `components`."""
    return nest.pack(spec, [_decode(*x) for x in zip(tensors, nest.flatten(spec), strict=True)])


def has_ragged(spec: Any) -> bool:
    return any(isinstance(leaf, RaggedTensorSpec) for leaf in nest.flatten(spec))


def require_dense(spec: Any, what: str) -> None:
    for leaf in nest.flatten(spec):
        if isinstance(leaf, SparseTensorSpec):
            raise NotImplementedError(
                f"{what} does not take a SparseTensor. Use tf.sparse.to_dense."
            )
        if not isinstance(leaf, TensorSpec):
            raise NotImplementedError(f"{what} is not supported for an element of {leaf}.")


def with_shapes(spec: Any, change: Callable[[Any], Any]) -> Any:
    return nest.map_leaves(lambda leaf: _with_shape(leaf, change(shape_of(leaf))), spec)


def _with_shape(leaf: Any, shape: Any) -> Any:
    return (
        TensorSpec(shape, leaf.dtype) if isinstance(leaf, TensorSpec) else leaf._with_shape(shape)
    )


def shape_of(leaf: Any) -> Any:
    if not hasattr(leaf, "shape"):
        raise NotImplementedError(f"Batches and rows are not supported for an element of {leaf}.")
    return leaf.shape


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
        fits = all(_differ_only_in_shape(x, y) for x, y in pairs)
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise TypeError(f"{what} must have the same structure and types, but have {a} and {b}.")
    merged = [x if x == y else _with_shape(x, merge_shapes(x.shape, y.shape)) for x, y in pairs]
    return nest.pack(a, merged)


def _differ_only_in_shape(x: Any, y: Any) -> bool:
    if type(x) is not type(y) or not hasattr(x, "shape"):
        return bool(x == y)
    if isinstance(x, RaggedTensorSpec):  # How it is encoded depends on its dense axes.
        return bool(x._part_specs() == y._part_specs())
    return x.dtype is y.dtype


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


def trace_to_element(
    name: str, function: Any, spec: Any, stated: Any = None
) -> tuple[func_graph.FuncGraph, Any]:
    """Traces a function that returns an element, and also returns its spec, unless that is `stated`."""
    specs = []

    def finish(result: Any) -> list[Tensor]:
        element = result_to_tensors(result)
        specs.append(spec_of(element) if stated is None else stated)
        return components(element, specs[-1])

    return trace(name, function, spec, finish), specs[0]
