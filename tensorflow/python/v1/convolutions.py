"""Convolutions and pooling. `use_cudnn_on_gpu` does not change a result."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import conv_ops, pooling_ops
from tensorflow.python.v1.arguments import either, needed


def conv1d(
    value: Any = None,
    filters: Any = None,
    stride: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool | None = None,
    data_format: str | None = None,
    name: str | None = None,
    input: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.conv1d`, with `use_cudnn_on_gpu` fifth."""
    x = needed(value=value, input=input)
    return conv_ops.conv1d(x, filters, stride, padding, data_format or "NWC", dilations, name)


def conv2d(
    input: Any,
    filter: Any = None,
    strides: Any = None,
    padding: Any = None,
    use_cudnn_on_gpu: bool = True,
    data_format: str = "NHWC",
    dilations: Any = (1, 1, 1, 1),
    name: str | None = None,
    filters: Any = None,
) -> Tensor:
    """Like `tf.nn.conv2d`, with `use_cudnn_on_gpu` fifth."""
    weights = needed(filter=filter, filters=filters)
    return conv_ops.conv2d(input, weights, strides, padding, data_format, dilations, name)


def conv2d_transpose(
    value: Any = None,
    filter: Any = None,
    output_shape: Any = None,
    strides: Any = None,
    padding: Any = "SAME",
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.conv2d_transpose`, with `dilations` last."""
    x, weights = needed(value=value, input=input), needed(filter=filter, filters=filters)
    return conv_ops.conv2d_transpose(
        x, weights, output_shape, strides, padding, data_format, dilations, name
    )


def convolution(
    input: Any,
    filter: Any,
    padding: Any,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.convolution`, with `padding` before `strides`."""
    weights = needed(filter=filter, filters=filters)
    rates = either(dilation_rate=dilation_rate, dilations=dilations)
    return conv_ops.convolution(input, weights, strides, padding, data_format, rates, name)


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.depthwise_conv2d`, with the dilations fifth, as `rate`."""
    rates = either(rate=rate, dilations=dilations)
    return conv_ops.depthwise_conv2d(input, filter, strides, padding, data_format, rates, name)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.separable_conv2d`, with the dilations sixth, as `rate`."""
    rates = either(rate=rate, dilations=dilations)
    return conv_ops.separable_conv2d(
        input, depthwise_filter, pointwise_filter, strides, padding, data_format, rates, name
    )


def max_pool(
    value: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The same as `tf.nn.max_pool2d`."""
    x = needed(value=value, input=input)
    return pooling_ops.max_pool2d(x, ksize, strides, padding, data_format, name)


def avg_pool(
    value: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: str = "NHWC",
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """The same as `tf.nn.avg_pool2d`."""
    x = needed(value=value, input=input)
    return pooling_ops.avg_pool2d(x, ksize, strides, padding, data_format, name)


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    padding: str,
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Like `tf.nn.pool`, with `padding` and the dilations before `strides`."""
    rates = either(dilation_rate=dilation_rate, dilations=dilations)
    return pooling_ops.pool(
        input, window_shape, pooling_type, strides, padding, data_format, rates, name
    )
