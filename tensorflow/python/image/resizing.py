"""Resamples one image or a batch."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    convert,
    convert_to_tensor,
    static_value,
)
from tensorflow.python.image.cropping import pad_to_bounding_box, target_size
from tensorflow.python.image.sizes import height_and_width, larger, smaller, with_rank
from tensorflow.python.ops import array_ops, math_ops


class ResizeMethod:
    """The values of `resize`'s `method`."""

    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


_METHODS = [value for key, value in vars(ResizeMethod).items() if key.isupper()]
_OPS = {
    "bicubic": "ResizeBicubic",
    "bilinear": "ResizeBilinear",
    "nearest": "ResizeNearestNeighbor",
}
_ANTIALIASED = {"bicubic": "keyscubic", "bilinear": "triangle"}


def _float(size: Any) -> Any:
    """Static sizes are scaled in float32 too, so that both kinds round alike."""
    return math_ops.cast(size, dtypes.float32) if isinstance(size, TensorLike) else np.float32(size)


def _whole(size: Any, *, nearest: bool = False) -> Any:
    if isinstance(size, TensorLike):
        return math_ops.cast(apply("Round", convert(size)) if nearest else size, dtypes.int32)
    return int(np.rint(size) if nearest else size)


def _fitted(images: Tensor, size: Tensor) -> Tensor:
    known = static_value(size)
    room = array_ops.unstack(size, 2) if known is None else known
    height, width = map(_float, height_and_width(images))
    scale = smaller(_float(room[0]) / height, _float(room[1]) / width)
    return convert([_whole(scale * side, nearest=True) for side in (height, width)])


def _resize_batch(images: Tensor, size: Tensor, method: str, antialias: bool) -> Tensor:
    if method == ResizeMethod.AREA:
        return apply("ResizeArea", images, size)
    if method in _OPS and not (antialias and method in _ANTIALIASED):
        return apply(_OPS[method], images, size, half_pixel_centers=True)
    scale = _float(size) / _float(array_ops.shape(images)[1:3])
    inputs = images, size, scale, convert([0.0, 0.0])
    kernel = _ANTIALIASED.get(method, method)
    return apply("ScaleAndTranslate", *inputs, kernel_type=kernel, antialias=antialias)


def images_and_size(images: Any, size: Any, preserve_aspect_ratio: bool) -> tuple[Tensor, Tensor]:
    """Checks and converts the arguments of `resize`."""
    x = convert(images)
    if x.ndim not in (3, 4):
        raise ValueError(
            f"`images` must be known to have 3 or 4 axes, but has shape {x.shape}. "
            + "After decode_image, pass it expand_animations=False." * (x.ndim is None)
        )
    try:
        new_size = convert(size, dtypes.int32)
    except (TypeError, ValueError):
        raise ValueError(f"`size` must be two int32 numbers, not {size!r}.") from None
    if not new_size.shape.is_compatible_with([2]):
        raise ValueError(f"`size` must be [rows, columns], but has shape {new_size.shape}.")
    if preserve_aspect_ratio:
        new_size = _fitted(x, new_size)
    return x, new_size


def resize(
    images: Any,
    size: Any,
    method: str = ResizeMethod.BILINEAR,
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resamples to `size`, [rows, columns]. The result is `float32`, but for "nearest".

    With `preserve_aspect_ratio`, the result is the largest that fits in `size`. `antialias` widens
    the filter when the image shrinks; "area" and "nearest" have none.

    >>> tf.image.resize([[[0], [8]]], [1, 4]).numpy()[0, :, 0].tolist()
    [0.0, 2.0, 6.0, 8.0]
    """
    if method not in _METHODS:
        raise ValueError(f"`method` must be one of {_METHODS}, not {method!r}.")
    x, new_size = images_and_size(images, size, preserve_aspect_ratio)
    if x.ndim == 4:
        return array_ops.identity(_resize_batch(x, new_size, method, antialias), name)
    batch = _resize_batch(array_ops.expand_dims(x, 0), new_size, method, antialias)
    return array_ops.squeeze(batch, [0], name)


def resize_with_pad(
    image: Any,
    target_height: Any,
    target_width: Any,
    method: str = ResizeMethod.BILINEAR,
    antialias: bool = False,
) -> Tensor:
    """Resizes without distortion to fit the target size, and pads evenly with zeros."""
    x, size = with_rank(image), target_size(target_height, target_width)
    old, room = ([*map(_float, sides)] for sides in (height_and_width(x), size))
    shrink = larger(old[0] / room[0], old[1] / room[1])
    new = [side / shrink for side in old]
    top, left = (_whole((a - b) / np.float32(2)) for a, b in zip(room, new, strict=True))
    resized = resize(x, [*map(_whole, new)], method, antialias=antialias)
    return pad_to_bounding_box(resized, top, left, *size)


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_indices: Any,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
    name: str | None = None,
) -> Tensor:
    """Samples each box from the image that its index names, on a grid of `crop_size`.

    A box is [top, left, bottom, right], in which 0 and 1 are the centres of the outermost pixels.
    Points outside get `extrapolation_value`. `method` is "bilinear" or "nearest".
    """
    integers = (
        convert_to_tensor(value, dtype_hint=dtypes.int32) for value in (box_indices, crop_size)
    )
    inputs = convert(image), convert_to_tensor(boxes, dtype_hint=dtypes.float32), *integers
    return apply(
        "CropAndResize", *inputs, name=name, method=method, extrapolation_value=extrapolation_value
    )
