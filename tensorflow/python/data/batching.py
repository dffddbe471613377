"""The shapes and paddings of batches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from tensorflow.python.data import ragged_elements, structure
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ragged import levels, partition
from tensorflow.python.ragged.ragged_tensor import RaggedTensorSpec


def batch_spec(spec: Any, size: Tensor, drop_remainder: Tensor) -> Any:
    known = static_value(size)
    rows = int(known) if known is not None and known > 0 and static_value(drop_remainder) else None
    return structure.with_shapes(spec, TensorShape([rows]).concatenate)


def row_spec(spec: Any) -> Any:
    leaves = nest.flatten(spec)
    structure.require_dense(
        [x for x in leaves if not structure.has_ragged(x)], "Splitting into rows"
    )
    shapes = [leaf.shape for leaf in leaves]
    if any(shape.rank == 0 for shape in shapes):
        raise ValueError(f"A scalar has no rows to take, but the components have shapes {shapes}.")
    if len({shape[0] for shape in shapes if shape.rank} - {None}) > 1:
        raise ValueError(
            f"The components must have the same number of rows, but have shapes {shapes}."
        )
    return nest.map_leaves(_row_of, spec)


def _row_of(leaf: Any) -> Any:
    if isinstance(leaf, RaggedTensorSpec) and leaf.ragged_rank > 0:
        return leaf._unbatch()
    return TensorSpec(leaf.shape[1:], leaf.dtype)


def common_row_count(element: Any) -> Tensor:
    counts = array_ops.stack([levels.count_rows(x) for x in nest.flatten(element)])
    message = "The components must have the same number of rows."
    return partition.checked(counts[0], math_ops.equal(counts, counts[0]), message)


def as_ragged(leaf: Any, row_splits_dtype: Any) -> Any:
    """The spec under which a component can be batched whatever its sizes."""
    if not isinstance(leaf, TensorSpec) or leaf.shape.rank is None or leaf.shape.is_fully_defined():
        return leaf
    last_unknown = max(i for i, size in enumerate(leaf.shape) if size is None)
    return RaggedTensorSpec(leaf.shape, leaf.dtype, last_unknown, row_splits_dtype)


def with_ragged_encoded(spec: Any) -> Any:
    """What the runtime's batches hold: for a ragged component, the strings of each of its rows."""
    strings = TensorSpec(None, dtypes.string)
    return nest.map_leaves(lambda x: strings if isinstance(x, RaggedTensorSpec) else x, spec)


def join_ragged(row_spec: Any, batch: Any) -> Any:
    """Makes ragged tensors of the strings in such a batch."""

    def join(leaf: Any, part: Any) -> Any:
        return (
            ragged_elements.decode_batch(part, leaf) if isinstance(leaf, RaggedTensorSpec) else part
        )

    return nest.map_structure(join, row_spec, batch)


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
