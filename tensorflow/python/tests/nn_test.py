"""Convolutions, pooling and packed products, on random geometries, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf


def whole(shape, dtype=np.float32):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-3, 4, shape).astype(dtype)


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


@st.composite
def geometries(draw, dilated=True):
    size, strides = draw(pairs(1, 3)), draw(pairs(1, 3))
    dilations = draw(pairs(1, 2 if dilated else 1))
    padding = [(0, 0), *(draw(pairs(0, 3 if dilated else k - 1)) for k in size), (0, 0)]
    sides = [(k - 1) * d + draw(st.integers(1, 9)) for k, d in zip(size, dilations, strict=True)]
    return [draw(st.integers(1, 2)), *sides], size, strides, dilations, padding


def windows(x, size, strides, dilations, padding, fill=0):
    """[batch, row, column, channel, filter row, filter column]"""
    spans = [(k - 1) * d + 1 for k, d in zip(size, dilations, strict=True)]
    padded = np.pad(x, padding, constant_values=fill)
    views = np.lib.stride_tricks.sliding_window_view(padded, spans, (1, 2))
    return views[:, :: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]]


def check_bilinear(convolve, x, w, expected):
    """Checks the value, and each gradient by how the result changes with its operand."""
    operands = [tf.constant(x), tf.constant(w)]
    with tf.GradientTape() as tape:
        tape.watch(operands)
        y = convolve(*operands)
    np.testing.assert_array_equal(y, expected)
    weights = whole(expected.shape, x.dtype)
    by_x, by_w = (g.numpy() for g in tape.gradient(y, operands, tf.constant(weights)))
    dx, dw = x[:, ::-1] + 1, w[::-1] + 1
    assert np.sum(by_x * dx, dtype=float) == np.sum(convolve(dx, w) * weights, dtype=float)
    assert np.sum(by_w * dw, dtype=float) == np.sum(convolve(x, dw) * weights, dtype=float)


floats = st.sampled_from([np.float32, np.float64])


@given(geometries(), st.sampled_from([1, 3, 70]), st.integers(1, 70), st.integers(1, 2), floats)
def test_conv2d(geometry, inputs, outputs, groups, dtype):
    images, size, strides, dilations, padding = geometry
    x, w = whole([*images, inputs * groups], dtype), whole([*size, inputs, outputs * groups], dtype)
    parts = zip(np.split(windows(x, *geometry[1:]), groups, 3), np.split(w, groups, 3), strict=True)
    expected = np.concatenate([np.tensordot(a, b, ([4, 5, 3], [0, 1, 2])) for a, b in parts], 3)
    check_bilinear(
        lambda x, w: tf.nn.conv2d(x, w, strides, padding, dilations=dilations), x, w, expected
    )


@given(geometries(), st.integers(1, 70), st.integers(1, 2), floats)
def test_depthwise_conv2d(geometry, channels, times, dtype):
    images, size, strides, dilations, padding = geometry
    x, w = whole([*images, channels], dtype), whole([*size, channels, times], dtype)
    expected = np.einsum("nyxcij,ijcm->nyxcm", windows(x, *geometry[1:]), w)

    def convolve(x, w):
        return tf.raw_ops.DepthwiseConv2dNative(
            input=x,
            filter=w,
            strides=[1, *strides, 1],
            dilations=[1, *dilations, 1],
            padding="EXPLICIT",
            explicit_paddings=[size for pair in padding for size in pair],
        )

    check_bilinear(convolve, x, w, expected.reshape(*expected.shape[:3], -1))


@given(geometries(dilated=False), st.integers(1, 20))
def test_max_pool(geometry, channels):
    images, size, strides, _, padding = geometry
    x = whole([*images, channels])
    expected = windows(x, *geometry[1:], fill=-np.inf).max((4, 5))
    np.testing.assert_array_equal(tf.nn.max_pool(x, size, strides, padding), expected)
    first = tf.nn.max_pool(
        x.transpose(0, 3, 1, 2), size, strides, [(0, 0), *padding[:3]], data_format="NCHW"
    )
    np.testing.assert_array_equal(first, expected.transpose(0, 3, 1, 2))


@given(st.integers(1, 140), st.sampled_from([1, 7, 64, 1030]), st.integers(1, 140), st.booleans())
def test_a_fused_product_with_constant_weights(m, k, n, transposed):
    a, b, bias, addend = whole([m, k]), whole([k, n]), whole([n]), whole([m, n])
    a[-1, -1] = np.nan

    @tf.function(autograph=False)
    def layer(a):
        return tf.raw_ops._FusedMatMul(
            a=a,
            b=b.T if transposed else b,
            transpose_b=transposed,
            args=[bias, addend],
            fused_ops=["BiasAdd", "Add", "Relu6"],
        )

    for x in a, -a:
        np.testing.assert_array_equal(layer(tf.constant(x)), np.clip(x @ b + bias + addend, 0, 6))


@given(
    st.integers(1, 3), st.integers(1, 40), st.integers(1, 3), st.booleans(), st.booleans(), floats
)
def test_products_with_a_vector(m, k, n, transpose_a, transpose_b, dtype):
    a, b = whole([m, k], dtype), whole([k, n], dtype)
    product = tf.matmul(
        a.T if transpose_a else a, b.T if transpose_b else b, transpose_a, transpose_b
    )
    np.testing.assert_array_equal(product, a @ b)


def test_sequences_with_the_channels_first():
    x, w = whole([2, 9, 3]), whole([3, 3, 4])
    first = tf.nn.conv1d(x.transpose(0, 2, 1), w, 2, "SAME", "NCW")
    np.testing.assert_array_equal(first.numpy().transpose(0, 2, 1), tf.nn.conv1d(x, w, 2, "SAME"))


def test_weights_that_change_are_not_kept():
    x, w = tf.ones([1, 3, 3, 2]), tf.Variable(tf.ones([1, 1, 2, 2]))
    run = tf.function(lambda: [tf.nn.conv2d(x, w, 1, "SAME"), x @ w[0, 0]], autograph=False)
    for value in 1.0, 3.0:
        w.assign(tf.fill(w.shape, value))
        np.testing.assert_array_equal(run(), np.full([2, 1, 3, 3, 2], 2 * value))


def test_a_maximum_that_is_tied_sends_its_gradient_to_the_first():
    x = tf.ones([1, 2, 2, 1])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.nn.max_pool(x, 2, 2, "VALID")
    assert tape.gradient(y, x).numpy().ravel().tolist() == [1, 0, 0, 0]


@given(st.lists(st.floats(width=32), max_size=30))
def test_sorting_is_stable_and_puts_nan_first(numbers):
    x = np.array(numbers, np.float32)
    expected = sorted(range(len(x)), key=lambda i: (0, 0) if np.isnan(x[i]) else (1, x[i]))
    assert tf.argsort(x).numpy().tolist() == expected


@pytest.mark.parametrize(
    ("ops", "args", "message"),
    [
        (["Relu"], [[0.0]], "must start with BiasAdd"),
        (["BiasAdd", "Relu", "Add"], [[0.0]], "Add after Relu"),
        (["BiasAdd", "Add"], [[0.0]], "take 2 'args'"),
        (["BiasAdd"], [[0.0, 0.0]], "does not fit"),
    ],
)
def test_a_wrong_fusion_is_refused(ops, args, message):
    with pytest.raises(tf.errors.OpError, match=message):
        tf.raw_ops._FusedMatMul(a=[[1.0]], b=[[1.0]], args=args, fused_ops=ops)


def test_what_is_not_supported_is_named():
    with pytest.raises(tf.errors.UnimplementedError, match="NCDHW"):
        tf.nn.convolution(tf.ones([1] * 5), tf.ones([1] * 5), data_format="NCDHW")
    with pytest.raises(NotImplementedError, match="dilations"):
        tf.nn.pool(tf.ones([1, 4, 1]), [2], "MAX", dilations=[2])
    with pytest.raises(tf.errors.UnimplementedError, match="ksize"):
        tf.nn.max_pool(tf.ones([1, 1, 1, 2]), [1, 1, 1, 2], 1, "VALID")
