"""Resampling as in TensorFlow 1, where pixels lie at their top left corners."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import Tensor, apply, static_value
from tensorflow.python.image import resizing
from tensorflow.python.ops import array_ops
from tensorflow.python.v1.arguments import needed


class ResizeMethod:
    """The values of `resize`'s `method`."""

    BILINEAR = 0
    NEAREST_NEIGHBOR = 1
    BICUBIC = 2
    AREA = 3


_OPS = {
    "ResizeBilinear": (ResizeMethod.BILINEAR, resizing.ResizeMethod.BILINEAR),
    "ResizeNearestNeighbor": (
        ResizeMethod.NEAREST_NEIGHBOR,
        resizing.ResizeMethod.NEAREST_NEIGHBOR,
    ),
    "ResizeBicubic": (ResizeMethod.BICUBIC, resizing.ResizeMethod.BICUBIC),
    "ResizeArea": (ResizeMethod.AREA, resizing.ResizeMethod.AREA),
}


def resize(
    images: Any,
    size: Any,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: str | None = None,
) -> Tensor:
    """Like `tf.image.resize`, but it lines up the first pixels, or all four corners.

    Images that have the size already keep their type.

    >>> tf.compat.v1.image.resize([[[0], [8]]], [1, 4]).numpy()[0, :, 0].tolist()
    [0.0, 4.0, 8.0, 8.0]
    """
    op = next((op for op, names in _OPS.items() if method in names), None)
    if op is None:
        raise ValueError(
            f"`method` must be one of tf.compat.v1.image.ResizeMethod, not {method!r}."
        )
    x, new_size = resizing.images_and_size(images, size, preserve_aspect_ratio)
    known = static_value(new_size)
    if known is not None and x.shape[-3:-1] == known.tolist():
        return x
    if x.ndim == 4:
        return apply(op, x, new_size, name=name, align_corners=bool(align_corners))
    batch = apply(op, array_ops.expand_dims(x, 0), new_size, align_corners=bool(align_corners))
    return array_ops.squeeze(batch, [0], name)


def crop_and_resize(
    image: Any,
    boxes: Any,
    box_ind: Any = None,
    crop_size: Any = None,
    method: str = "bilinear",
    extrapolation_value: float = 0,
    name: str | None = None,
    box_indices: Any = None,
) -> Tensor:
    """Like `tf.image.crop_and_resize`. `box_ind` is the older name of `box_indices`."""
    indices = needed(box_ind=box_ind, box_indices=box_indices)
    options = crop_size, method, float(extrapolation_value), name
    return resizing.crop_and_resize(image, boxes, indices, *options)
