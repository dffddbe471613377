"""Elements that Python code provides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tensorflow.python import _native, commands
from tensorflow.python.data import structure
from tensorflow.python.framework import errors, graph, nest
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops.sparse_ops import SparseTensorSpec
from tensorflow.python.ragged.ragged_tensor import RaggedTensorSpec


def signature(output_types: Any, output_shapes: Any, output_signature: Any) -> Any:
    if output_signature is not None:
        if output_types is not None or output_shapes is not None:
            raise TypeError(
                "Pass `output_signature`, or `output_types` and `output_shapes`, but not both."
            )
        kinds = TensorSpec, RaggedTensorSpec, SparseTensorSpec
        if not all(isinstance(leaf, kinds) for leaf in nest.flatten(output_signature)):
            raise TypeError(
                f"`output_signature` must hold only specs of tensors, but is {output_signature}."
            )
        return output_signature
    if output_types is None:
        raise TypeError("from_generator needs an `output_signature`.")
    types = nest.flatten(output_types)
    shapes = (
        [None] * len(types)
        if output_shapes is None
        else nest.flatten_up_to(output_types, output_shapes)
    )
    return nest.pack(
        output_types, [TensorSpec(TensorShape(s), t) for s, t in zip(shapes, types, strict=True)]
    )


def _component(value: Any, spec: Any) -> _native.Value:
    if isinstance(spec, SparseTensorSpec):
        spec._to_parts(value)  # It checks the value.
    if not isinstance(spec, TensorSpec):
        return structure.encode(value, spec)._handle
    is_array = not isinstance(value, TensorLike) and spec.dtype.is_numeric
    tensor = convert(
        np.asarray(value, spec.dtype.as_numpy_dtype) if is_array else value, spec.dtype
    )
    if not spec.shape.is_compatible_with(tensor.shape):
        raise ValueError(f"its shape is {tensor.shape}")
    return tensor._handle


def starter(generator: Callable[..., Iterable[Any]], spec: Any) -> Tensor:
    """Returns the input of `_HostDataset`."""
    leaves = nest.flatten(spec)

    def start(*handles: _native.Value) -> Callable[[], list[_native.Value] | None]:
        items: Iterator[Any] | None = None

        def following() -> list[_native.Value] | None:
            nonlocal items
            try:
                if items is None:
                    items = iter(())  # If the generator cannot start, the pass ends.
                    items = iter(generator(*(Tensor(handle).numpy() for handle in handles)))
                item = next(items)
            except StopIteration:
                return None
            except Exception as error:
                raise errors.from_python(error) from error
            try:
                with graph.building(None):
                    return [
                        _component(*pair)
                        for pair in zip(nest.flatten_up_to(spec, item), leaves, strict=True)
                    ]
            except (TypeError, ValueError) as error:
                message = f"The generator gave an element that does not fit {spec}: {error}"
                raise errors.InvalidArgumentError(None, None, message) from error

        return following

    return Tensor(commands.host_function(start))
