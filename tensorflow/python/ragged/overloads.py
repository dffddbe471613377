"""The ragged form of each function that is marked `overloadable`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, NoReturn

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import (
    array_ops,
    clip_ops,
    elementwise_ops,
    gathering,
    joining,
    math_ops,
    statistics_ops,
    string_ops,
)
from tensorflow.python.ragged import broadcasting, levels, reductions
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def _elementwise(function: Callable[..., Any], operands: int = 1) -> Callable[..., Any]:
    """The first parameters of `function` are its operands, and the others are options."""

    def call(*args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(function).bind(*args, **kwargs)
        given, options = bound.args[:operands], bound.args[operands:]
        return broadcasting.elementwise(
            lambda *flat: function(*flat, *options, **bound.kwargs), given
        )

    return call


def _ragged(value: Any) -> RaggedTensor:
    if not isinstance(value, RaggedTensor):
        raise NotImplementedError("A RaggedTensor is not supported in this argument, or in a list.")
    return value


def _size(input: Any, out_type: Any = None, name: str | None = None) -> Tensor:
    return array_ops.size(_ragged(input).flat_values, out_type, name)


class RaggedShape:
    """What `tf.shape` gives for a ragged tensor. An index gives the size of an axis that has one."""

    def __init__(self, input: Any, out_type: Any = None, name: str | None = None) -> None:
        self._value = _ragged(input)
        self._dtype = dtypes.int32 if out_type is None else out_type
        self.rank = levels.rank_of(self._value)

    def __getitem__(self, index: Any) -> Tensor:
        if not isinstance(index, int):
            raise NotImplementedError("The shape of a RaggedTensor takes only an integer as index.")
        axis = range(self.rank)[index]
        if 0 < axis <= self._value.ragged_rank and self._value.shape[axis] is None:
            raise ValueError(f"Axis {axis} of the RaggedTensor has no single size.")
        size: Tensor = math_ops.cast(self._value.bounding_shape(axis), self._dtype)
        return size

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> NoReturn:
        raise NotImplementedError("The shape of a RaggedTensor is no tensor. Use bounding_shape().")


def _bincount(
    arr: Any,
    weights: Any = None,
    minlength: Any = None,
    maxlength: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    axis: int | None = None,
    binary_output: bool = False,
) -> Tensor:
    arr = _ragged(arr)
    if weights is not None:  # This checks that they have the same rows.
        weights = _ragged(weights) + array_ops.zeros_like(arr, weights.dtype)
    count = functools.partial(
        statistics_ops.bincount, dtype=dtype, name=name, binary_output=binary_output
    )
    flat = None if weights is None else weights.flat_values
    totals = count(arr.flat_values, flat, minlength, maxlength)
    if not axis:
        return totals
    # The rows are padded with the first number that is not counted.
    size = array_ops.size(totals)
    padded = arr.to_tensor(math_ops.cast(size, arr.dtype))
    return count(padded, None if weights is None else weights.to_tensor(), size, size, axis=axis)


def _rank(input: Any, name: str | None = None) -> Tensor:
    value = _ragged(input)
    return array_ops.rank(value.flat_values, name) + value.ragged_rank


def _expand_dims(input: Any, axis: Any, name: str | None = None) -> Any:
    return levels.expand_dims(input, levels.axis_of(_ragged(input), axis, extra=1))


def _concat(values: Any, axis: Any, name: str = "concat") -> Any:
    parts = [
        levels.as_value(x) for x in (values if isinstance(values, (list, tuple)) else [values])
    ]
    if len({levels.rank_of(x) for x in parts}) > 1:
        raise ValueError("The values of tf.concat must have the same rank.")
    return levels.concat(parts, levels.axis_of(parts[0], axis))


def _gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    axis: Any = None,
    batch_dims: int = 0,
    name: str | None = None,
) -> Any:
    params, indices = levels.as_value(params), levels.as_value(indices)
    if batch_dims or levels.axis_of(params, 0 if axis is None else axis):
        raise NotImplementedError(
            "tf.gather: `batch_dims`, or an `axis` other than 0, is not supported for a RaggedTensor."
        )
    if levels.rank_of(indices) == 0:
        return levels.gather_rows(params, indices[None])[0]
    if levels.rank_of(indices) == 1:
        return levels.gather_rows(params, indices)
    if not isinstance(indices, RaggedTensor):
        indices = levels.as_level(indices, params)
    if isinstance(params, RaggedTensor):
        indices = indices.with_row_splits_dtype(params.row_splits.dtype)
    return indices.with_flat_values(gathering.gather(params, indices.flat_values))


_ON_EACH_ELEMENT: list[Callable[..., Any]] = [
    array_ops.identity,
    array_ops.ones_like,
    array_ops.stop_gradient,
    array_ops.zeros_like,
    elementwise_ops.round,
    math_ops.abs,
    math_ops.cast,
    string_ops.as_string,
    string_ops.length,
    string_ops.lower,
    string_ops.regex_full_match,
    string_ops.regex_replace,
    string_ops.strip,
    string_ops.to_hash_bucket,
    string_ops.to_hash_bucket_fast,
    string_ops.to_hash_bucket_strong,
    string_ops.to_number,
    string_ops.upper,
]
RaggedTensor._overloads.update({function: _elementwise(function) for function in _ON_EACH_ELEMENT})
RaggedTensor._overloads.update(
    {
        array_ops.expand_dims: _expand_dims,
        array_ops.rank: _rank,
        array_ops.shape: RaggedShape,
        array_ops.size: _size,
        statistics_ops.bincount: _bincount,
        clip_ops.clip_by_value: _elementwise(clip_ops.clip_by_value, 3),
        gathering.gather: _gather,
        joining.concat: _concat,
        math_ops.add: _elementwise(math_ops.add, 2),
        math_ops.reduce: reductions.reduce,
    }
)
