"""Crops and pads one image or a batch."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert, convert_to_tensor
from tensorflow.python.image.sizes import (
    as_size,
    height_and_width,
    larger,
    require,
    smaller,
    with_rank,
)
from tensorflow.python.ops import array_ops, indexing, joining, math_ops, random_ops
from tensorflow.python.ops.stateless_random_ops import stateless_uniform


def _with_size(images: Tensor, like: Tensor, size: Any) -> Tensor:
    """Tells a graph what is static of the shape: that of `like`, but for its rows and columns."""
    dims = like.shape.as_list()
    dims[-3:-1] = [None if isinstance(side, TensorLike) else side for side in size]
    images.set_shape(dims)
    return images


def _crop(images: Tensor, corner: Any, size: Any) -> Tensor:
    batch = images.ndim == 4
    part = indexing.slice(images, [0] * batch + [*corner, 0], [-1] * batch + [*size, -1])
    return _with_size(part, images, size)


def _pad(images: Tensor, corner: Any, size: Any) -> Tensor:
    sides = zip(corner, height_and_width(images), size, strict=True)
    margins = [[before, new - old - before] for before, old, new in sides]
    padded = joining.pad(images, [[0, 0]] * (images.ndim == 4) + [*margins, [0, 0]])
    return _with_size(padded, images, size)


def target_size(height: Any, width: Any) -> list[Any]:
    size = [as_size(height), as_size(width)]
    for side, word in zip(size, ("height", "width"), strict=True):
        require(side > 0, f"target_{word} must be positive.")
    return size


def _corner_within(height: Any, width: Any, inner: Any, outer: Any, problem: str) -> list[Any]:
    corner = [as_size(height), as_size(width)]
    for offset, part, whole, word in zip(corner, inner, outer, ("height", "width"), strict=True):
        require(offset >= 0, f"offset_{word} must not be negative.")
        require(offset + part <= whole, problem.format(word))
    return corner


def crop_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Returns the part that has the target size, and its top left corner at the offsets."""
    x, size = with_rank(image), target_size(target_height, target_width)
    problem = "offset_{0} + target_{0} must not exceed the image's {0}."
    corner = _corner_within(offset_height, offset_width, size, height_and_width(x), problem)
    return _crop(x, corner, size)


def pad_to_bounding_box(
    image: Any, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Tensor:
    """Places the image at the offsets, on zeros of the target size."""
    x, size = with_rank(image), [as_size(target_height), as_size(target_width)]
    problem = "offset_{0} + the image's {0} must not exceed target_{0}."
    corner = _corner_within(offset_height, offset_width, height_and_width(x), size, problem)
    return _pad(x, corner, size)


def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """Crops around the centre, or pads evenly with zeros, to the target size.

    >>> tf.image.resize_with_crop_or_pad([[[1], [2], [3]]], 3, 1).numpy()[..., 0].tolist()
    [[0], [2], [0]]
    """
    x, size = with_rank(image), target_size(target_height, target_width)
    sides = list(zip(height_and_width(x), size, strict=True))
    kept = [smaller(old, new) for old, new in sides]
    part = _crop(x, [larger((old - new) // 2, 0) for old, new in sides], kept)
    return _pad(part, [larger((new - old) // 2, 0) for old, new in sides], size)


def central_crop(image: Any, central_fraction: Any) -> Tensor:
    """Keeps that fraction of the rows and of the columns, around the centre."""
    valid = (central_fraction > 0) & (central_fraction <= 1)
    require(valid, "central_fraction must be in (0, 1].")
    x = with_rank(image)
    size = height_and_width(x)
    corner = [_margin(side, central_fraction) for side in size]
    return _crop(x, corner, [side - 2 * margin for side, margin in zip(size, corner, strict=True)])


def _margin(side: Any, fraction: Any) -> Any:
    if not isinstance(side, TensorLike) and not isinstance(fraction, TensorLike):
        return int((side - side * fraction) / 2)
    if isinstance(fraction, TensorLike):
        fraction = math_ops.cast(fraction, dtypes.float64)
    exact = math_ops.cast(side, dtypes.float64)
    return math_ops.cast((exact - exact * fraction) / 2, dtypes.int32)


def _crop_anywhere(value: Any, size: Any, draw: Callable[..., Tensor], name: str | None) -> Tensor:
    x, sizes = convert(value), convert_to_tensor(size, dtypes.int32)
    slack = array_ops.shape(x) - sizes
    require(math_ops.reduce_all(slack >= 0), "`size` must not exceed the shape of `value`.")
    numbers = draw(array_ops.shape(slack), maxval=dtypes.int32.max, dtype=dtypes.int32)
    return indexing.slice(x, numbers % (slack + 1), sizes, name)


def random_crop(value: Any, size: Any, seed: int | None = None, name: str | None = None) -> Tensor:
    """Returns a part of `size`, which has a number for each axis, from a random place."""
    return _crop_anywhere(value, size, functools.partial(random_ops.uniform, seed=seed), name)


def stateless_random_crop(value: Any, size: Any, seed: Any, name: str | None = None) -> Tensor:
    """`random_crop` as a function of `seed`."""
    return _crop_anywhere(value, size, functools.partial(stateless_uniform, seed=seed), name)
