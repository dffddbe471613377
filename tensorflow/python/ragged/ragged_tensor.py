"""`tf.RaggedTensor` and its spec."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import StackableSpec, TensorSpec, type_spec_from_value
from tensorflow.python.ops import elementwise_ops, joining, math_ops
from tensorflow.python.ops.sparse_ops import SparseTensor
from tensorflow.python.ragged import broadcasting, conversion, indexing, levels, partition
from tensorflow.python.ragged.levels import Level
from tensorflow.python.ragged.partition import Partition, integers

_Operator = Callable[["RaggedTensor", Any], Any]


def _operators(function: Callable[[Any, Any], Any]) -> tuple[_Operator, _Operator]:
    return (
        lambda x, y: broadcasting.elementwise(function, (x, y)),
        lambda y, x: broadcasting.elementwise(function, (x, y)),
    )


def _hint(values: Any) -> dtypes.DType:
    return values._rows.dtype if isinstance(values, Level) else dtypes.int64


class RaggedTensor(Level):
    """A tensor whose rows may differ in length. Make one with `tf.ragged.constant` or a `from_` method.

    >>> rows = tf.RaggedTensor.from_row_lengths([1, 2, 3], [2, 0, 1])
    >>> rows * 2, tf.reduce_sum(rows, 1).numpy().tolist()
    (<tf.RaggedTensor [[2, 4], [], [6]]>, [3, 0, 3])
    """

    __slots__ = ("__weakref__",)
    __array_ufunc__ = None  # Makes `array + ragged` ragged.
    # The ragged form of each overloadable function. Those build on this module, so overloads.py
    # fills it in.
    _overloads: ClassVar[dict[object, Callable[..., Any]]] = {}

    def __init__(self, values: Any, row_partition: Any, internal: bool = False) -> None:
        if not internal:
            raise ValueError("Make a RaggedTensor with a method such as `from_row_splits`.")
        self._values, self._rows = values, row_partition

    @classmethod
    def _of(cls, values: Any, rows: Partition, validate: bool = False) -> RaggedTensor:
        values = levels.as_value(values)
        if values.shape.rank == 0:
            raise ValueError("The values of a ragged tensor must have an axis to cut into rows.")
        if isinstance(values, Level) and values._rows.dtype is not rows.dtype:
            raise ValueError(
                f"The values have row splits of {values._rows.dtype.name}, but the new ones are "
                f"{rows.dtype.name}. Use with_row_splits_dtype."
            )
        return cls(values, rows.validated(levels.count_rows(values)) if validate else rows, True)

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i is `values[row_splits[i]:row_splits[i + 1]]`."""
        splits = integers(row_splits, "row_splits", hint=_hint(values))
        if splits.shape[0] == 0:
            raise ValueError("`row_splits` must not be empty.")
        return cls._of(values, Partition(splits), validate)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i has the next `row_lengths[i]` values."""
        lengths = integers(row_lengths, "row_lengths", hint=_hint(values))
        return cls._of(values, partition.from_lengths(lengths), validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i goes from `row_starts[i]` to the next start."""
        values, starts = (
            levels.as_value(values),
            integers(row_starts, "row_starts", 1, _hint(values)),
        )
        splits = joining.concat([starts, [levels.count_rows(values, starts.dtype)]], 0)
        return cls._of(values, Partition(splits), validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Row i ends before `row_limits[i]`."""
        limits = integers(row_limits, "row_limits", hint=_hint(values))
        return cls._of(values, partition.from_limits(limits), validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: Any,
        nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        """Value j is in the row `value_rowids[j]`. Those are sorted."""
        row_ids = integers(value_rowids, "value_rowids", hint=_hint(values))
        return cls._of(values, partition.from_row_ids(row_ids, nrows, validate), validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: str | None = None,
    ) -> RaggedTensor:
        """Each row has the next `uniform_row_length` values."""
        values = levels.as_value(values)
        width = integers(uniform_row_length, "uniform_row_length", 0, _hint(values))
        if nrows is None:
            nrows = levels.count_rows(values, width.dtype) // math_ops.maximum(width, 1)
        return cls._of(values, partition.uniform(width, integers(nrows, "nrows", 0)), validate)

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: Any,
        nested_row_splits: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_row_splits` for each ragged axis. The outermost comes first."""
        result = levels.as_value(flat_values)
        for splits in _innermost_first(nested_row_splits):
            result = cls.from_row_splits(result, splits, validate=validate)
        return result

    @classmethod
    def from_nested_row_lengths(
        cls,
        flat_values: Any,
        nested_row_lengths: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_row_lengths` for each ragged axis. The outermost comes first."""
        result = levels.as_value(flat_values)
        for lengths in _innermost_first(nested_row_lengths):
            result = cls.from_row_lengths(result, lengths, validate=validate)
        return result

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Any,
        nested_nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Applies `from_value_rowids` for each ragged axis. The outermost comes first."""
        result, nested = levels.as_value(flat_values), _innermost_first(nested_value_rowids)
        counts = [None] * len(nested) if nested_nrows is None else _innermost_first(nested_nrows)
        for row_ids, nrows in zip(nested, counts, strict=True):
            result = cls.from_value_rowids(result, row_ids, nrows, validate=validate)
        return result

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """Takes the rows of a dense tensor: whole, cut to `lengths`, or without their `padding`."""
        x, dtype = convert(tensor), partition.index_type(row_splits_dtype)
        if lengths is not None and padding is not None:
            raise ValueError("Pass `lengths` or `padding`, but not both.")
        nested = isinstance(lengths, (list, tuple)) and len(lengths) > 0 and _is_vector(lengths[0])
        if nested and ragged_rank not in (1, len(lengths)):
            raise ValueError("With nested `lengths`, `ragged_rank` must be their number.")
        if not 0 < (len(lengths) if nested else ragged_rank) < levels.rank_of(x):
            raise ValueError(f"A tensor of shape {x.shape} cannot have that ragged rank.")
        partitions = []
        for own in lengths if nested else [None] * (ragged_rank - 1):
            x, rows = (
                levels.cut_evenly(x, dtype) if own is None else conversion.shortened(x, own, dtype)
            )
            partitions.append(rows)
        if not nested:
            lengths = lengths if padding is None else conversion.lengths_without(x, padding)
            x, rows = (
                levels.cut_evenly(x, dtype)
                if lengths is None
                else conversion.shortened(x, lengths, dtype)
            )
            partitions.append(rows)
        result: Any = x
        for rows in reversed(partitions):
            result = cls._of(result, rows)
        return result  # type: ignore[no-any-return]

    @classmethod
    def from_sparse(
        cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        """Takes a sparse matrix in which each row has its values at its start."""
        rows = conversion.rows_of_sparse(st_input, partition.index_type(row_splits_dtype))
        return cls._of(st_input.values, rows)

    @property
    def dtype(self) -> dtypes.DType:
        """The type of the values."""
        dtype: dtypes.DType = self._values.dtype
        return dtype

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def ragged_rank(self) -> int:
        """How many times the flat values are cut into rows."""
        return len(self._partitions())

    @property
    def values(self) -> Any:
        """All rows, joined. They are ragged in turn if `ragged_rank` is above 1."""
        return self._values

    @property
    def row_splits(self) -> Tensor:
        """Where in `values` each row starts, and then where the last one ends."""
        return self._rows.splits

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        return tuple(rows.splits for rows in self._partitions())

    @property
    def uniform_row_length(self) -> Tensor | None:
        """The length of all rows, if they are known to have the same."""
        return None if self._rows.width is None else convert(self._rows.width, self._rows.dtype)

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        return levels.count_rows(self, self._rows.dtype if out_type is None else out_type)

    def row_starts(self, name: str | None = None) -> Tensor:
        return self._rows.starts()

    def row_limits(self, name: str | None = None) -> Tensor:
        return self._rows.limits()

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """Returns the size of an axis at each place of the axes before it."""
        axis = levels.axis_of(self, axis)
        if axis <= 1:
            return self._rows.lengths() if axis else self.nrows()
        return self.with_values(levels.as_level(self._values, self).row_lengths(axis - 1))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        return tuple(rows.lengths() for rows in self._partitions())

    def value_rowids(self, name: str | None = None) -> Tensor:
        """Returns the row of each of `values`."""
        return self._rows.row_ids()

    def nested_value_rowids(self, name: str | None = None) -> tuple[Tensor, ...]:
        return tuple(rows.row_ids() for rows in self._partitions())

    def bounding_shape(
        self, axis: Any = None, name: str | None = None, out_type: Any = None
    ) -> Tensor:
        """Returns the shape of the smallest dense tensor that holds it, or some of its sizes."""
        found = convert(conversion.bounding_sizes(self), dtypes.int64)
        found = math_ops.cast(found, self._rows.dtype if out_type is None else out_type)
        return found if axis is None else partition.take(found, axis)

    def with_values(self, new_values: Any) -> RaggedTensor:
        """Returns one with other `values` in the same rows."""
        values = levels.as_value(new_values)
        self._values.shape[:1].assert_is_compatible_with(values.shape[:1])
        return self._of(values, self._rows)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        """Returns one with other `flat_values` in the same rows."""
        is_nested = isinstance(self._values, Level)
        return self.with_values(
            self._values.with_flat_values(new_values) if is_nested else new_values
        )

    def with_row_splits_dtype(self, dtype: Any) -> Any:
        """Returns the same with row splits of int32 or int64."""
        wanted = partition.index_type(dtype)
        return self._nested(self.flat_values, [rows.as_type(wanted) for rows in self._partitions()])

    def merge_dims(self, outer_axis: int, inner_axis: int) -> Any:
        """Makes one axis of those from `outer_axis` to `inner_axis`."""
        outer, inner = levels.axis_of(self, outer_axis), levels.axis_of(self, inner_axis)
        if outer > inner:
            raise ValueError("`outer_axis` must not come after `inner_axis`.")
        return levels.merge_axes(self, outer, inner)

    def to_tensor(
        self, default_value: Any = None, name: str | None = None, shape: Any = None
    ) -> Tensor:
        """Returns a dense tensor, in which short rows are padded. It is cut or padded to `shape`."""
        return conversion.to_dense(self, default_value, shape)

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        return conversion.to_sparse(self)

    def _is_eager(self) -> bool:
        parts = self._components()
        return all(isinstance(x, Tensor) and not _native.is_symbolic(x._handle) for x in parts)

    def to_list(self) -> Any:
        """Returns nested lists of Python values."""
        if not self._is_eager():
            raise ValueError("A symbolic ragged tensor has no values to list.")
        return conversion.to_lists(self)

    def numpy(self) -> Any:
        """Returns an array, which holds arrays as objects where the rows differ in length."""
        if not self._is_eager():
            raise ValueError("A symbolic ragged tensor has no values to give to NumPy.")
        return conversion.to_array(self)

    def __repr__(self) -> str:
        if not self._is_eager():
            return f"tf.RaggedTensor(values={self._values!s}, row_splits={self.row_splits!s})"
        with np.printoptions(formatter={"all": _shown}):
            return f"<tf.RaggedTensor {_shown(self.numpy())}>"

    def __getitem__(self, key: Any) -> Any:
        return indexing.subscript(self, key)

    def __iter__(self) -> Iterator[Any]:
        if self._rows.known_rows is None:
            raise errors.OperatorNotAllowedInGraphError(
                "Python cannot loop over a ragged tensor of unknown length. Use tf.map_fn."
            )
        return (self[i] for i in range(self._rows.known_rows))

    def __bool__(self) -> bool:
        raise TypeError("A RaggedTensor is neither true nor false. Use tf.reduce_any.")

    __add__, __radd__ = _operators(math_ops.add)
    __sub__, __rsub__ = _operators(math_ops.subtract)
    __mul__, __rmul__ = _operators(math_ops.multiply)
    __truediv__, __rtruediv__ = _operators(math_ops.divide)
    __floordiv__, __rfloordiv__ = _operators(math_ops.floordiv)
    __mod__, __rmod__ = _operators(math_ops.floormod)
    __pow__, __rpow__ = _operators(math_ops.pow)
    __and__, __rand__ = _operators(math_ops.logical_and)
    __or__, __ror__ = _operators(math_ops.logical_or)
    __xor__, __rxor__ = _operators(elementwise_ops.logical_xor)
    __lt__, __gt__ = _operators(math_ops.less)
    __le__, __ge__ = _operators(math_ops.less_equal)

    def __eq__(self, other: object) -> Any:
        return other is not None and math_ops.equal(self, other)

    def __ne__(self, other: object) -> Any:
        return other is None or math_ops.not_equal(self, other)

    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Any:
        return math_ops.negative(self)

    def __abs__(self) -> Any:
        return math_ops.abs(self)

    def __invert__(self) -> Any:
        return math_ops.logical_not(self)

    def _elementwise(self, function: Callable[..., Any], *operands: Any) -> Any:
        return broadcasting.elementwise(function, operands)

    def _overload(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self._overloads[function](*args, **kwargs)

    def _row_count(self) -> Tensor:
        return self.nrows()

    def _row(self, index: Any) -> Any:
        return self[index]

    def _type_spec(self) -> RaggedTensorSpec:
        return RaggedTensorSpec(self.shape, self.dtype, self.ragged_rank, self._rows.dtype)


def _innermost_first(nested: Any) -> list[Any]:
    if isinstance(nested, Tensor):
        raise TypeError("Pass a list with a tensor for each ragged axis, not one tensor.")
    return list(nested)[::-1]


def _is_vector(item: Any) -> bool:
    return isinstance(item, (list, tuple)) or bool(getattr(item, "ndim", 0))


def _shown(item: Any) -> str:
    """NumPy shortens long arrays, and this is how it is to write what they hold."""
    if isinstance(item, np.ndarray):
        return np.array2string(item, separator=", ")
    return str(item)


class RaggedTensorSpec(StackableSpec):
    """The type and the possibly partial shape of a ragged tensor.

    With a `ragged_rank` of 0 it describes a dense tensor that becomes ragged when it is batched.
    """

    __slots__ = ("_dtype", "_ragged_rank", "_row_splits_dtype", "_shape")

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
        flat_values_spec: None = None,
    ) -> None:
        errors.reject_unsupported("tf.RaggedTensorSpec", flat_values_spec=flat_values_spec)
        self._shape, self._dtype = TensorShape(shape), dtypes.as_dtype(dtype)
        self._row_splits_dtype, rank = partition.index_type(row_splits_dtype), self._shape.rank
        if ragged_rank is None:
            if rank is None:
                raise ValueError("A RaggedTensorSpec needs a `ragged_rank`, or a known rank.")
            ragged_rank = rank - 1
        if ragged_rank < 0 or (rank is not None and ragged_rank >= rank):
            raise ValueError(f"The shape {self._shape} cannot have the ragged rank {ragged_rank}.")
        self._ragged_rank = ragged_rank

    @classmethod
    def from_value(cls, value: RaggedTensor) -> RaggedTensorSpec:
        return value._type_spec()

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def dtype(self) -> dtypes.DType:
        return self._dtype

    @property
    def ragged_rank(self) -> int:
        return self._ragged_rank

    @property
    def row_splits_dtype(self) -> dtypes.DType:
        return self._row_splits_dtype

    @property
    def value_type(self) -> type:
        return RaggedTensor if self._ragged_rank else Tensor

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Returns whether some value could fit both."""
        other = spec_or_value
        if isinstance(other, (Tensor, TensorSpec)):
            return self._ragged_rank == 0 and self._template().is_compatible_with(other)
        other = other._type_spec() if isinstance(other, RaggedTensor) else other
        if not isinstance(other, RaggedTensorSpec):
            return False
        return self._key()[1:] == other._key()[1:] and self._shape.is_compatible_with(other.shape)

    def _key(self) -> tuple[Any, ...]:
        return self._shape._dims, self._dtype, self._ragged_rank, self._row_splits_dtype

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RaggedTensorSpec) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return "RaggedTensorSpec({!r}, {!r}, {}, {!r})".format(self._shape, *self._key()[1:])

    def _with_shape(self, shape: TensorShape) -> RaggedTensorSpec:
        """The axes that it gains or loses are at the front."""
        change = 0 if None in (shape.rank, self._shape.rank) else len(shape) - len(self._shape)
        return RaggedTensorSpec(
            shape, self._dtype, self._ragged_rank + change, self._row_splits_dtype
        )

    def _unbatch(self) -> RaggedTensorSpec:
        return RaggedTensorSpec(
            self._shape[1:], self._dtype, self._ragged_rank - 1, self._row_splits_dtype
        )

    def _flat_spec(self) -> TensorSpec:
        shape = TensorShape([None]).concatenate(self._shape[self._ragged_rank + 1 :])
        return TensorSpec(shape, self._dtype)

    def _template(self) -> Any:
        if self._ragged_rank == 0:
            return TensorSpec(self._shape, self._dtype)
        value: Any = self._flat_spec()
        for axis in range(self._ragged_rank, 0, -1):
            nrows = self._shape[0] if axis == 1 else None
            splits: Any = TensorSpec([None if nrows is None else nrows + 1], self._row_splits_dtype)
            value = RaggedTensor(value, Partition(splits, self._shape[axis]), True)
        return value

    def _fitted(self, value: Any) -> Any:
        """Returns `value` with this ragged rank, or raises an error if it does not fit."""
        if not isinstance(value, RaggedTensor):
            value = convert(value, self._dtype)
            if self._ragged_rank:
                value = RaggedTensor.from_tensor(
                    value, ragged_rank=self._ragged_rank, row_splits_dtype=self._row_splits_dtype
                )
        if not self.is_compatible_with(value):
            raise ValueError(f"A value of {type_spec_from_value(value)} does not fit {self}.")
        return value

    def _part_specs(self) -> list[TensorSpec]:
        """The flat values, the number of rows, and then the lengths along each ragged axis."""
        lengths = TensorSpec([None], self._row_splits_dtype)
        return [self._flat_spec(), *[lengths] * (self._ragged_rank + 1)]

    def _to_parts(self, value: Any) -> list[Tensor]:
        value = self._fitted(value)
        lengths = [levels.count_rows(value, self._row_splits_dtype)[None]]
        lengths += value.nested_row_lengths() if self._ragged_rank else []
        for axis, found in enumerate(lengths):
            if self._shape[axis] is not None and value.shape[axis] is None:
                fits = math_ops.equal(found, self._shape[axis])
                lengths[axis] = partition.checked(found, fits, f"A value does not fit {self}.")
        return [value.flat_values if self._ragged_rank else value, *lengths]

    def _from_joined_parts(self, parts: list[Tensor]) -> Any:
        value, *lengths = parts
        result: Any = value
        for axis in reversed(range(len(lengths))):
            rows = partition.from_lengths(lengths[axis])._replace(width=self._shape[axis])
            result = RaggedTensor._of(result, rows)
        return result
