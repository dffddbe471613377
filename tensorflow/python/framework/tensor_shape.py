"""Static shapes."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator
from typing import Any


def _size(dim: Any) -> int | None:
    if type(dim) is Dimension:
        return dim.value
    size = None if dim is None else operator.index(dim)
    if size is not None and size < 0:
        raise ValueError(f"The size of an axis cannot be {size}. Use None for an unknown one.")
    return size


def _is_sequence(dims: Any) -> bool:
    return hasattr(dims, "__iter__") and getattr(dims, "ndim", 1) != 0


class Dimension:
    """One entry of `TensorShape.dims`. Its `value` is a size, or None."""

    def __init__(self, value: Any) -> None:
        self.value: int | None = _size(value)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("The size is not known.")
        return self.value

    def __eq__(self, other: Any) -> Any:
        size = other.value if isinstance(other, Dimension) else other
        return None if self.value is None or size is None else self.value == size

    def __repr__(self) -> str:
        return f"Dimension({self.value})"


class TensorShape:
    """The sizes of a tensor's axes. None stands for an unknown size, or an unknown rank.

    >>> shape = tf.TensorShape([2, None, 3])
    >>> shape.rank, shape[0], shape[1:], shape.is_compatible_with([2, 5, 3])
    (3, 2, TensorShape([None, 3]), True)
    """

    __slots__ = ("_dims",)
    _dims: tuple[int | None, ...] | None

    def __init__(self, dims: Any) -> None:
        if isinstance(dims, TensorShape):
            self._dims = dims._dims
        elif dims is None:
            self._dims = None
        elif hasattr(dims, "unknown_rank"):  # A TensorShapeProto.
            sizes = (None if dim.size == -1 else _size(dim.size) for dim in dims.dim)
            self._dims = None if dims.unknown_rank else tuple(sizes)
        else:
            self._dims = tuple(map(_size, dims if _is_sequence(dims) else (dims,)))

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._dims is None else list(map(Dimension, self._dims))

    def as_list(self) -> list[int | None]:
        if self._dims is None:
            raise ValueError("The shape's rank is unknown, so it has no list of sizes.")
        return list(self._dims)

    def as_proto(self) -> Any:
        """Returns it as a `TensorShapeProto`."""
        from tensorflow.core.framework.tensor_shape_pb2 import TensorShapeProto

        dims = [{"size": -1 if size is None else size} for size in self._dims or ()]
        return TensorShapeProto(dim=dims, unknown_rank=self._dims is None)

    def is_fully_defined(self) -> bool:
        return self._dims is not None and None not in self._dims

    def num_elements(self) -> int | None:
        return math.prod(dim or 0 for dim in self) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        mine, theirs = self._dims, TensorShape(other)._dims
        if mine is None or theirs is None:
            return True
        return len(mine) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(mine, theirs, strict=True)
        )

    def is_subtype_of(self, other: Any) -> bool:
        """Whether every tensor of this shape also has the shape `other`."""
        return (
            isinstance(other, TensorShape) and self.most_specific_compatible_shape(other) == other
        )

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Returns what both shapes have in common."""
        other = TensorShape(other)
        if self.rank is None or self.rank != other.rank:
            return TensorShape(None)
        return TensorShape([a if a == b else None for a, b in zip(self, other, strict=True)])

    def most_specific_common_supertype(self, others: Any) -> TensorShape:
        return functools.reduce(TensorShape.most_specific_compatible_shape, others, self)

    def merge_with(self, other: Any) -> TensorShape:
        """Returns all that either shape tells. Raises ValueError if they are not compatible."""
        other = TensorShape(other)
        self.assert_is_compatible_with(other)
        if not self or not other:
            return self or other
        return TensorShape([b if a is None else a for a, b in zip(self, other, strict=True)])

    def with_rank(self, rank: int | None) -> TensorShape:
        self._require(rank is None or self.rank in (None, rank), f"must have rank {rank}")
        return self if self or rank is None else TensorShape([None] * rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        return self._require(not self or len(self) >= rank, f"must have rank at least {rank}")

    def with_rank_at_most(self, rank: int) -> TensorShape:
        return self._require(not self or len(self) <= rank, f"must have rank at most {rank}")

    def assert_has_rank(self, rank: int) -> None:
        self.with_rank(rank)

    def assert_same_rank(self, other: Any) -> None:
        self.with_rank(TensorShape(other).rank)

    def assert_is_compatible_with(self, other: Any) -> None:
        self._require(self.is_compatible_with(other), f"is incompatible with {TensorShape(other)}")

    def assert_is_fully_defined(self) -> None:
        self._require(self.is_fully_defined(), "is not fully defined")

    def _require(self, condition: bool, complaint: str) -> TensorShape:
        if not condition:
            raise ValueError(f"Shape {self} {complaint}.")
        return self

    def concatenate(self, other: Any) -> TensorShape:
        mine, theirs = self._dims, TensorShape(other)._dims
        return TensorShape(None if mine is None or theirs is None else mine + theirs)

    __add__ = concatenate

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other) + self

    def __getitem__(self, key: int | slice) -> Any:
        part = None if self._dims is None else self._dims[key]
        return TensorShape(part) if isinstance(key, slice) else part

    def __iter__(self) -> Iterator[int | None]:
        return iter(self.as_list())

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self._dims is not None

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == TensorShape(other)._dims
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._dims)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)
