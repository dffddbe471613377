"""The members that hand a tensor's or a variable's value to Python, NumPy and DLPack."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Protocol

from tensorflow.python import _native
from tensorflow.python.framework import errors, values
from tensorflow.python.framework.dtypes import DType

if TYPE_CHECKING:
    from numpy.typing import NDArray


class _Tensor(Protocol):
    """What these members need of a `tf.Tensor`."""

    _handle: _native.Value

    @property
    def dtype(self) -> DType: ...


class HostMembers:
    __slots__ = ()
    _is_variable = True

    def _as_tensor(self) -> _Tensor:
        raise NotImplementedError

    def _array(self, error: type[Exception], use: str) -> NDArray[Any]:
        """The value, to be read only."""
        tensor = self._as_tensor()
        if _native.is_symbolic(tensor._handle):
            raise error(
                f"{tensor!r} is symbolic, so it cannot be {use}: it has no value while a graph is"
                " built. Use tf.cond, tf.while_loop or tf.where, or do this outside the graph."
            )
        if not _native.has_data(tensor._handle):
            raise TypeError(f"A tensor of type {tensor.dtype.name} cannot be {use}.")
        return values.to_array(tensor._handle, share=True)

    def numpy(self) -> Any:
        """Returns a copy of the value: an array, or a NumPy scalar if there are no axes."""
        error = NotImplementedError if self._is_variable else AttributeError
        array = self._array(error, "turned into an array by numpy()")
        return values.writable(array) if array.ndim else array[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """Unless a copy is asked for, a tensor gives a read-only view of its memory."""
        array = self._array(NotImplementedError, "given to NumPy")
        if dtype is not None and array.dtype != dtype:
            if copy is False:
                raise ValueError(f"A tensor of type {array.dtype} needs a copy to become {dtype}.")
            return array.astype(dtype)
        if copy or (copy is None and self._is_variable):
            return values.writable(array)
        array.flags.writeable = False
        return array

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        view = self._array(BufferError, "exported")
        return values.to_capsule(view, max_version, copy, stream=stream, dl_device=dl_device)

    def __dlpack_device__(self) -> tuple[int, int]:
        return values.DLPACK_CPU  # A tensor on a GPU is copied.

    def __bool__(self) -> bool:
        array = self._array(errors.OperatorNotAllowedInGraphError, "a Python condition")
        return array.size > 0 and bool(array)

    def __float__(self) -> float:
        return float(self._array(TypeError, "a Python float").item())

    def __int__(self) -> int:
        return int(self._array(TypeError, "a Python int").item())

    def __index__(self) -> int:
        return operator.index(self._array(TypeError, "a Python int")[()])
