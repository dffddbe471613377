"""Biases, normalization, dropout and embeddings."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes, random_seed
from tensorflow.python.framework.tensor import Tensor, apply, convert, is_tensor
from tensorflow.python.ops import (
    array_ops,
    clip_ops,
    gathering,
    joining,
    math_ops,
    random_ops,
    searching,
    sequences,
    stateless_random_ops,
    statistics_ops,
)


def bias_add(
    value: Any, bias: Any, data_format: str | None = None, name: str | None = None
) -> Tensor:
    """Adds a vector along the channels: the last axis, or the second if the format is "NC..."."""
    x = convert(value)
    if data_format is None or (data_format.startswith("N") and data_format.endswith("C")):
        layout = "NHWC"
    elif data_format.startswith("NC"):
        layout = "NCHW"
    else:
        raise ValueError(f"`data_format` must be like N...C or NC..., not {data_format!r}.")
    vector = convert(bias, None if is_tensor(bias) else x.dtype)
    return apply("BiasAdd", x, vector, name=name, data_format=layout)


def moments(
    x: Any, axes: Any, shift: Any = None, keepdims: bool = False, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the mean and the variance along `axes`. `shift` has no effect, as in TensorFlow.

    >>> [float(moment) for moment in tf.nn.moments([1.0, 5.0], [0])]
    [3.0, 4.0]
    """
    given = convert(x)
    wide = math_ops.cast(given, dtypes.float32) if given.dtype is dtypes.float16 else given
    mean = math_ops.reduce_mean(wide, axes, keepdims=True)
    offsets = wide - array_ops.stop_gradient(mean)
    # Their own mean is what rounding took from `mean`. Left in, it would give equal values a variance.
    error = math_ops.reduce_mean(offsets, axes, keepdims)
    squares = math_ops.reduce_mean(math_ops.square(offsets), axes, keepdims)
    variance = math_ops.maximum(squares - math_ops.square(error), 0, name)
    if not keepdims:
        mean = array_ops.squeeze(mean, axes)
    return math_ops.cast(mean, given.dtype), math_ops.cast(variance, given.dtype)


def batch_normalization(
    x: Any,
    mean: Any,
    variance: Any,
    offset: Any,
    scale: Any,
    variance_epsilon: Any,
    name: str | None = None,
) -> Tensor:
    """Returns (x - mean) / sqrt(variance + variance_epsilon) * scale + offset.

    `offset` and `scale` may be None.
    """
    values = convert(x)
    factor = math_ops.rsqrt(variance + variance_epsilon)
    if scale is not None:
        factor = factor * scale
    shift = -mean * factor if offset is None else offset - mean * factor
    scaled = values * math_ops.cast(factor, values.dtype)
    return math_ops.add(scaled, math_ops.cast(shift, values.dtype), name)


def _noise_shape(x: Tensor, given: Any) -> Any:
    if given is None:
        return array_ops.shape(x)
    if is_tensor(given) or len(given) != x.ndim:
        return given
    return [array_ops.shape(x)[i] if size is None else size for i, size in enumerate(given)]


def dropout(
    x: Any, rate: Any, noise_shape: Any = None, seed: int | None = None, name: str | None = None
) -> Tensor:
    """Sets each element to 0 with the chance `rate`, and scales the others by 1 / (1 - rate).

    The choices have `noise_shape`, and are broadcast. A seed gives the same ones as in TensorFlow.
    """
    if not is_tensor(rate) and np.ndim(rate) == 0 and rate == 0:
        random_seed.seed_attrs(seed)  # Later ops draw the same numbers whatever the rate.
    return _drop(x, rate, noise_shape, functools.partial(random_ops.uniform, seed=seed), name)


def stateless_dropout(
    x: Any,
    rate: Any,
    seed: Any,
    rng_alg: Any = None,
    noise_shape: Any = None,
    name: str | None = None,
) -> Tensor:
    """`dropout` as a function of `seed`, which is two integers."""
    uniform = functools.partial(stateless_random_ops.stateless_uniform, seed=seed, alg=rng_alg)
    return _drop(x, rate, noise_shape, uniform, name)


