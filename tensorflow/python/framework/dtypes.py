"""Element types."""

from __future__ import annotations

from typing import Any

import numpy as np

BY_NUMBER: dict[int, DType] = {}
_BY_ALIAS: dict[object, DType] = {}


class DType:
    """The type of a tensor's elements. Get one as `tf.float32`, or from `tf.as_dtype`.

    >>> tf.float32.name, tf.float32.size, tf.int64.is_integer
    ('float32', 4, True)
    """

    __slots__ = ("_name", "_number", "_numpy")
    _name: str
    _number: int
    _numpy: np.dtype[Any]

    def __new__(cls, type_enum: int) -> DType:
        return as_dtype(type_enum)

    @property
    def name(self) -> str:
        return self._name

    @property
    def as_datatype_enum(self) -> int:
        return self._number

    @property
    def as_numpy_dtype(self) -> Any:
        return self._numpy.type

    @property
    def base_dtype(self) -> DType:
        return self

    @property
    def size(self) -> int:
        return self._numpy.itemsize

    @property
    def is_floating(self) -> bool:
        return self._numpy.kind == "f"

    @property
    def is_integer(self) -> bool:
        return self._numpy.kind == "i"

    @property
    def is_bool(self) -> bool:
        return self._numpy.kind == "b"

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    def _limits(self) -> Any:
        if not (self.is_floating or self.is_integer):
            raise TypeError(f"{self!r} has no smallest or largest value.")
        return np.finfo(self._numpy) if self.is_floating else np.iinfo(self._numpy)

    def is_compatible_with(self, other: Any) -> bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> bool:
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self._number

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self._name,)

    def __repr__(self) -> str:
        return f"tf.{self._name}"

    def __str__(self) -> str:
        return f"<dtype: '{self._name}'>"


def _define(name: str, number: int, numpy_type: type, *aliases: object) -> DType:
    dtype = BY_NUMBER[number] = object.__new__(DType)
    dtype._name, dtype._number, dtype._numpy = name, number, np.dtype(numpy_type)
    _BY_ALIAS.update(dict.fromkeys((name, number, *aliases), dtype))
    return dtype


float32 = _define("float32", 1, np.float32, "float", float)
float64 = _define("float64", 2, np.float64, "double")
int32 = _define("int32", 3, np.int32)
int64 = _define("int64", 9, np.int64)
bool_ = _define("bool", 10, np.bool_, bool)
resource = _define("resource", 20, np.object_)

_PLAIN = (float32, float64, int32, int64, bool_)
_BY_LAYOUT = {(dtype._numpy.kind, dtype.size): dtype for dtype in _PLAIN}


def as_dtype(type_value: Any) -> DType:
    """Returns the `DType` for a name, a NumPy type or a number of the C API's `TF_DataType`.

    >>> tf.as_dtype("double"), tf.as_dtype(np.int32)
    (tf.float64, tf.int32)
    """
    if type(type_value) is DType:
        return type_value
    found = None
    if isinstance(type_value, np.dtype):
        found = _BY_LAYOUT.get((type_value.kind, type_value.itemsize))
    elif isinstance(type_value, type) and issubclass(type_value, np.generic):
        return as_dtype(np.dtype(type_value))
    elif isinstance(type_value, (str, int, type)):
        found = _BY_ALIAS.get(type_value)
    if found is None:
        names = ", ".join(dtype.name for dtype in _PLAIN)
        raise TypeError(f"The data type {type_value!r} is not supported. Use one of {names}.")
    return found
