"""Descriptions of tensors."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes, nest
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.framework.tensor_shape import TensorShape


def common_shape(a: TensorShape, b: TensorShape) -> TensorShape:
    """Returns the most that is true of both shapes."""
    if a.rank is None or a.rank != b.rank:
        return TensorShape(None)
    return TensorShape([x if x == y else None for x, y in zip(a, b, strict=True)])


class TypeSpec:
    """The base class of `tf.TensorSpec`, and of the specs of values that are made of tensors."""

    __slots__ = ()

    def _template(self) -> Any:
        """A value of this spec with a `TensorSpec` for each component, as `tf.function` takes it."""
        raise TypeError(f"A {type(self).__name__} is not supported in the signature of a function.")


class StackableSpec(TypeSpec):
    """The spec of a ragged or sparse value. Such values are stacked by joining their parts."""

    __slots__ = ()

    def _part_specs(self) -> list[TensorSpec]:
        raise NotImplementedError

    def _to_parts(self, value: Any) -> list[Tensor]:
        raise NotImplementedError

    def _from_joined_parts(self, parts: list[Tensor]) -> Any:
        """The stack of some values, given each of their parts joined along its first axis."""
        raise NotImplementedError


class TensorSpec(TypeSpec):
    """The type and the possibly partial shape of a tensor.

    >>> tf.TensorSpec([None, 2]).is_compatible_with(tf.ones([5, 2]))
    True
    """

    __slots__ = ("_dtype", "_name", "_shape")

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        self._shape = TensorShape(shape)
        self._dtype = dtypes.as_dtype(dtype)
        self._name = name

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> TensorSpec:
        """Returns the spec of a tensor."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` must be a tf.Tensor, not {type(tensor).__name__}.")
        return cls(tensor.shape, tensor.dtype, name)

    @classmethod
    def from_spec(cls, spec: TensorSpec, name: str | None = None) -> TensorSpec:
        """Returns a copy, under another name if one is given."""
        return cls(spec.shape, spec.dtype, name or spec.name)

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def dtype(self) -> dtypes.DType:
        return self._dtype

    @property
    def name(self) -> str | None:
        return self._name

    @property
    def value_type(self) -> type[Tensor]:
        return Tensor

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        """Returns whether some tensor could fit both."""
        return self._dtype == spec_or_tensor.dtype and self._shape.is_compatible_with(
            spec_or_tensor.shape
        )

    def is_subtype_of(self, other: TensorSpec) -> bool:
        """Returns whether every tensor that fits this spec fits `other`."""
        return self._dtype is other.dtype and common_shape(self._shape, other.shape) == other.shape

    def _template(self) -> TensorSpec:
        return self

    def _key(self) -> tuple[Any, ...]:
        return self._shape._dims, self._dtype, self._name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorSpec) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorSpec, self._key()

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self._shape}, dtype={self._dtype!r}, name={self._name!r})"


def component_specs(value: nest.Composite) -> list[Any]:
    """The specs under which a function or a loop takes the tensors of a composite value."""
    specs = []
    for i, part in enumerate(value._components()):
        if not isinstance(part, Tensor):
            specs.append(part)
        elif i in value._free_sizes():
            specs.append(TensorSpec(TensorShape([None]).concatenate(part.shape[1:]), part.dtype))
        else:
            specs.append(TensorSpec.from_tensor(part))
    return specs


def type_spec_from_value(value: Any) -> Any:
    """Returns the spec of a tensor, a ragged or sparse one, a dataset or an optional.

    >>> tf.type_spec_from_value([1, 2])
    TensorSpec(shape=(2,), dtype=tf.int32, name=None)
    """
    if not isinstance(value, nest.Composite):
        return TensorSpec.from_tensor(convert(value))
    return value._type_spec()
