"""Turns Python and NumPy values into arrays, by TensorFlow's rules for types."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorflow.python.framework import dtypes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MAX_NESTING = 32  # NumPy 1's limit on axes.
_FLOAT32_MAX = float(np.finfo(np.float32).max)


def leaf_types(value: Any, depth: int = 0) -> set[type]:
    """The types of everything in nested lists and tuples."""
    if not isinstance(value, (list, tuple)):
        return {type(value)}
    if depth == _MAX_NESTING:
        raise ValueError(f"Cannot convert lists that are nested more than {_MAX_NESTING} deep.")
    types = set(map(type, value))
    if any(issubclass(kind, (list, tuple)) for kind in types):
        return set().union(*(leaf_types(item, depth + 1) for item in value))
    return types


def _first_type(value: Any) -> type:
    """The type of the first element of nested lists, tuples and arrays."""
    while isinstance(value, (list, tuple)) and value:
        value = value[0]
    return value.dtype.type if isinstance(value, np.ndarray) else type(value)


def encode(text: Any) -> bytes:
    """One element of a string tensor."""
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, (bytes, bytearray)):
        return bytes(text)
    if isinstance(text, (list, tuple)):
        raise ValueError("Cannot convert nested lists of strings that are not rectangular.")
    raise ValueError(f"Cannot convert {reprlib.repr(text)}: only text fits in a string tensor.")


def from_numpy(value: Any, dtype: dtypes.DType | None) -> NDArray[Any]:
    """NumPy data keeps its type, or is cast to any numeric type that is asked for."""
    array = np.asarray(value)
    own = None if dtype is not None and array.dtype.kind == "f" else dtypes.as_dtype(array.dtype)
    wanted = dtype or own
    assert wanted is not None
    if (own is dtypes.string) != (wanted is dtypes.string) and array.size > 0:
        raise TypeError(f"Cannot convert NumPy data of type {array.dtype} to {wanted.name}.")
    if array.dtype.kind == "c" and not wanted.is_complex:
        raise TypeError(f"Cannot convert complex NumPy data to {wanted.name}. Use tf.cast.")
    return np.asarray(array, wanted._numpy, order="C")


def from_python(
    value: Any, types: set[type], dtype: dtypes.DType | None, for_graph: bool = False
) -> NDArray[Any]:
    """Python floats default to float32 and ints to int32, and no conversion drops a fraction."""
    if any(issubclass(kind, (str, bytes, bytearray)) for kind in types):
        if dtype is not None and dtype is not dtypes.string:
            raise TypeError(f"Cannot convert the text {reprlib.repr(value)} to {dtype.name}.")
        return np.array(value, object)
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"Cannot convert {reprlib.repr(value)}: it is not rectangular.") from None
    kind = array.dtype.kind
    has_arrays = any(issubclass(leaf, np.ndarray) for leaf in types)
    if kind == "V" or (has_arrays and kind not in "biufc"):
        return from_numpy(array, dtype)
    if kind in "fO" and array.size > 0 and all(issubclass(t, (int, np.integer)) for t in types):
        array, kind = np.array(value, object), "i"  # No integer type of NumPy holds them all.
    elif kind not in "biufc":
        error = TypeError if dtype is not None else ValueError
        raise error(f"Cannot convert {reprlib.repr(value)}: it is not a number, bool or text.")
    if bool in types or kind == "b":
        _check_bools(value, kind == "b", has_arrays, dtype)
    if dtype is None:
        # TensorFlow's rule for graphs does not cover a list of arrays that have axes.
        dtype = _default_type(value, array, for_graph and not (has_arrays and array.ndim > 1))
    if kind == "c" or dtype.is_complex:
        _check_complex(value, array, dtype, for_graph)
    if array.size > 0 and not dtype.real_dtype.is_floating:
        if kind == "f" or dtype is dtypes.string or (dtype.is_bool and kind != "b"):
            raise TypeError(f"Cannot convert {reprlib.repr(value)} to {dtype.name}. Use tf.cast.")
        if dtype.is_integer and not _fits(array, dtype):
            raise ValueError(
                f"Cannot convert {reprlib.repr(value)}: it does not fit in {dtype.name}."
            )
    with np.errstate(over="ignore"):
        return np.asarray(array, dtype._numpy, order="C")


def _check_bools(value: Any, are_all: bool, has_arrays: bool, dtype: dtypes.DType | None) -> None:
    """TensorFlow takes a Python bool for 0 or 1 only as a float, an int32 or an int64."""
    is_rare = dtype is not None and dtype.is_numeric and not dtype.is_floating
    is_rare = is_rare and dtype not in (dtypes.int32, dtypes.int64)
    if not are_all and (dtype is None or is_rare):
        raise ValueError(f"Cannot convert {reprlib.repr(value)}: it mixes bools and numbers.")
    if dtype is not None and dtype.is_numeric and (is_rare or (are_all and has_arrays)):
        raise TypeError(f"Cannot convert {reprlib.repr(value)} to {dtype.name}. Use tf.cast.")


def _check_complex(value: Any, array: NDArray[Any], dtype: dtypes.DType, for_graph: bool) -> None:
    """For a value or a type that is complex. TensorFlow refuses each of these too."""
    if not dtype.is_complex:
        raise TypeError(f"Cannot convert {reprlib.repr(value)} to {dtype.name}. Use tf.cast.")
    if array.dtype.kind == "c" and _first_type(value) in (int, float) and not for_graph:
        raise ValueError(
            f"Cannot convert {reprlib.repr(value)}: write its first number as a complex one."
        )
    if array.dtype.kind in "uO" and not _fits(array, dtypes.int64):
        raise ValueError(f"Cannot convert {reprlib.repr(value)}: it does not fit in int64.")


def from_number(value: float, dtype: dtypes.DType | None) -> NDArray[Any]:
    """`from_python` for one int or float, with a short cut for the usual cases."""
    if dtype is None or dtype is dtypes.float32 or dtype is dtypes.float64:
        if type(value) is float and abs(value) <= _FLOAT32_MAX:
            return np.array(value, (dtype or dtypes.float32)._storage)
    elif dtype is not dtypes.int32 and dtype is not dtypes.int64:
        return from_python(value, {type(value)}, dtype)
    if type(value) is int and -(2**31) <= value < 2**31:
        return np.array(value, (dtype or dtypes.int32)._storage)
    return from_python(value, {type(value)}, dtype)


def _fits(array: NDArray[Any], dtype: dtypes.DType) -> bool:
    return array.size == 0 or bool(dtype.min <= int(array.min()) and int(array.max()) <= dtype.max)


def _fits_float32(array: NDArray[Any]) -> bool:
    return array.size == 0 or float(np.abs(array).max()) <= _FLOAT32_MAX


def _default_type(value: Any, array: NDArray[Any], for_graph: bool) -> dtypes.DType:
    """TensorFlow has two rules for a list that holds NumPy numbers.

    Eagerly, a first element that is a NumPy float sets the type. For a graph, NumPy's common type
    holds unless it is int64 or float64. What is left gets the type that Python numbers would.
    """
    if for_graph and array.dtype not in (np.int64, np.float64, object):
        return dtypes.as_dtype(array.dtype)
    if array.dtype.kind == "c":
        return dtypes.complex128
    if array.size == 0:
        return dtypes.float32
    if not for_graph and (first := _first_type(value)) in (np.float16, np.float64):
        return dtypes.as_dtype(first)
    if array.dtype.kind == "b":
        return dtypes.bool_
    if array.dtype.kind in "iuO":
        return dtypes.int32 if _fits(array, dtypes.int32) else dtypes.int64
    if not _fits_float32(array) and not _fits_float32(array[np.isfinite(array)]):
        raise ValueError("A value is too large for float32. Pass dtype=tf.float64.")
    return dtypes.float32
