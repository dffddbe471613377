"""Ops that reorder or reinterpret a tensor's elements."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops.array_ops import as_indices, stack, zeros_like


def reverse(tensor: Any, axis: Any, name: str | None = None) -> Tensor:
    """Reverses the axes in the list `axis`.

    >>> tf.reverse([[1, 2], [3, 4]], [1]).numpy().tolist()
    [[2, 1], [4, 3]]
    """
    return apply("ReverseV2", convert(tensor), as_indices(axis), name=name)


def reverse_sequence(
    input: Any,
    seq_lengths: Any,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reverses the first `seq_lengths[i]` places along `seq_axis` of batch entry i."""
    if seq_axis is None:
        raise TypeError("tf.reverse_sequence needs a `seq_axis`.")
    inputs = convert(input), as_indices(seq_lengths)
    axes = {"seq_dim": int(seq_axis), "batch_dim": int(batch_axis or 0)}
    return apply("ReverseSequence", *inputs, name=name, **axes)


def roll(input: Any, shift: Any, axis: Any, name: str | None = None) -> Tensor:
    """Shifts the elements along one axis or several. Those that fall off come back at the start.

    >>> tf.roll([1, 2, 3], 1, 0).numpy().tolist()
    [3, 1, 2]
    """
    return apply("Roll", convert(input), as_indices(shift), as_indices(axis), name=name)


def bitcast(input: Any, type: Any, name: str | None = None) -> Tensor:
    """Reads the bytes as another type. A smaller one adds a last axis, and a larger one takes it.

    >>> hex(tf.bitcast(1.0, tf.int32))
    '0x3f800000'
    """
    return apply("Bitcast", convert(input), name=name, type=dtypes.as_dtype(type)._number)


def space_to_depth(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Moves square blocks of pixels into the channels."""
    x, size = convert(input), int(block_size)
    return apply("SpaceToDepth", x, name=name, block_size=size, data_format=data_format)


def depth_to_space(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Undoes `space_to_depth`."""
    x, size = convert(input), int(block_size)
    return apply("DepthToSpace", x, name=name, block_size=size, data_format=data_format)


def space_to_batch(input: Any, block_shape: Any, paddings: Any, name: str | None = None) -> Tensor:
    """Pads the axes after the first, and makes a batch entry of each place within a block."""
    inputs = convert(input), as_indices(block_shape), as_indices(paddings)
    return apply("SpaceToBatchND", *inputs, name=name)


def space_to_batch_nd(
    input: Any, block_shape: Any, paddings: Any, name: str | None = None
) -> Tensor:
    """The same as `space_to_batch`."""
    return space_to_batch(input, block_shape, paddings, name)


def batch_to_space(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """Undoes `space_to_batch`. A single number stands for a square block."""
    blocks = as_indices([block_shape] * 2 if isinstance(block_shape, int) else block_shape)
    return apply("BatchToSpaceND", convert(input), blocks, as_indices(crops), name=name)


def required_space_to_batch_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the paddings that make each size a multiple of its block, and the crops that undo them.

    >>> tf.required_space_to_batch_paddings([5], [4])[0].numpy().tolist()
    [[0, 3]]
    """
    sizes, blocks = convert(input_shape, dtypes.int32), convert(block_shape, dtypes.int32)
    sizes.shape.with_rank(1).assert_is_compatible_with(blocks.shape)
    before = after = zeros = zeros_like(blocks)
    if base_paddings is not None:
        base = convert(base_paddings, dtypes.int32)
        base.shape.assert_is_compatible_with(blocks.shape.concatenate([2]))
        before, after = base[:, 0], base[:, 1]
    extra = -(sizes + before + after) % blocks
    return stack([before, after + extra], 1), stack([zeros, extra], 1)


def invert_permutation(x: Any, name: str | None = None) -> Tensor:
    """Returns the place at which each number from 0 on stands in `x`."""
    return apply("InvertPermutation", convert(x), name=name)
