"""Element types."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

BY_NUMBER: dict[int, DType] = {}
_BY_ALIAS: dict[object, DType] = {}


class DType:
    """The type of a tensor's elements. Get one as `tf.float32`, or from `tf.as_dtype`.

    >>> tf.float32.name, tf.float32.size, tf.int64.is_integer
    ('float32', 4, True)
    """

    __slots__ = ("_kind", "_name", "_number", "_storage")
    _kind: str  # As NumPy spells kinds.
    _name: str
    _number: int
    _storage: np.dtype[Any]  # The NumPy type, but for bfloat16 only one of its size.

    def __new__(cls, type_enum: int) -> DType:
        return as_dtype(type_enum)

    @property
    def _numpy(self) -> np.dtype[Any]:
        return np.dtype(_ml_dtypes().bfloat16) if self is bfloat16 else self._storage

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
    def real_dtype(self) -> DType:
        """The type of a complex number's parts. Any other type is its own."""
        return {complex64: float32, complex128: float64}.get(self, self)

    @property
    def size(self) -> int:
        return 0 if self._kind == "O" else self._storage.itemsize

    @property
    def is_floating(self) -> bool:
        return self._kind == "f"

    @property
    def is_integer(self) -> bool:
        return self._kind in "iu"

    @property
    def is_unsigned(self) -> bool:
        return self._kind == "u"

    @property
    def is_bool(self) -> bool:
        return self._kind == "b"

    @property
    def is_numeric(self) -> bool:
        return self._kind in "fiuc"

    @property
    def is_complex(self) -> bool:
        return self._kind == "c"

    @property
    def is_quantized(self) -> bool:
        return False

    @property
    def is_numpy_compatible(self) -> bool:
        return self is not resource and self is not variant

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    @property
    def limits(self) -> tuple[int, int]:
        """The range of an image's intensities, without negative ones."""
        return 0, 1 if self.is_floating or self.is_bool else self.max

    def _limits(self) -> Any:
        if not self.is_numeric or self.is_complex:
            raise TypeError(f"{self!r} has no smallest or largest value.")
        if self is bfloat16:
            return _ml_dtypes().finfo(self._numpy)
        return np.finfo(self._numpy) if self.is_floating else np.iinfo(self._numpy)

    def is_compatible_with(self, other: Any) -> bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> bool:
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __int__(self) -> int:
        return self._number

    def __hash__(self) -> int:
        return self._number

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self._name,)

    def __repr__(self) -> str:
        return f"tf.{self._name}"

    def __str__(self) -> str:
        return f"<dtype: '{self._name}'>"


def _ml_dtypes() -> Any:
    try:
        return importlib.import_module("ml_dtypes")
    except ImportError:
        raise ImportError(
            "NumPy has no bfloat16 of its own. Run `pip install ml_dtypes`."
        ) from None


def _define(name: str, number: int, storage: type, *aliases: object, kind: str = "") -> DType:
    dtype = BY_NUMBER[number] = object.__new__(DType)
    dtype._name, dtype._number, dtype._storage = name, number, np.dtype(storage)
    dtype._kind = kind or dtype._storage.kind
    _BY_ALIAS.update(dict.fromkeys((name, number, *aliases), dtype))
    return dtype


float32 = _define("float32", 1, np.float32, "float", float)
float64 = _define("float64", 2, np.float64, "double")
float16 = _define("float16", 19, np.float16, "half")
bfloat16 = _define("bfloat16", 14, np.uint16, kind="f")
complex64 = _define("complex64", 8, np.complex64)
complex128 = _define("complex128", 18, np.complex128)
int8 = _define("int8", 6, np.int8)
int16 = _define("int16", 5, np.int16)
int32 = _define("int32", 3, np.int32)
int64 = _define("int64", 9, np.int64)
uint8 = _define("uint8", 4, np.uint8)
uint16 = _define("uint16", 17, np.uint16)
uint32 = _define("uint32", 22, np.uint32)
uint64 = _define("uint64", 23, np.uint64)
bool_ = _define("bool", 10, np.bool_, bool)
string = _define("string", 7, np.object_, str, bytes, object)
resource = _define("resource", 20, np.object_)
variant = _define("variant", 21, np.object_)

_BY_LAYOUT = {(t._kind, t.size): t for t in BY_NUMBER.values() if t.size and t is not bfloat16}


def _from_numpy(dtype: np.dtype[Any]) -> DType | None:
    if dtype.kind in "OSUT":
        return string
    if dtype.type.__module__.startswith("ml_dtypes"):
        return bfloat16 if dtype.name == "bfloat16" else None
    return _BY_LAYOUT.get((dtype.kind, dtype.itemsize))


def as_dtype(type_value: Any) -> DType:
    """Returns the `DType` for a name, a NumPy type or a number of the C API's `TF_DataType`.

    >>> tf.as_dtype("double"), tf.as_dtype(np.int32)
    (tf.float64, tf.int32)
    """
    if type(type_value) is DType:
        return type_value
    found = None
    if isinstance(type_value, np.dtype):
        found = _from_numpy(type_value)
    elif isinstance(type_value, type) and issubclass(type_value, np.generic):
        return as_dtype(np.dtype(type_value))
    elif isinstance(type_value, (str, int, type)):
        found = _BY_ALIAS.get(type_value)
    if found is None:
        names = ", ".join(dtype.name for dtype in BY_NUMBER.values())
        raise TypeError(f"The data type {type_value!r} is not supported. Use one of {names}.")
    return found
