"""The values at the edges of each type, and seeded arrays of them."""

from __future__ import annotations

import itertools
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

SEED = 16
FLOATS = ("float16", "bfloat16", "float32", "float64")
COMPLEX = ("complex64", "complex128")
INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")

# The largest number of each floating type, the smallest normal one, and a subnormal one.
LIMITS = {
    "float16": (65504.0, 2.0**-14, 2.0**-20),
    "bfloat16": (255 * 2.0**120, 2.0**-126, 2.0**-130),
    "float32": (float(np.finfo(np.float32).max), 2.0**-126, 2.0**-140),
    "float64": (float(np.finfo(np.float64).max), 2.0**-1022, 2.0**-1050),
}

# The ways in which `disturb` changes an array.
DISTURBANCES = ("zeros", "some zeros", "ties", "inf", "-inf", "nan", "large", "empty")


def generator(*names: object) -> np.random.Generator:
    """Gives the same numbers for the same names, whatever other cases there are."""
    return np.random.default_rng([SEED, zlib.crc32(repr(names).encode())])


def edges(dtype: str) -> NDArray[Any]:
    """Floats are held in float64, which has all values of the other types."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in COMPLEX:  # Both sides of the cut along the negative axis are among these.
        parts = [0.0, -0.0, 0.5, -1.0, 6.0]
        return np.array([complex(*pair) for pair in itertools.product(parts, repeat=2)], dtype)
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        high = min(high, 2**63 - 1)  # Arithmetic on a larger uint64 is refused.
        numbers = {low, low + 1, -2, -1, 0, 1, 2, 7, high - 1, high}
        return np.array(sorted(n for n in numbers if n >= low), dtype)
    sizes = [0.0, 0.5, 1.0, 2.0, 6.0, 100.0, np.inf, *LIMITS[dtype]]
    return np.array([*sizes, *(-size for size in sizes), np.nan])


def grid(dtype: str, count: int) -> list[NDArray[Any]]:
    """`count` vectors that hold every pair of edge values, or a sample of the longer tuples."""
    tuples = np.array(list(itertools.product(edges(dtype), repeat=count)))
    if count > 2:
        tuples = generator(dtype).permutation(tuples)[:300]
    return list(tuples.T)


def rows(dtype: str, name: str, width: int) -> NDArray[Any]:
    """A matrix. Each row is one value repeated, or has a few edge values among small ties."""
    random = generator(dtype, name, width)
    special = edges(dtype)
    if dtype in FLOATS:
        # With two limits in a row, the order of a sum would decide whether it overflows.
        special = special[~np.isin(np.abs(special), LIMITS[dtype])]
    mixed = random.choice([0, 1, 1, 2, 3], (60, width)).astype(special.dtype)
    for row in mixed[10:]:
        places = random.choice(width, random.integers(1, 3), replace=False)
        row[places] = random.choice(special, len(places))
    lone = np.ones((len(edges(dtype)), width), special.dtype)
    lone[:, 1] = edges(dtype)
    return np.concatenate([np.repeat(special[:, None], width, axis=1), lone, mixed])


def disturb(array: NDArray[Any], how: str, random: np.random.Generator) -> NDArray[Any]:
    """Returns an array of floats with edge values in it, or one with no rows."""
    if how == "empty":
        return array[:0] if array.ndim else array
    if how == "complex":
        return np.asarray(array + 1j * random.normal(size=array.shape).astype(array.dtype))
    if how == "zeros":
        return np.zeros_like(array)
    if how == "ties":
        return np.asarray(random.choice([1.0, 1.0, 2.0], array.shape), array.dtype)
    if how == "some zeros":
        zeros = random.choice([0.0, -0.0], array.shape)
        return np.where(random.random(array.shape) < 0.4, zeros, array).astype(array.dtype)
    changed = array.copy()
    if array.size:
        # The square of a large number is still finite.
        large = np.sqrt(np.finfo(array.dtype).max) / 64
        changed.flat[random.integers(array.size)] = large if how == "large" else float(how)
    return changed
