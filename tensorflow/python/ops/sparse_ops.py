"""As much of sparse tensors as parsing needs: holding them, and making them dense."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, apply, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TypeSpec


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


class SparseTensorSpec(TypeSpec):
    """The type and the possibly partial shape of a sparse tensor in a dataset."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)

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
