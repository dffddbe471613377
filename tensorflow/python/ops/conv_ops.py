"""Convolutions.

`strides` and `dilations` are one number, one for each spatial axis, or one for each axis.
`padding` is "SAME", "VALID", or a pair of sizes for each axis.
"""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops, joining
from tensorflow.python.ops.nn_ops import sizes_of
from tensorflow.python.ops.windows import Layout


def _convolve(
    layout: Layout, input: Any, filters: Any, attrs: dict[str, Any], name: str | None
) -> Tensor:
    x, weights = convert_together((input, filters))
    batch_axes = 1 if x.ndim is None else x.ndim - layout.spatial - 1
    if batch_axes <= 1:
        weights = layout.lift_filters(weights)
        op = "Conv3D" if layout.spatial == 3 else "Conv2D"
        return layout.lower(apply(op, layout.lift(x), weights, name=name, **attrs))
    sizes = sizes_of(x)
    batch, image = sizes[:batch_axes], sizes[batch_axes:]
    y = _convolve(layout, array_ops.reshape(x, [-1, *image]), weights, attrs, name)
    return array_ops.reshape(y, batch + sizes_of(y)[1:])


def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Correlates images with filters of shape [rows, columns, input channels, output channels].

    If the images have a multiple of the filters' input channels, they are convolved in groups.

    >>> tf.nn.conv2d(tf.ones([1, 2, 3, 1]), tf.ones([2, 2, 1, 1]), 1, "SAME").numpy()[0, :, :, 0]
    array([[4., 4., 2.],
           [2., 2., 1.]], dtype=float32)
    """
    layout = Layout.of(2, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _convolve(layout, input, filters, attrs, name)


def conv1d(
    input: Any,
    filters: Any,
    stride: Any,
    padding: Any,
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Correlates sequences with filters of shape [width, input channels, output channels]."""
    layout = Layout.of(1, data_format)
    attrs = layout.attrs(padding, strides=stride, dilations=dilations)
    return _convolve(layout, input, filters, attrs, name)


def conv3d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Correlates volumes with filters of shape [depth, rows, columns, inputs, outputs]."""
    layout = Layout.of(3, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _convolve(layout, input, filters, attrs, name)


def convolution(
    input: Any,
    filters: Any,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Computes `conv1d`, `conv2d` or `conv3d`, as the rank of the filters says."""
    x, weights = convert_together((input, filters))
    rank = array_ops.known_rank(x, "convolution") if weights.ndim is None else weights.ndim
    layout = Layout.of(rank - 2, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _convolve(layout, x, weights, attrs, name)


def atrous_conv2d(
    value: Any, filters: Any, rate: int, padding: Any, name: str | None = None
) -> Tensor:
    """Computes `conv2d` with the dilation `rate`."""
    return conv2d(value, filters, 1, padding, dilations=rate, name=name)


def _sizes(shape: Any) -> Tensor:
    return array_ops.cast_indices(array_ops.as_indices(shape), dtypes.int32)


def _transpose(
    layout: Layout, input: Any, filters: Any, shape: Any, attrs: dict[str, Any], name: str | None
) -> Tensor:
    x, weights = convert_together((input, filters))
    sizes = _sizes(shape)
    if layout.spatial == 1:
        sizes = joining.concat([sizes[: layout.row_axis], [1], sizes[layout.row_axis :]], 0)
    weights, x = layout.lift_filters(weights), layout.lift(x)
    op = "Conv3DBackpropInputV2" if layout.spatial == 3 else "Conv2DBackpropInput"
    return layout.lower(apply(op, sizes, weights, x, name=name, **attrs))


def conv2d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of a `conv2d` of images of `output_shape`, given that of its result."""
    layout = Layout.of(2, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Like `conv2d_transpose`, for `conv1d`."""
    layout = Layout.of(1, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv3d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Like `conv2d_transpose`, for `conv3d`."""
    layout = Layout.of(3, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _transpose(layout, input, filters, output_shape, attrs, name)


def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Transposes a convolution of as many axes as the length of `output_shape` says."""
    sizes = _sizes(output_shape)
    layout = Layout.of(len(sizes) - 2, data_format)
    attrs = layout.attrs(padding, strides=strides, dilations=dilations)
    return _transpose(layout, input, filters, sizes, attrs, name)


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Correlates each channel with its own part of a filter [rows, columns, channels, outputs]."""
    attrs = Layout.of(2, data_format).attrs(padding, strides=strides, dilations=dilations)
    if max(attrs["strides"]) > 1 and max(attrs["dilations"]) > 1:
        raise ValueError("`strides` and `dilations` cannot both be above 1.")
    return apply("DepthwiseConv2dNative", *convert_together((input, filter)), name=name, **attrs)


def depthwise_conv2d_backprop_input(
    input_sizes: Any,
    filter: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of `depthwise_conv2d` by its input."""
    attrs = Layout.of(2, data_format).attrs(padding, strides=strides, dilations=dilations)
    inputs = _sizes(input_sizes), *convert_together((filter, out_backprop))
    return apply("DepthwiseConv2dNativeBackpropInput", *inputs, name=name, **attrs)


def depthwise_conv2d_backprop_filter(
    input: Any,
    filter_sizes: Any,
    out_backprop: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
) -> Tensor:
    """Returns the gradient of `depthwise_conv2d` by its filter."""
    attrs = Layout.of(2, data_format).attrs(padding, strides=strides, dilations=dilations)
    x, grad = convert_together((input, out_backprop))
    op = "DepthwiseConv2dNativeBackpropFilter"
    return apply(op, x, _sizes(filter_sizes), grad, name=name, **attrs)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    data_format: str | None = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """Computes `depthwise_conv2d`, and then `conv2d` with a filter of one pixel."""
    x = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    mixing = convert(pointwise_filter, x.dtype)
    if not mixing.shape.is_compatible_with([1, 1, None, None]):
        raise ValueError(f"`pointwise_filter` must be 1 by 1, but has shape {mixing.shape}.")
    return conv2d(x, mixing, 1, "VALID", data_format or "NHWC", name=name)