def _drop(
    x: Any, rate: Any, noise_shape: Any, uniform: Callable[..., Tensor], name: str | None
) -> Tensor:
    values = convert(x)
    if not values.dtype.is_floating:
        raise ValueError(f"dropout needs floating values, not {values.dtype.name}.")
    if is_tensor(rate):
        rate = convert(rate, values.dtype)
        if rate.ndim not in (0, None):
            raise ValueError(f"`rate` must be a scalar, but has shape {rate.shape}.")
        scaled = values / (1 - rate)
    elif not hasattr(rate, "__float__") or not 0 <= rate < 1:
        raise ValueError(f"`rate` must be a scalar tensor or a number in [0, 1), not {rate!r}.")
    elif rate == 0:
        return values
    else:
        rate = float(rate)
        scaled = values * (1 / (1 - rate))
    noise = uniform(_noise_shape(values, noise_shape), dtype=values.dtype)
    return array_ops.where(noise >= rate, scaled, array_ops.zeros([], values.dtype), name)


def stitch_lookups(ids: Tensor, owners: Tensor, found: list[Tensor], name: str | None) -> Tensor:
    """Puts the rows that each part of a table gave into the order and the shape of `ids`."""
    numbers = sequences.range(array_ops.size(owners))
    rows = gathering.dynamic_stitch(gathering.dynamic_partition(numbers, owners, len(found)), found)
    shape = joining.concat([array_ops.shape(ids), array_ops.shape(rows)[1:]], 0)
    return array_ops.reshape(rows, shape, name)


def _lookup_in_parts(tables: list[Any], ids: Tensor, name: str | None) -> Tensor:
    """Gathers from each part by itself, so that each gets its rows as its gradient."""
    sizes = [table.shape[0] for table in tables]
    if None not in sizes and (sizes != sorted(sizes, reverse=True) or sizes[0] > sizes[-1] + 1):
        raise ValueError(
            f"The parts of `params` have {sizes} rows. They must be of one length, but the first "
            "ones may have one row more. Join them with tf.concat, or divide the rows evenly."
        )
    lengths = array_ops.stack([array_ops.shape(table, dtypes.int64)[0] for table in tables])
    starts = statistics_ops.cumsum(lengths, exclusive=True)
    flat = array_ops.reshape(ids, [-1])
    owners = searching.searchsorted(starts[1:], flat, side="right")
    within = gathering.dynamic_partition(
        flat - gathering.gather(starts, owners), owners, len(tables)
    )
    found = [gathering.gather(table, rows) for table, rows in zip(tables, within, strict=True)]
    return stitch_lookups(ids, owners, found, name)


def embedding_lookup(
    params: Any, ids: Any, max_norm: Any = None, name: str | None = None
) -> Tensor:
    """Returns the rows `ids` of `params`, or of a list of its consecutive parts.

    The parts must be of one length, but the first ones may have one row more. Rows whose norm
    exceeds `max_norm` are scaled down to it.

    >>> tf.nn.embedding_lookup(tf.constant([[1, 2], [3, 4]]), [1, 1]).numpy().tolist()
    [[3, 4], [3, 4]]
    """
    parts = params if isinstance(params, list) else [params]
    if params is None or not parts:
        raise ValueError("embedding_lookup needs `params`.")
    tables = [part if is_tensor(part) else convert(part) for part in parts]
    if len(tables) == 1:
        rows = gathering.gather(tables[0], ids, name=name)
    else:
        rows = _lookup_in_parts(
            tables, math_ops.cast(array_ops.as_indices(ids), dtypes.int64), name
        )
    if max_norm is None:
        return rows
    axes = list(range(1 - array_ops.known_rank(convert(tables[0]), "`max_norm`"), 0))
    clipped: Tensor = clip_ops.clip_by_norm(rows, max_norm, axes)
    return clipped
