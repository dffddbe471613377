"""A tensor that is zero but for some rows."""

from __future__ import annotations

from typing import Any, NamedTuple

from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, apply, convert, static_value
from tensorflow.python.framework.tensor_shape import TensorShape


class IndexedSlices(nest.Composite):
    """Some rows of a larger tensor, such as the gradient of `tf.gather`.

    It stands for zeros of `dense_shape` to which each `values[i]` is added at the row `indices[i]`.
    An op that is given one makes it dense, and `Variable.scatter_sub` and its kin take it as it is.

    >>> table = tf.Variable([1.0, 2.0, 3.0])
    >>> with tf.GradientTape() as tape:
    ...     loss = tf.gather(table, [2, 2]) * 5
    >>> rows = tape.gradient(loss, table)
    >>> rows.indices.numpy().tolist(), tf.convert_to_tensor(rows).numpy().tolist()
    ([2, 2], [0.0, 0.0, 10.0])
    """

    is_tensor_like = True

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self._values, self._indices, self._dense_shape = values, indices, dense_shape

    @property
    def values(self) -> Any:
        """A row for each of `indices`."""
        return self._values

    @property
    def indices(self) -> Any:
        """A vector of row numbers, in which one may occur several times."""
        return self._indices

    @property
    def dense_shape(self) -> Any:
        """A vector with the sizes of the whole tensor, or None."""
        return self._dense_shape

    @property
    def shape(self) -> TensorShape:
        """What is known of `dense_shape`."""
        sizes = self._dense_shape
        if isinstance(sizes, Tensor):
            known, rank = static_value(sizes), sizes.shape.num_elements()
            if known is not None:
                return TensorShape(known.tolist())
            return TensorShape(None if rank is None else [None] * rank)
        return TensorShape(sizes)

    @property
    def dtype(self) -> dtypes.DType:
        """The type of the values."""
        dtype: dtypes.DType = self._values.dtype
        return dtype

    @property
    def device(self) -> Any:
        """That of the values, as are `graph`, `name` and `op`."""
        return self._values.device

    @property
    def graph(self) -> Any:
        return self._values.graph

    @property
    def name(self) -> Any:
        return self._values.name

    @property
    def op(self) -> Any:
        return self._values.op

    def _with_values(self, values: Any) -> IndexedSlices:
        return IndexedSlices(values, self._indices, self._dense_shape)

    def _components(self) -> list[Any]:
        parts = [self._values, self._indices]
        return parts if self._dense_shape is None else [*parts, self._dense_shape]

    def _with_components(self, components: list[Any]) -> IndexedSlices:
        return IndexedSlices(*components)

    def __tf_tensor__(self, dtype: dtypes.DType | None = None, name: str | None = None) -> Tensor:
        if self._dense_shape is None:
            raise ValueError("An IndexedSlices without a `dense_shape` cannot become a tensor.")
        count = self.shape[0]
        rows = convert(self._dense_shape)[0] if count is None else convert(count)
        values, indices = convert(self._values), convert(self._indices)
        return apply("UnsortedSegmentSum", values, indices, rows, name=name)

    def __neg__(self) -> IndexedSlices:
        return self._with_values(-self._values)

    def __str__(self) -> str:
        shape = "" if self._dense_shape is None else f", dense_shape={self._dense_shape!s}"
        return f"IndexedSlices(indices={self._indices!s}, values={self._values!s}{shape})"


class IndexedSlicesValue(NamedTuple):
    """What a session returns for an `IndexedSlices`: the same parts as arrays."""

    values: Any
    indices: Any
    dense_shape: Any


def values_of(x: Any) -> Tensor:
    """The tensor on which to compute, for an op that leaves an `IndexedSlices` sparse."""
    return convert(x.values if isinstance(x, IndexedSlices) else x)


def like(x: Any, values: Tensor) -> Any:
    """Puts a result that was computed from `values_of(x)` into the form of `x`."""
    return x._with_values(values) if isinstance(x, IndexedSlices) else values
