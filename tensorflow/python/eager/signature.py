"""Decides which calls of a `tf.function` can share a trace."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.framework.tensor import Tensor, convert

# These become the arguments of the graph. All else is fixed in it.
TENSOR_TYPES = (Tensor, np.ndarray, np.generic)


class Signature:
    """A call's arguments, taken apart in the order of `nest.flatten`.

    Attributes:
        key: equal for two calls if one graph serves both.
        tensors: the values for the graph's arguments.
        objects: what the key names by identity. It is void once one of them is gone.
    """

    __slots__ = ("key", "objects", "tensors")

    def __init__(self, arguments: Any) -> None:
        self.tensors: list[_native.Value] = []
        self.objects: list[object] = []
        self.key = self._key_of(arguments)

    def _key_of(self, value: Any) -> Hashable:
        if isinstance(value, TENSOR_TYPES):
            handle = (value if type(value) is Tensor else convert(value))._handle
            self.tensors.append(handle)
            return Tensor, _native.dtype(handle), _native.shape(handle)
        kind: Any = type(value)
        if isinstance(value, (list, tuple)):
            return kind, *map(self._key_of, value)
        if isinstance(value, dict):
            return kind, tuple(value), *map(self._key_of, value.values())
        if isinstance(value, float):
            return kind, value.hex()  # Tells 0.0 from -0.0, and makes NaN equal to itself.
        if isinstance(value, set):
            return kind, frozenset(value)
        if value is None or (kind.__hash__ is not object.__hash__ and _is_hashable(value)):
            return kind, value
        self.objects.append(value)
        return object, id(value)


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
