"""The values of pixels. A floating image spans [0, 1), and an integer one 0 to its type's maximum."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.image.sizes import as_images
from tensorflow.python.ops import array_ops, joining, math_ops, random_ops, statistics_ops
from tensorflow.python.ops.clip_ops import saturate_cast
from tensorflow.python.ops.math_ops import cast
from tensorflow.python.ops.stateless_random_ops import stateless_uniform

_LUMA = [[0.2989], [0.5870], [0.1140]]


def convert_image_dtype(
    image: Any, dtype: Any, saturate: bool = False, name: str | None = None
) -> Tensor:
    """Scales an image to the range of `dtype`. With `saturate`, what lies outside is clipped.

    >>> tf.image.convert_image_dtype([0.0, 0.5, 1.0, 2.0], tf.uint8, saturate=True).numpy().tolist()
    [0, 127, 255, 255]
    """
    x, wanted = convert(image), dtypes.as_dtype(dtype)
    if not wanted.is_floating and not wanted.is_integer:
        raise AttributeError(f"`dtype` must be floating or an integer, not {wanted.name}.")
    if x.dtype.is_complex:
        raise AttributeError(f"An image must be floating or of integers, not {x.dtype.name}.")
    if x.dtype is wanted:
        return array_ops.identity(x, name)
    to_integer = saturate_cast if saturate else cast
    if wanted.is_floating:
        y = cast(x, wanted)
        y = y * (1 / x.dtype.max) if x.dtype.is_integer else y
    elif x.dtype.is_floating:
        y = to_integer(x * (wanted.max + 0.5), wanted)
    elif x.dtype.max > wanted.max:
        y = to_integer(x // ((x.dtype.max + 1) // (wanted.max + 1)), wanted)
    else:
        y = to_integer(x, wanted) * ((wanted.max + 1) // (x.dtype.max + 1))
    return _named(y, name)


def _named(x: Tensor, name: str | None) -> Tensor:
    return x if name is None else array_ops.identity(x, name)


def _as_floats(image: Tensor) -> Tensor:
    is_taken = image.dtype in (dtypes.float16, dtypes.float32)
    return image if is_taken else convert_image_dtype(image, dtypes.float32)


def rgb_to_grayscale(images: Any, name: str | None = None) -> Tensor:
    """Turns a last axis of red, green and blue into one of brightness."""
    rgb = convert(images)
    floats = convert_image_dtype(rgb, dtypes.float32)
    gray = apply("BatchMatMulV2", array_ops.expand_dims(floats, 0), convert(_LUMA))[0]
    return convert_image_dtype(gray, rgb.dtype, name=name)


def grayscale_to_rgb(images: Any, name: str | None = None) -> Tensor:
    """Repeats the only channel three times."""
    gray = convert(images)
    if gray.ndim is not None and (gray.ndim < 2 or gray.shape[-1] not in (1, None)):
        raise ValueError(f"A gray image has a last axis of size 1, but the shape is {gray.shape}.")
    plane = array_ops.expand_dims(array_ops.squeeze(gray, [-1]), -1)  # Checks an unknown size.
    if plane.ndim is None:
        return joining.concat([plane] * 3, -1, name or "concat")
    return joining.tile(plane, [1] * (plane.ndim - 1) + [3], name)


def per_image_standardization(image: Any) -> Tensor:
    """Gives each image a mean of 0 and a variance of 1, in `float32`. An even one becomes zeros."""
    x, axes = cast(as_images(image, None), dtypes.float32), [-3, -2, -1]
    samples = cast(math_ops.reduce_prod(array_ops.shape(x)[-3:]), dtypes.float32)
    deviation = math_ops.maximum(statistics_ops.reduce_std(x, axes, True), apply("Rsqrt", samples))
    result: Tensor = (x - math_ops.reduce_mean(x, axes, True)) / deviation
    return result


def adjust_brightness(image: Any, delta: Any) -> Tensor:
    """Adds `delta` on the scale of a floating image. An integer image saturates."""
    x = convert(image)
    floats = _as_floats(x)
    return convert_image_dtype(floats + cast(delta, floats.dtype), x.dtype, saturate=True)


def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Multiplies each sample's distance from the mean of its image's channel."""
    x, factor = convert(images), convert_to_tensor(contrast_factor, dtype_hint=dtypes.float32)
    adjusted = apply("AdjustContrastv2", _as_floats(x), factor)
    return convert_image_dtype(adjusted, x.dtype, saturate=True)


def _deltas(max_delta: Any) -> tuple[Any, Any]:
    if max_delta < 0:
        raise ValueError(f"`max_delta` must not be negative, but is {max_delta}.")
    return -max_delta, max_delta


def _factors(lower: Any, upper: Any) -> tuple[Any, Any]:
    if not 0 <= lower < upper:
        raise ValueError(f"0 <= `lower` < `upper` must hold, but they are {lower} and {upper}.")
    return lower, upper


def random_brightness(image: Any, max_delta: Any, seed: int | None = None) -> Tensor:
    """`adjust_brightness` by one number from [-max_delta, max_delta)."""
    return adjust_brightness(image, random_ops.uniform([], *_deltas(max_delta), seed=seed))


def stateless_random_brightness(image: Any, max_delta: Any, seed: Any) -> Tensor:
    """`random_brightness` as a function of `seed`."""
    return adjust_brightness(image, stateless_uniform([], seed, *_deltas(max_delta)))


def random_contrast(image: Any, lower: Any, upper: Any, seed: int | None = None) -> Tensor:
    """`adjust_contrast` by one factor from [lower, upper)."""
    return adjust_contrast(image, random_ops.uniform([], *_factors(lower, upper), seed=seed))


def stateless_random_contrast(image: Any, lower: Any, upper: Any, seed: Any) -> Tensor:
    """`random_contrast` as a function of `seed`."""
    return adjust_contrast(image, stateless_uniform([], seed, *_factors(lower, upper)))
