"""The updates of parts of a variable."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert
from tensorflow.python.ops import indexing


def _by_rows(op: str, verb: str) -> Callable[..., Any]:
    def method(
        self: Any, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        if not isinstance(sparse_delta, IndexedSlices):
            raise TypeError(f"Expected tf.IndexedSlices, not {type(sparse_delta).__name__}.")
        inputs = convert(sparse_delta.indices), convert(sparse_delta.values, self.dtype)
        return self._update(op, inputs, name)

    method.__doc__ = f"{verb} the given rows. Returns as `assign` does."
    return method


def _by_coordinates(op: str, verb: str) -> Callable[..., Any]:
    def method(self: Any, indices: Any, updates: Any, name: str | None = None) -> Any:
        return self._update(op, (convert(indices), convert(updates, self.dtype)), name)

    method.__doc__ = f"{verb} the slices at the given coordinates. Returns as `assign` does."
    return method


def _assign_slice(variable: Any, key: Any, value: Any, name: str | None = None) -> Any:
    """Replaces that part of the variable. Returns as `Variable.assign` does."""
    begin, end, strides, masks = indexing.parse_subscript(key)
    inputs = begin, end, strides, convert(value, variable.dtype)
    return variable._update("ResourceStridedSliceAssign", inputs, name, attrs=masks)


class PartialUpdates(TensorLike):
    scatter_update = _by_rows("ResourceScatterUpdate", "Replaces")
    scatter_add = _by_rows("ResourceScatterAdd", "Adds to")
    scatter_sub = _by_rows("ResourceScatterSub", "Subtracts from")
    scatter_mul = _by_rows("ResourceScatterMul", "Multiplies")
    scatter_div = _by_rows("ResourceScatterDiv", "Divides")
    scatter_min = _by_rows("ResourceScatterMin", "Puts upper limits on")
    scatter_max = _by_rows("ResourceScatterMax", "Puts lower limits on")
    scatter_nd_update = _by_coordinates("ResourceScatterNdUpdate", "Replaces")
    scatter_nd_add = _by_coordinates("ResourceScatterNdAdd", "Adds to")
    scatter_nd_sub = _by_coordinates("ResourceScatterNdSub", "Subtracts from")

    def __getitem__(self, key: object) -> Tensor:
        """Returns that part's value. Its `assign` replaces the part in the variable."""
        part = Tensor(indexing.subscript(self._as_tensor(), key)._handle)
        vars(part)["assign"] = functools.partial(_assign_slice, self, key)
        return part
