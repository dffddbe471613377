"""Convolutions, pooling and the fused ops."""

import numpy as np

import tensorflow as tf


def operands():
    random = np.random.default_rng(5)
    shapes = {
        "x": [2, 6, 7, 4],
        "w": [3, 2, 4, 6],
        "half": [2, 2, 2, 6],
        "dw": [3, 3, 4, 2],
        "mix": [1, 1, 8, 3],
        "y": [2, 3, 4, 6],
        "seq": [2, 9, 4],
        "w1": [3, 4, 5],
        "y1": [2, 5, 5],
        "big": [2, 13, 11, 70],
        "wbig": [3, 3, 70, 41],
        "dwbig": [3, 3, 70, 1],
        "bias": [6],
        "bias8": [8],
    }
    return {k: tf.constant(random.normal(size=s) / 2, tf.float32) for k, s in shapes.items()}


_IS_ORIGINAL = not hasattr(tf.raw_ops, "_FusedConv2D")


def nchw(op, images, *arguments):
    """Computes with the channels first, except in the original, whose CPU kernels cannot."""
    if _IS_ORIGINAL:
        return op(images, *arguments)
    *rest, strides, padding = arguments
    strides = [strides[0], strides[3], *strides[1:3]]
    result = op(tf.transpose(images, [0, 3, 1, 2]), *rest, strides, padding, data_format="NCHW")
    return tf.transpose(result, [0, 2, 3, 1])


def fused(op, *inputs, then, **attrs):
    """One of our fused ops, and in the original, which does not export them, what they stand for."""
    x, w, *args = inputs
    names = {"a": x, "b": w} if op == "MatMul" else {"input": x, "filter": w}
    if not _IS_ORIGINAL:
        ops = ["BiasAdd", then] if len(args) == 1 else ["BiasAdd", "Add", then]
        attrs |= {"num_args": len(args)} if op == "Conv2D" else {}
        return getattr(tf.raw_ops, f"_Fused{op}")(**names, args=args, fused_ops=ops, **attrs)
    y = sum(args, getattr(tf.raw_ops, op)(**names, **attrs))
    if then.startswith("Gelu"):
        return tf.nn.gelu(y, then == "GeluApproximate")
    return getattr(tf.nn, "leaky_relu" if then == "LeakyRelu" else then.lower())(y)


def wide(tensor):
    return tf.cast(tensor, tf.float64)


PADS = [[0, 0], [1, 2], [0, 1], [0, 0]]
SAME = {"strides": [1, 2, 2, 1], "padding": "SAME"}
_PADDINGS = ("'SAME'", "'VALID'", "PADS")
_THEN = ("Relu", "Relu6", "Elu", "LeakyRelu", "Tanh", "Sigmoid", "GeluApproximate", "GeluExact")

TOLERANCES = {"conv": 5}

GRADIENTS = [
    *(f"tf.nn.conv2d(x, w, {s}, {p})" for s in ("1", "[2, 3]") for p in _PADDINGS),
    *(f"tf.nn.depthwise_conv2d(x, dw, [1, {s}, {s}, 1], {p})" for s in "12" for p in _PADDINGS),
    *(
        f"tf.nn.{kind}_pool2d(x, {window}, {p})"
        for kind in ("max", "avg")
        for window in ("2, 2", "[3, 2], [2, 1]")
        for p in _PADDINGS[:2]
    ),
    *"""tf.nn.convolution(x, w, 1, 'SAME', dilations=2)
tf.nn.conv2d(wide(x), wide(w), 2, 'SAME')
nchw(tf.nn.conv2d, x, w, [1, 2, 1, 1], 'SAME')
nchw(tf.nn.depthwise_conv2d, x, dw, [1, 2, 2, 1], 'SAME')
nchw(tf.nn.max_pool, x, 2, [1, 2, 1, 1], 'SAME')
nchw(tf.nn.avg_pool, x, 3, [1, 2, 1, 1], 'SAME')
tf.nn.conv2d(tf.stack([x, -x]), w, 1, 'VALID')
tf.nn.conv1d(seq, w1, 2, 'SAME')
tf.nn.conv3d(x[None], w[None], [1] * 5, 'SAME')
tf.nn.convolution(seq, w1)
tf.nn.conv2d_transpose(y, w, [2, 6, 7, 4], 2)
tf.nn.conv1d_transpose(y1, w1, [2, 9, 4], 2)
tf.nn.depthwise_conv2d(x, dw[..., :1], [1, 1, 1, 1], 'SAME', dilations=[2, 2])
tf.nn.depthwise_conv2d(wide(x), wide(dw), [1, 2, 2, 1], 'SAME')
tf.nn.separable_conv2d(x, dw, mix, [1, 2, 2, 1], 'SAME')
tf.nn.max_pool1d(seq, 3, 2, 'SAME')
tf.nn.avg_pool(seq, 2, 1, 'VALID')
tf.raw_ops.Conv2DBackpropFilter(input=x, filter_sizes=[3, 2, 4, 6], out_backprop=y, **SAME)
tf.nn.depthwise_conv2d_backprop_input([2, 6, 7, 4], dw, tf.tile(y[..., :4], [1, 1, 1, 2]), **SAME)
tf.nn.depthwise_conv2d_backprop_filter(x, [3, 3, 4, 1], y[..., :4], **SAME)""".splitlines(),
]

