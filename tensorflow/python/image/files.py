"""JPEG and PNG files, as strings. Each decoder but `decode_and_crop_jpeg` takes either format."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_to_tensor
from tensorflow.python.image.color import convert_image_dtype
from tensorflow.python.image.sizes import as_images


def _file(contents: Any) -> Tensor:
    return convert_to_tensor(contents, dtype_hint=dtypes.string)


def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns the `uint8` pixels of a JPEG file, in 1 or 3 `channels` or with 0 in its own.

    A `ratio` of 2, 4 or 8 shrinks the image while it is decoded. `dct_method` is "INTEGER_FAST",
    the default, or "INTEGER_ACCURATE". A truncated file is an error, unless it has the
    `acceptable_fraction` of its rows or `try_recover_truncated` is set.
    """
    options = channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction
    return apply("DecodeJpeg", _file(contents), name=name, **_jpeg_attrs(*options, dct_method))


def decode_and_crop_jpeg(
    contents: Any,
    crop_window: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Like `decode_jpeg`, but decodes only the `crop_window` [top, left, height, width]."""
    inputs = _file(contents), convert_to_tensor(crop_window, dtype_hint=dtypes.int32)
    options = channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction
    return apply("DecodeAndCropJpeg", *inputs, name=name, **_jpeg_attrs(*options, dct_method))


def _jpeg_attrs(*values: Any) -> dict[str, Any]:
    names = "channels ratio fancy_upscaling try_recover_truncated acceptable_fraction dct_method"
    return dict(zip(names.split(), values, strict=True))


def extract_jpeg_shape(
    contents: Any, output_type: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Returns [rows, columns, channels] from the header of a JPEG file."""
    number = dtypes.as_dtype(output_type)._number
    return apply("ExtractJpegShape", _file(contents), name=name, output_type=number)


def is_jpeg(contents: Any, name: str | None = None) -> Tensor:
    """Whether a file starts as a JPEG does.

    >>> bool(tf.io.is_jpeg(tf.io.encode_jpeg(tf.zeros([1, 1, 3], tf.uint8))))
    True
    """
    start = apply("Substr", _file(contents), convert(0), convert(3))
    return apply("Equal", start, convert(b"\xff\xd8\xff"), name=name)


def encode_jpeg(
    image: Any,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns the JPEG file of a `uint8` image with 1 or 3 channels."""
    return apply(
        "EncodeJpeg",
        convert_to_tensor(image, dtype_hint=dtypes.uint8),
        name=name,
        format=format,
        quality=quality,
        progressive=progressive,
        optimize_size=optimize_size,
        chroma_downsampling=chroma_downsampling,
        density_unit=density_unit,
        x_density=x_density,
        y_density=y_density,
        xmp_metadata=xmp_metadata,
    )


def decode_png(
    contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None
) -> Tensor:
    """Returns the pixels of a PNG file as `uint8` or `uint16`.

    `channels` is 1 (gray), 3 (RGB), 4 (RGBA), or 0 for the file's own.

    >>> file = tf.io.encode_png(tf.constant([[[7], [9]]], tf.uint8))
    >>> tf.io.decode_png(file, channels=4).numpy().tolist()
    [[[7, 7, 7, 255], [9, 9, 9, 255]]]
    """
    number = dtypes.as_dtype(dtype)._number
    return apply("DecodePng", _file(contents), name=name, channels=channels, dtype=number)


def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """Returns the PNG file of each `uint8` or `uint16` image, at zlib's level `compression`."""
    return apply("EncodePng", as_images(image, None), name=name, compression=compression)


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """Decodes a JPEG or PNG file, and scales it to `dtype`. GIF, BMP and WebP are refused.

    In a graph the rank is known only with `expand_animations=False`, as in TensorFlow.
    """
    wanted = dtypes.as_dtype(dtype)
    decoded = wanted if wanted in (dtypes.uint8, dtypes.float32) else dtypes.uint16
    image = apply(
        "DecodeImage",
        _file(contents),
        name=name,
        channels=channels or 0,
        dtype=decoded._number,
        expand_animations=expand_animations,
    )
    return image if decoded is wanted else convert_image_dtype(image, wanted)
