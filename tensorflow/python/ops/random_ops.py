"""Random ops that keep their own state. Their `seed` combines with that of `set_seed`."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.random_seed import seed_attrs
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.ops.array_ops import as_indices


def _is_plain(value: Any, number: int) -> bool:
    return type(value) in (int, float) and value == number


def rescale(x: Tensor, mean: Any, stddev: Any) -> Tensor:
    """Returns `x * stddev + mean`, and skips what would change nothing."""
    x = x if _is_plain(stddev, 1) else x * convert(stddev, x.dtype)
    return x if _is_plain(mean, 0) else x + convert(mean, x.dtype)


def spread(x: Tensor, minval: Any, maxval: Any) -> Tensor:
    """Maps [0, 1) to [minval, maxval)."""
    maxval = 1 if maxval is None else maxval
    if _is_plain(minval, 0):
        return rescale(x, 0, maxval)
    low = convert(minval, x.dtype)
    return rescale(x, low, convert(maxval, x.dtype) - low)


def _draw(op: str, shape: Any, dtype: Any, seed: int | None, name: str | None) -> Tensor:
    number = dtypes.as_dtype(dtype)._number
    return apply(op, as_indices(shape), name=name, dtype=number, **seed_attrs(seed))


def uniform(
    shape: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws uniformly from [minval, maxval). `maxval` defaults to 1, but integers need one."""
    dtype = dtypes.as_dtype(dtype)
    if dtype.is_floating:
        return spread(_draw("RandomUniform", shape, dtype, seed, name), minval, maxval)
    if dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"dtype must be floating, int32 or int64, not {dtype.name}.")
    if maxval is None:
        raise ValueError(f"Drawing numbers of type {dtype.name} needs a `maxval`.")
    bounds = convert(minval, dtype), convert(maxval, dtype)
    return apply("RandomUniformInt", as_indices(shape), *bounds, name=name, **seed_attrs(seed))


def normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws from a normal distribution."""
    return rescale(_draw("RandomStandardNormal", shape, dtype, seed, name), mean, stddev)


def truncated_normal(
    shape: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Like `normal`, but draws again what lies two standard deviations or more from the mean."""
    return rescale(_draw("TruncatedNormal", shape, dtype, seed, name), mean, stddev)


def shuffle(value: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Puts the slices along the first axis in a random order."""
    return apply("RandomShuffle", convert(value), name=name, **seed_attrs(seed))


def class_type(dtype: Any) -> int:
    dtype = dtypes.int64 if dtype is None else dtypes.as_dtype(dtype)
    if dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"dtype must be int32 or int64, not {dtype.name}.")
    return int(dtype)


def categorical(
    logits: Any,
    num_samples: Any,
    dtype: Any = None,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Draws `num_samples` classes for each row of a matrix of logits, as int64 by default."""
    inputs = convert(logits), convert_to_tensor(num_samples, dtype_hint=dtypes.int32)
    attrs = {"output_dtype": class_type(dtype), **seed_attrs(seed)}
    return apply("Multinomial", *inputs, name=name, **attrs)
