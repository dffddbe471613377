"""Sparse tensors: holding them, making them dense, and summing them."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors, nest
from tensorflow.python.framework.tensor import Tensor, apply, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import StackableSpec, TensorSpec
from tensorflow.python.ops import array_ops, gathering, joining, math_ops, sequences


class SparseTensor(nest.Composite):
    """A tensor of `dense_shape` that has `values[i]` at `indices[i]`. It has no arithmetic.

    >>> tf.sparse.to_dense(tf.SparseTensor([[0, 1]], [7], [1, 3])).numpy().tolist()
    [[0, 7, 0]]
    """

    is_tensor_like = True

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        self._indices, self._values = convert(indices, dtypes.int64), convert(values)
        self._dense_shape = convert(dense_shape, dtypes.int64)
        count, rank = self._values.shape.with_rank(1)[0], self._dense_shape.shape.with_rank(1)[0]
        self._indices.shape.assert_is_compatible_with([count, rank])
        known = static_value(self._dense_shape)
        self._shape = TensorShape(
            known.tolist() if known is not None else None if rank is None else [None] * rank
        )

    def _components(self) -> list[Any]:
        return [self._indices, self._values, self._dense_shape]

    def _with_components(self, components: list[Any]) -> SparseTensor:
        if not all(isinstance(part, Tensor) for part in components):
            other = object.__new__(SparseTensor)  # Such as specs, which control flow puts here.
            other._indices, other._values, other._dense_shape = components
            other._shape = TensorShape(None)
            return other
        return SparseTensor(*components)

    def _type_spec(self) -> SparseTensorSpec:
        return SparseTensorSpec(self._shape, self.dtype)

    def _row_count(self) -> Tensor:
        return self._dense_shape[0]

    def _row(self, index: Any) -> SparseTensor:
        places = array_ops.where(self._indices[:, 0] == math_ops.cast(index, dtypes.int64))[:, 0]
        indices = gathering.gather(self._indices[:, 1:], places)
        values = array_ops.gather_densely(self._values, places, 0, None)
        row = SparseTensor(indices, values, self._dense_shape[1:])
        row._shape = self._shape[1:]
        return row

    @property
    def indices(self) -> Tensor:
        """An int64 matrix, with a row for each value."""
        return self._indices

    @property
    def values(self) -> Tensor:
        """A vector."""
        return self._values

    @property
    def dense_shape(self) -> Tensor:
        """An int64 vector."""
        return self._dense_shape

    @property
    def dtype(self) -> dtypes.DType:
        """The type of the values."""
        return self._values.dtype

    @property
    def shape(self) -> TensorShape:
        """What is known of `dense_shape`."""
        return self._shape

    def with_values(self, new_values: Any) -> SparseTensor:
        """Returns one with other values in the same places."""
        other = SparseTensor(self._indices, new_values, self._dense_shape)
        other._shape = self._shape
        return other

    def __repr__(self) -> str:
        return "SparseTensor(indices={!s}, values={!s}, dense_shape={!s})".format(
            *self._components()
        )


class SparseTensorSpec(StackableSpec):
    """The type and the possibly partial shape of a sparse tensor, for a dataset or `tf.map_fn`."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)

    def _with_shape(self, shape: TensorShape) -> SparseTensorSpec:
        return SparseTensorSpec(shape, self.dtype)

    def _template(self) -> SparseTensor:
        rank = self.shape.rank
        parts = [
            TensorSpec([None, rank], dtypes.int64),
            TensorSpec([None], self.dtype),
            TensorSpec([rank], dtypes.int64),
        ]
        return object.__new__(SparseTensor)._with_components(parts)

    def _unbatch(self) -> SparseTensorSpec:
        return self._with_shape(self.shape[1:])

    def _part_specs(self) -> list[TensorSpec]:
        """The indices, the values, how many there are, and the dense shape as a row."""
        matrix = TensorSpec([None, self.shape.rank], dtypes.int64)
        return [matrix, TensorSpec([None], self.dtype), TensorSpec([None], dtypes.int64), matrix]

    def _to_parts(self, value: Any) -> list[Tensor]:
        if not (
            isinstance(value, SparseTensor)
            and value.dtype is self.dtype
            and self.shape.is_compatible_with(value.shape)
        ):
            raise ValueError(f"{value!r} does not fit {self!r}.")
        count = array_ops.shape(value.values, dtypes.int64)
        return [value.indices, value.values, count, value.dense_shape[None]]

    def _from_joined_parts(self, parts: list[Tensor]) -> SparseTensor:
        indices, values, counts, shapes = parts
        rows = array_ops.shape(counts, dtypes.int64)
        row_ids = sequences.repeat(sequences.range(rows[0]), counts)
        largest = math_ops.maximum(math_ops.reduce_max(shapes, 0), 0)
        indices = joining.concat([row_ids[:, None], indices], 1)
        return SparseTensor(indices, values, joining.concat([rows, largest], 0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SparseTensorSpec) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"SparseTensorSpec({self.shape!r}, {self.dtype!r})"


def serialize(sparse: SparseTensor) -> Tensor:
    return apply("SerializeSparse", *sparse._components())


def deserialize(serialized: Tensor, spec: SparseTensorSpec) -> SparseTensor:
    attrs = {"dtype": spec.dtype._number}
    indices, values, shape = map(
        Tensor, _native.apply("DeserializeSparse", [serialized._handle], attrs, None)
    )
    if not _native.is_tracing():
        return SparseTensor(indices, values, shape)
    sparse = SparseTensor(
        apply("EnsureShape", indices, shape=(None, spec.shape.rank)),
        values,
        apply("EnsureShape", shape, shape=(spec.shape.rank,)),
    )
    sparse._shape = spec.shape
    return sparse


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """Returns the sparse tensor of the elements that are not zero, false or empty."""
    dense = convert(tensor)
    indices = apply("Where", apply("NotEqual", dense, convert(_zero(dense.dtype), dense.dtype)))
    shape = apply("Shape", dense, out_type=dtypes.int64._number)
    return SparseTensor(indices, apply("GatherNd", dense, indices, name=name), shape)


def _zero(dtype: dtypes.DType) -> Any:
    return {dtypes.string: b"", dtypes.bool_: False}.get(dtype, 0)


def to_dense(
    sp_input: SparseTensor,
    default_value: Any = None,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Returns the dense tensor, which has `default_value` or zero where there is no value."""
    if not isinstance(sp_input, SparseTensor):
        raise TypeError(f"`sp_input` must be a tf.SparseTensor, not {type(sp_input).__name__}.")
    if default_value is None:
        default_value = _zero(sp_input.dtype)
    dense = apply(
        "SparseToDense",
        sp_input.indices,
        sp_input.dense_shape,
        sp_input.values,
        convert(default_value, sp_input.dtype),
        name=name,
        validate_indices=bool(validate_indices),
    )
    is_known = dense.shape == sp_input.shape or sp_input.shape.rank is None
    return dense if is_known else apply("EnsureShape", dense, shape=sp_input.shape._dims)


def eye(
    num_rows: Any, num_columns: Any = None, dtype: Any = dtypes.float32, name: str | None = None
) -> SparseTensor:
    """Returns a sparse matrix with ones on its diagonal."""
    sizes = num_rows, num_rows if num_columns is None else num_columns
    rows, columns = (array_ops.cast_indices(convert(size), dtypes.int64) for size in sizes)
    places = sequences.range(math_ops.minimum(rows, columns))
    ones = array_ops.ones_like(places, dtype)
    return SparseTensor(array_ops.stack([places, places], 1), ones, [rows, columns])


def reduce_sum(
    sp_input: SparseTensor,
    axis: Any = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Sums along one axis, several, or by default all. The result is dense.

    >>> tf.sparse.reduce_sum(tf.sparse.eye(2, 3), 0).numpy().tolist()
    [1.0, 1.0, 0.0]
    """
    errors.reject_unsupported("tf.sparse.reduce_sum", output_is_sparse=output_is_sparse)
    if not isinstance(sp_input, SparseTensor):
        raise TypeError(f"`sp_input` must be a tf.SparseTensor, not {type(sp_input).__name__}.")
    if axis is None and not keepdims:
        return math_ops.reduce_sum(sp_input.values, name=name)
    rank = sp_input.shape.rank
    axes = static_value(array_ops.as_indices(list(range(rank or 0)) if axis is None else axis))
    if rank is None or axes is None:
        raise NotImplementedError(
            "tf.sparse.reduce_sum: an unknown rank or a symbolic `axis` is not supported."
        )
    if not all(-rank <= i < rank for i in axes.flat):
        raise errors.InvalidArgumentError(None, None, f"The axis {axis} is not within rank {rank}.")
    is_kept = [i not in np.ravel(axes) % rank for i in range(rank)]
    indices = array_ops.where(is_kept, sp_input.indices, 0)
    shape = array_ops.where(is_kept, sp_input.dense_shape, 1)
    total = gathering.scatter_nd(indices, sp_input.values, shape, name=name)
    reduced = [i for i in range(rank) if not is_kept[i]]
    return total if keepdims or not reduced else array_ops.squeeze(total, reduced)
