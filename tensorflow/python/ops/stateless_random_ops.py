"""Random ops whose numbers depend only on `seed`, which is two integers."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.array_ops import apply_all, as_indices
from tensorflow.python.ops.random_ops import class_type, rescale, spread


class Algorithm(enum.Enum):
    """The kinds of generator. THREEFRY is not supported, and AUTO_SELECT means PHILOX."""

    PHILOX = 1
    THREEFRY = 2
    AUTO_SELECT = 3


def algorithm_of(alg: Any) -> Algorithm:
    if isinstance(alg, str):
        names = {kind.name.replace("_", ""): kind for kind in Algorithm}
        alg = names.get(alg.strip().upper().replace("_", "").replace("-", ""), alg)
    return Algorithm(Algorithm.AUTO_SELECT if alg is None else alg)


def algorithm_number(alg: Any) -> int:
    """For the ops that draw numbers."""
    kind = algorithm_of(alg)
    if kind is Algorithm.THREEFRY:
        raise NotImplementedError("The algorithm threefry is not supported. Use philox.")
    return int(kind.value)


def _stream(seed: Any, alg: Any) -> list[Tensor]:
    """The key, the counter and the algorithm."""
    number = convert(algorithm_number(alg))
    return [*apply_all("StatelessRandomGetKeyCounter", convert(seed)), number]


def draw(op: str, shape: Any, stream: Sequence[Tensor], dtype: Any, name: str | None) -> Tensor:
    return apply(op, as_indices(shape), *stream, name=name, dtype=dtypes.as_dtype(dtype)._number)


def draw_uniform(
    shape: Any, stream: Sequence[Tensor], minval: Any, maxval: Any, dtype: Any, name: str | None
) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    if dtype.is_floating:
        return spread(draw("StatelessRandomUniformV2", shape, stream, dtype, name), minval, maxval)
    if not dtype.is_integer or dtype.size < 4:
        raise ValueError(
            f"dtype must be floating, or an integer of 32 or 64 bits, not {dtype.name}."
        )
    if minval is None and maxval is None:
        return draw("StatelessRandomUniformFullIntV2", shape, stream, dtype, name)
    if minval is None or maxval is None:
        raise ValueError("For integers, give both `minval` and `maxval`, or make both None.")
    inputs = *stream, convert(minval, dtype), convert(maxval, dtype)
    return draw("StatelessRandomUniformIntV2", shape, inputs, dtype, name)


def stateless_uniform(
    shape: Any,
    seed: Any,
    minval: Any = 0,
    maxval: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`uniform` as a function of `seed`. With both bounds None, it draws from all integers."""
    return draw_uniform(shape, _stream(seed, alg), minval, maxval, dtype, name)


def stateless_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`normal` as a function of `seed`."""
    x = draw("StatelessRandomNormalV2", shape, _stream(seed, alg), dtype, name)
    return rescale(x, mean, stddev)


def stateless_truncated_normal(
    shape: Any,
    seed: Any,
    mean: Any = 0.0,
    stddev: Any = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: Any = "auto_select",
) -> Tensor:
    """`truncated_normal` as a function of `seed`."""
    x = draw("StatelessTruncatedNormalV2", shape, _stream(seed, alg), dtype, name)
    return rescale(x, mean, stddev)


def stateless_categorical(
    logits: Any, num_samples: Any, seed: Any, dtype: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """`categorical` as a function of `seed`."""
    inputs = convert(logits), convert_to_tensor(num_samples, dtype_hint=dtypes.int32), convert(seed)
    return apply("StatelessMultinomial", *inputs, name=name, output_dtype=class_type(dtype))


def stateless_shuffle(
    value: Any, seed: Any, alg: Any = "auto_select", name: str | None = None
) -> Tensor:
    """`shuffle` as a function of `seed`."""
    return apply("StatelessShuffle", convert(value), *_stream(seed, alg), name=name)


def split(seed: Any, num: Any = 2, alg: Any = "auto_select") -> Tensor:
    """Derives `num` unrelated seeds from one, as the rows of a matrix."""
    seed = convert(seed)
    return stateless_uniform([num, 2], seed, None, None, seed.dtype, alg=alg)


def fold_in(seed: Any, data: Any, alg: Any = "auto_select") -> Tensor:
    """Derives a seed from `seed` and an integer."""
    data = convert(data)
    return array_ops.stack([stateless_uniform([], seed, None, None, data.dtype, alg=alg), data])
