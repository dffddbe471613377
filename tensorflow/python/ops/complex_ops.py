"""Making complex numbers, and taking them apart."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops

_WHOLE_TYPES = {dtypes.float32: dtypes.complex64, dtypes.float64: dtypes.complex128}


def complex_(real: Any, imag: Any, name: str | None = None) -> Tensor:
    """Returns real + imag * 1j, with broadcasting. Both are float32, or both are float64.

    >>> tf.complex([1.0, 2.0], 3.0).numpy().tolist()
    [(1+3j), (2+3j)]
    """
    x, y = convert_together((real, imag))
    if x.dtype is not y.dtype or x.dtype not in _WHOLE_TYPES:
        raise TypeError(
            f"The parts must both be float32 or float64, not {x.dtype.name} and {y.dtype.name}."
        )
    return apply("Complex", x, y, name=name, Tout=_WHOLE_TYPES[x.dtype]._number)


def part(op: str, z: Tensor, name: str | None) -> Tensor:
    """Applies an op that gives a real number for each complex one."""
    return apply(op, z, name=name, Tout=z.dtype.real_dtype._number)


def _number(value: Any) -> Tensor:
    z = convert(value)
    if not z.dtype.is_numeric:
        raise TypeError(f"The input must hold numbers, not {z.dtype.name}.")
    return z


def real(input: Any, name: str | None = None) -> Tensor:
    """Returns the real parts."""
    z = _number(input)
    return part("Real", z, name) if z.dtype.is_complex else z


def imag(input: Any, name: str | None = None) -> Tensor:
    """Returns the imaginary parts, which for real numbers are zeros."""
    z = convert(input)
    return part("Imag", z, name) if z.dtype.is_complex else array_ops.zeros_like(z)


def angle(input: Any, name: str | None = None) -> Tensor:
    """Returns the angle of each number in the complex plane, from -pi to pi."""
    z = convert(input)
    if z.dtype.is_complex:
        return part("Angle", z, name)
    return array_ops.where(z < 0, math.pi * array_ops.ones_like(z), array_ops.zeros_like(z), name)
