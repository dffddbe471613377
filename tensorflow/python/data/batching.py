"""The shapes and paddings of batches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from tensorflow.python.data import structure
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec


def batch_spec(spec: Any, size: Tensor, drop_remainder: Tensor) -> Any:
    known = static_value(size)
    rows = int(known) if known is not None and known > 0 and static_value(drop_remainder) else None
    return structure.with_shapes(spec, TensorShape([rows]).concatenate)


def row_spec(spec: Any) -> Any:
    structure.require_dense(spec, "Splitting into rows")
    shapes = [leaf.shape for leaf in nest.flatten(spec)]
    if any(shape.rank == 0 for shape in shapes):
        raise ValueError(f"A scalar has no rows to take, but the components have shapes {shapes}.")
    if len({shape[0] for shape in shapes if shape.rank} - {None}) > 1:
        raise ValueError(
            f"The components must have the same number of rows, but have shapes {shapes}."
        )
    return structure.with_shapes(spec, lambda shape: shape[1:])


def _padded_shape(given: Any, leaf: TensorSpec) -> TensorShape:
    if given is None:
        raise ValueError(
            "A shape in `padded_shapes` cannot be None. Write [] for a scalar, and None for each "
            "size that is to be the largest in its batch."
        )
    if isinstance(given, TensorShape):
        shape = given
    else:
        sizes = np.asarray(given).tolist() if isinstance(given, Tensor) else given
        sizes = sizes if isinstance(sizes, Iterable) else [sizes]
        shape = TensorShape([None if size is None or size == -1 else size for size in sizes])
    if shape.rank is None:
        raise ValueError("padded_batch needs `padded_shapes` for a component of unknown rank.")
    own = leaf.shape.as_list() if leaf.shape.rank is not None else [None] * shape.rank
    if len(own) != shape.rank or any(
        a is not None and b is not None and a < b for a, b in zip(shape, own, strict=True)
    ):
        raise ValueError(f"A component of shape {leaf.shape} cannot be padded to {shape}.")
    return shape


def _padding_value(given: Any, leaf: TensorSpec) -> Tensor:
    if given is None:
        given = {dtypes.string: b"", dtypes.bool_: False}.get(leaf.dtype, 0)
    value = convert(given)
    if value.ndim:
        raise ValueError(f"A padding value must be a scalar, but has shape {value.shape}.")
    if value.dtype is not leaf.dtype and isinstance(given, Tensor):
        raise TypeError(f"The padding for {leaf.dtype.name} cannot be {value.dtype.name}.")
    return convert(given, leaf.dtype)


def padding(spec: Any, shapes: Any, values: Any) -> tuple[Any, list[Tensor]]:
    """Returns the spec of a padded element, and the op's inputs for the shapes and the values."""
    structure.require_dense(spec, "padded_batch")
    leaves = nest.flatten(spec)
    given = [leaf.shape for leaf in leaves] if shapes is None else nest.flatten_up_to(spec, shapes)
    padded = [_padded_shape(*pair) for pair in zip(given, leaves, strict=True)]
    fills = nest.flatten_up_to(spec, values) if nest.is_nested(values) else [values] * len(leaves)
    inputs = [
        convert([-1 if size is None else size for size in shape], dtypes.int64) for shape in padded
    ]
    inputs += [_padding_value(*pair) for pair in zip(fills, leaves, strict=True)]
    return nest.pack(
        spec, [TensorSpec(s, leaf.dtype) for s, leaf in zip(padded, leaves, strict=True)]
    ), inputs
