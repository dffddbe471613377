"""Moves the elements of the runtime's values to and from NumPy arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow.python import _native, commands
from tensorflow.python.framework import arrays, dtypes

if TYPE_CHECKING:
    from numpy.typing import NDArray

DLPACK_CPU = (1, 0)


class _Loan:
    """Shows NumPy a tensor's memory, and keeps that alive and unchanged."""

    __slots__ = ("__array_interface__", "_owner")

    def __init__(self, handle: _native.Value, dtype: dtypes.DType) -> None:
        self._owner, address = commands.lend_memory(handle)
        self.__array_interface__ = {
            "version": 3,
            "shape": _native.shape(handle),
            "typestr": dtype._storage.str,
            "data": (address, True),
        }


def to_array(handle: _native.Value, share: bool = False) -> NDArray[Any]:
    """The elements of a value that has some: a copy, or if `share` a read-only view."""
    dtype = dtypes.BY_NUMBER[_native.dtype(handle)]
    if dtype is dtypes.string:
        dims: Any = _native.shape(handle)
        return np.array(commands.string_items(handle), object).reshape(dims)
    view = np.asarray(_Loan(handle, dtype))
    if dtype is dtypes.bfloat16:
        view = view.view(dtype._numpy)
    return view if share else view.copy()


def writable(array: NDArray[Any]) -> NDArray[Any]:
    return array if array.flags.writeable else array.copy()


def from_array(array: NDArray[Any], dtype: dtypes.DType) -> _native.Value:
    """Copies a dense array of that type. Whoever holds the array may still write to it."""
    if dtype is not dtypes.string:
        return _native.constant(array, dtype._number)
    items = [arrays.encode(item) for item in array.ravel()]
    return commands.string_constant(items, array.shape)


def to_capsule(view: NDArray[Any], max_version: Any, copy: bool | None, **options: Any) -> Any:
    """A DLPack capsule. Only from version 1 on can it say that the memory is read-only."""
    if view.dtype.kind not in "biufc":
        raise BufferError(f"DLPack is not supported for {dtypes.as_dtype(view.dtype).name}.")
    if options.get("dl_device") not in (None, DLPACK_CPU):
        raise BufferError("DLPack is supported only for the CPU.")
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0" and max_version and max_version[0] >= 1:
        return view.__dlpack__(max_version=max_version, copy=copy, **options)
    if copy is False:
        raise BufferError("Sharing a tensor's memory needs DLPack 1.0 and NumPy 2.1.")
    return view.copy().__dlpack__(stream=options.get("stream"))
