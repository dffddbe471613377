"""Static shapes."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any


def _size(dim: Any) -> int | None:
    size = None if dim is None else operator.index(dim)
    if size is not None and size < 0:
        raise ValueError(f"The size of an axis cannot be {size}. Use None for an unknown one.")
    return size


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
        else:
            self._dims = (_size(dims),) if isinstance(dims, int) else tuple(map(_size, dims))

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    ndims = rank

    def as_list(self) -> list[int | None]:
        if self._dims is None:
            raise ValueError("The shape's rank is unknown, so it has no list of sizes.")
        return list(self._dims)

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

    def __repr__(self) -> str:
        return f"TensorShape({None if self._dims is None else list(self._dims)})"

    def __str__(self) -> str:
        return "<unknown>" if self._dims is None else str(self._dims)