VALUES = [
    *(f"fused('Conv2D', x, w, bias, y * 9, then='{then}', **SAME)" for then in _THEN),
    *(f"fused('MatMul', x[0, 0], w[0, 0], bias * 9, then='{then}')" for then in _THEN),
    *(f"fused('DepthwiseConv2dNative', x, dw, bias8, then='{then}', **SAME)" for then in _THEN[:3]),
    *(
        f"tf.nn.{op}({images}, {rest}, 'SAME')"
        for op, rest in (("max_pool", "3, 2"), ("avg_pool", "3, 2"))
        for images in ("big", "wide(x)", "tf.cast(x, tf.float16)", "x[:0]", "x[0, 0]")
    ),
    *"""tf.nn.conv2d(big, wbig / 8, 1, 'SAME')
tf.nn.conv2d(big, wbig[:1, :1], 2, 'VALID')
tf.nn.conv2d(x, half, 1, 'SAME')
tf.nn.conv2d(wide(x), wide(half), 2, 'VALID')
tf.nn.conv2d(tf.cast(x * 9, tf.int32), tf.cast(w * 9, tf.int32), 1, 'SAME')
tf.nn.conv2d(tf.cast(x, tf.float16), tf.cast(w, tf.float16), 1, 'SAME')
tf.nn.conv2d(x, w, 2, 'VALID', dilations=[2, 1])
tf.nn.conv2d(x[:0], w, 1, 'SAME')
tf.nn.conv2d(x[:, :2], w, 1, 'VALID')
tf.nn.conv2d(x[:, :1], w, 1, 'VALID')
tf.nn.conv2d(x[..., :3], w, 1, 'VALID')
tf.nn.conv2d(x[0], w, 1, 'VALID')
tf.nn.conv2d(x, w1, 1, 'VALID')
tf.nn.conv2d(x, wide(w), 1, 'VALID')
tf.nn.conv2d(x, w, 0, 'VALID')
tf.nn.conv2d(x, w, [1, 1, 1], 'VALID')
tf.nn.conv2d(x, w, [2, 1, 1, 1], 'VALID')
tf.nn.conv2d(x, w, 1, 'FULL')
tf.nn.conv2d(x, w, 1, 'EXPLICIT')
tf.nn.conv2d(x, w, 1, PADS[1:])
tf.nn.conv2d(x, w, 1, PADS[::-1][1:] + [[1, 1]])
tf.nn.conv2d(x, w, 1, 'SAME', 'HWNC')
tf.nn.conv1d(seq, w1, 1, 'VALID', dilations=2)
tf.nn.conv2d(x, w, 1, 'SAME', dilations=2)
tf.nn.conv1d(seq, w1, 1, 'VALID', 'WNC')
tf.nn.convolution(x, w, 2, 'SAME')
tf.nn.convolution(x, w, dilations=[2, 3])
tf.nn.atrous_conv2d(x, w, 2, 'SAME')
tf.nn.conv_transpose(y, w, [2, 5, 8, 4], 2)
tf.nn.conv2d_transpose(y, w, tf.shape(x), 1)
tf.nn.depthwise_conv2d(big, dwbig, [1, 1, 1, 1], 'SAME')
tf.nn.depthwise_conv2d(big, dwbig, [1, 2, 2, 1], 'VALID')
tf.nn.depthwise_conv2d(x, dwbig, [1, 1, 1, 1], 'SAME')
tf.nn.max_pool(x, 3, 1, PADS)
tf.nn.max_pool(tf.cast(x * 9, tf.int32), 2, 2, 'VALID')
tf.nn.max_pool2d(x, 9, 1, 'VALID')
tf.nn.max_pool2d(x, 2, 0, 'VALID')
tf.nn.avg_pool2d(x, 3, 1, PADS)
tf.nn.pool(x, [2, 3], 'AVG', padding='SAME')
tf.nn.pool(seq, [2], 'MAX', [2])
tf.nn.pool(seq, [2], 'MIN')""".splitlines(),
]
