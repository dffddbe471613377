"""Pooling.

`ksize` and `strides` are one number, one for each spatial axis, or one for each axis. `padding` is
"SAME" or "VALID", or for the maximum a pair of sizes for each axis.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.windows import Layout


def _pool(
    op: str,
    spatial: int | None,
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None,
    name: str | None,
) -> Tensor:
    x = convert(input)
    if spatial is None:
        known = x.ndim is None and data_format is not None
        spatial = (len(str(data_format)) if known else array_ops.known_rank(x, "Pooling")) - 2
    layout = Layout.of(spatial, data_format)
    attrs = layout.attrs(padding, ksize=ksize, strides=strides)
    if op == "AvgPool" and "explicit_paddings" in attrs:
        raise TypeError(f"The `padding` of an average must be SAME or VALID, not {padding}.")
    op += "3D" if spatial == 3 else ""
    return layout.lower(apply(op, layout.lift(x), name=name, **attrs))


def max_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the largest element of each window in sequences, images or volumes.

    >>> tf.nn.max_pool([[[1.0], [3.0], [2.0]]], 2, 2, "SAME").numpy().tolist()
    [[[3.0], [2.0]]]
    """
    return _pool("MaxPool", None, input, ksize, strides, padding, data_format, name)


def max_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """Returns the largest element of each window in sequences."""
    return _pool("MaxPool", 1, input, ksize, strides, padding, data_format, name)


def max_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the largest element of each window in images."""
    return _pool("MaxPool", 2, input, ksize, strides, padding, data_format, name)


def max_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the largest element of each window in volumes."""
    return _pool("MaxPool", 3, input, ksize, strides, padding, data_format, name)


def avg_pool(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns the mean of each window, without its padding, in sequences, images or volumes."""
    return _pool("AvgPool", None, input, ksize, strides, padding, data_format, name)


def avg_pool1d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NWC",
    name: str | None = None,
) -> Tensor:
    """Returns the mean of each window, without its padding, in sequences."""
    return _pool("AvgPool", 1, input, ksize, strides, padding, data_format, name)


def avg_pool2d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the mean of each window, without its padding, in images."""
    return _pool("AvgPool", 2, input, ksize, strides, padding, data_format, name)


def avg_pool3d(
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """Returns the mean of each window, without its padding, in volumes."""
    return _pool("AvgPool", 3, input, ksize, strides, padding, data_format, name)


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: str = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Computes `max_pool` or `avg_pool`, as `pooling_type` is "MAX" or "AVG"."""
    if dilations is not None and any(rate != 1 for rate in dilations):
        raise NotImplementedError("tf.nn.pool does not support `dilations` other than 1.")
    if pooling_type not in ("MAX", "AVG"):
        raise ValueError(f"`pooling_type` must be MAX or AVG, not {pooling_type!r}.")
    op = "MaxPool" if pooling_type == "MAX" else "AvgPool"
    return _pool(op, len(window_shape), input, window_shape, strides, padding, data_format, name)
