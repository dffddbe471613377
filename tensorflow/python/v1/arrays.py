"""Ops that make tensors or move their elements about."""

from __future__ import annotations

import operator
from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import tensor as tensors
from tensorflow.python.framework import tensor_util
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops import array_ops, gathering, indexing, joining, rearranging, sequences
from tensorflow.python.v1.arguments import either, needed


def constant(
    value: Any,
    dtype: Any = None,
    shape: Any = None,
    name: str = "Const",
    verify_shape: bool = False,
) -> Tensor:
    """Like `tf.constant`. In a graph, the last value repeats if `shape` needs more of them."""
    if shape is None:
        return array_ops.constant(value, dtype, name=name)
    if dtype is None and _native.is_tracing():
        dtype = tensors.type_in_graph(value)
    with building(None):
        given = array_ops.constant(value, dtype)
    wanted = TensorShape(shape)
    if verify_shape and given.shape != wanted:
        raise TypeError(f"The value must have shape {wanted}, but has {given.shape}.")
    if _native.is_tracing() and given.shape.num_elements() != 1:
        filled = tensor_util.make_tensor_proto(given, shape=wanted.as_list())
        value = tensor_util.make_ndarray(filled)
    return array_ops.constant(value, given.dtype, wanted, name)


def convert_to_tensor(
    value: Any,
    dtype: Any = None,
    name: str | None = None,
    preferred_dtype: Any = None,
    dtype_hint: Any = None,
) -> Tensor:
    """Like `tf.convert_to_tensor`. `preferred_dtype` is the older name of `dtype_hint`."""
    hint = either(preferred_dtype=preferred_dtype, dtype_hint=dtype_hint)
    return tensors.convert_to_tensor(value, dtype, hint, name)


def zeros_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Like `tf.zeros_like`. `optimize` does not change the result."""
    return array_ops.zeros_like(tensor, dtype, name)


def ones_like(
    tensor: Any, dtype: Any = None, name: str | None = None, optimize: bool = True
) -> Tensor:
    """Like `tf.ones_like`. `optimize` does not change the result."""
    return array_ops.ones_like(tensor, dtype, name)


def shape(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Like `tf.shape`, with `name` second."""
    return array_ops.shape(input, out_type, name)


def size(input: Any, name: str | None = None, out_type: Any = None) -> Tensor:
    """Like `tf.size`, with `name` second."""
    return array_ops.size(input, out_type, name)


def expand_dims(input: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Like `tf.expand_dims`. `dim` is the older name of `axis`."""
    return array_ops.expand_dims(input, needed(axis=axis, dim=dim), name)


def squeeze(
    input: Any, axis: Any = None, name: str | None = None, squeeze_dims: Any = None
) -> Tensor:
    """Like `tf.squeeze`. `squeeze_dims` is the older name of `axis`."""
    return array_ops.squeeze(input, either(axis=axis, squeeze_dims=squeeze_dims), name)


def transpose(a: Any, perm: Any = None, name: str = "transpose", conjugate: bool = False) -> Tensor:
    """Like `tf.transpose`, with `name` third."""
    return array_ops.transpose(a, perm, conjugate, name)


def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
    """Like `tf.where`, but `x` and `y` have one shape, and a vector of conditions chooses rows.

    >>> tf.compat.v1.where([True, False], [[1, 2], [3, 4]], [[0, 0], [0, 0]]).numpy().tolist()
    [[1, 2], [0, 0]]
    """
    if x is None or y is None:
        return array_ops.where(condition, x, y, name)
    return apply("Select", convert(condition), *convert_together((x, y)), name=name)


def gather(
    params: Any,
    indices: Any,
    validate_indices: Any = None,
    name: str | None = None,
    axis: Any = None,
    batch_dims: int = 0,
) -> Tensor:
    """Like `tf.gather`, with `name` before `axis`."""
    return gathering.gather(params, indices, validate_indices, axis, batch_dims, name)


def gather_nd(
    params: Any,
    indices: Any,
    name: str | None = None,
    batch_dims: int = 0,
    bad_indices_policy: str = "",
) -> Tensor:
    """Like `tf.gather_nd`, with `name` third."""
    return gathering.gather_nd(params, indices, batch_dims, name, bad_indices_policy)


def boolean_mask(tensor: Any, mask: Any, name: str = "boolean_mask", axis: Any = None) -> Tensor:
    """Like `tf.boolean_mask`, with `name` third."""
    return indexing.boolean_mask(tensor, mask, axis, name)


def pad(
    tensor: Any,
    paddings: Any,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: Any = 0,
) -> Tensor:
    """Like `tf.pad`, with `name` before `constant_values`."""
    return joining.pad(tensor, paddings, mode, constant_values, name)


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Like `tf.reverse_sequence`. `seq_dim` and `batch_dim` are the axes' older names."""
    along = either(seq_axis=seq_axis, seq_dim=seq_dim)
    batch = either(batch_axis=batch_axis, batch_dim=batch_dim)
    return rearranging.reverse_sequence(input, seq_lengths, along, batch, name)


def meshgrid(*args: Any, **kwargs: Any) -> list[Tensor]:
    """The same as `tf.meshgrid`."""
    return sequences.meshgrid(*args, **kwargs)


def _square(block_size: Any, block_shape: Any) -> list[int]:
    return [operator.index(needed(block_size=block_size, block_shape=block_shape))] * 2


def space_to_batch(
    input: Any,
    paddings: Any,
    block_size: int | None = None,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """Like `tf.space_to_batch` for images and square blocks, with `paddings` second."""
    result = rearranging.space_to_batch(input, _square(block_size, block_shape), paddings, name)
    result.shape.assert_has_rank(4)
    return result


def batch_to_space(
    input: Any,
    crops: Any,
    block_size: int | None,
    name: str | None = None,
    block_shape: int | None = None,
) -> Tensor:
    """Like `tf.batch_to_space` for images and square blocks, with `crops` second."""
    blocks = _square(block_size, block_shape)
    if blocks[0] < 2:
        raise ValueError(f"`block_size` must be 2 or more, not {blocks[0]}.")
    result = rearranging.batch_to_space(input, blocks, crops, name)
    result.shape.assert_has_rank(4)
    return result


def batch_to_space_nd(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """The same as `tf.batch_to_space`."""
    return rearranging.batch_to_space(input, block_shape, crops, name)


def space_to_depth(
    input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """Like `tf.nn.space_to_depth`, with `name` third."""
    return rearranging.space_to_depth(input, block_size, data_format, name)


def depth_to_space(
    input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC"
) -> Tensor:
    """Like `tf.nn.depth_to_space`, with `name` third."""
    return rearranging.depth_to_space(input, block_size, data_format, name)
