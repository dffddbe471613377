"""Every gradient against finite differences, and the same in each way that it can be computed."""

import numpy as np
import pytest

import tensorflow as tf

PAIR = [(2, 1, 3), (2, 3)]
UNARY = "abs cos exp log negative reciprocal rsqrt sigmoid sin sqrt square tanh log_softmax softmax"
BINARY = "add subtract multiply divide pow maximum minimum floormod"
SPECIAL = "erf erfc lgamma digamma cumsum cumprod cumulative_logsumexp reduce_logsumexp reduce_std"
REDUCTIONS = "reduce_sum reduce_mean reduce_prod reduce_max reduce_min"

CASES = {
    **{name: (getattr(tf.math, name), [(2, 3)]) for name in UNARY.split()},
    **{name: (getattr(tf.math, name), PAIR) for name in BINARY.split()},
    **{
        f"{name} {axis}": (
            lambda x, name=name, axis=axis: getattr(tf, name)(x, axis, keepdims=axis == -1),
            [(2, 3, 2)],
        )
        for name in REDUCTIONS.split()
        for axis in (None, -1, (0, 2))
    },
    **{name: (getattr(tf.math, name), [(2, 3)]) for name in SPECIAL.split()},
    **{name: (getattr(tf.linalg, name), [(2, 3, 2)]) for name in ("pinv", "trace", "diag")},
    "qr": (lambda x: mixed(tf.linalg.qr(x)), [(2, 2, 3)]),
    "qr full": (lambda x: mixed(tf.linalg.qr(x, full_matrices=True)), [(3, 2)]),
    "svd": (lambda x: mixed(tf.linalg.svd(x)), [(2, 4, 2)]),
    "svd full": (lambda x: mixed(tf.linalg.svd(x, full_matrices=True)), [(2, 3)]),
    "eigh": (lambda x: mixed(tf.linalg.eigh(x)), [(2, 3, 3)]),
    "cholesky": (lambda x: tf.linalg.cholesky(tf.matmul(x, x, True)), [(5, 3)]),
    "solve": (lambda a, b: tf.linalg.solve(a + 3 * np.eye(3), b, True), [(3, 3), (3, 2)]),
    "lstsq tall": (lambda a, b: tf.linalg.lstsq(a, b, fast=False), [(4, 2), (4, 1)]),
    "lstsq wide": (tf.linalg.lstsq, [(2, 4), (2, 1)]),
    "lstsq penalty": (lambda a, b: tf.linalg.lstsq(a, b, 0.5), [(2, 4), (2, 1)]),
    "einsum": (lambda a, b: tf.einsum("i...ij,...k->k...", a, b), [(2, 1, 2, 3), (2, 2, 3)]),
    "truncatemod": (tf.truncatemod, PAIR),
    "segment_prod": (lambda x: tf.math.unsorted_segment_prod(x, [1, -1, 1], 3), [(3, 2)]),
    "matmul": (tf.matmul, [(2, 3), (3, 2)]),
    "matmul a'": (lambda a, b: tf.matmul(a, b, True), [(3, 2), (3, 1)]),
    "matmul b'": (lambda a, b: tf.matmul(a, b, False, True), [(2, 3), (1, 3)]),
    "matmul a' b'": (lambda a, b: tf.matmul(a, b, True, True), [(3, 2), (1, 3)]),
    "matmul batch": (tf.matmul, [(2, 1, 1, 3), (2, 3, 2)]),
    "relu": (lambda x: tf.nn.relu(x - 1), [(2, 3)]),
    "reshape": (lambda x: tf.expand_dims(tf.reshape(tf.identity(x), [3, -1]), 1), [(2, 3)]),
    "transpose": (lambda x: tf.transpose(x, [1, -1, 0]), [(2, 3, 2)]),
    "broadcast_to": (lambda x: tf.broadcast_to(x, [2, 2, 3]), [(2, 1)]),
    "fill": (lambda x: tf.fill([2, 2], x), [()]),
    "stack": (lambda x, y: tf.stack([x, y, x], 1), [(2,), (2,)]),
    "unstack": (lambda x: tf.unstack(x, 3, axis=1)[1], [(2, 3)]),
    "where": (lambda x, y: tf.where([True, False, True], x, y), PAIR),
    "cross-entropy": (
        lambda x, y: tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(y), x),
        [(2, 2, 3), (2, 2, 3)],
    ),
    "sparse cross-entropy": (
        lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits([2, 0], x),
        [(2, 3)],
    ),
}


def mixed(factors):
    """One tensor that depends on all factors, and not on the signs of their vectors."""
    return tf.concat([tf.reshape(x * x, [-1]) for x in factors], 0)


def gradient_of(function):
    def gradient(*inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output = function(*inputs)
        return tape.gradient(output, inputs)

    return gradient


def scalar(output):
    """Mixes the elements unevenly and not linearly, so that no mistake cancels out."""
    return tf.reduce_sum(tf.sin(output + 0.5))


def check_against_differences(function, inputs):
    rng = np.random.default_rng(1)
    for i, gradient in enumerate(gradient_of(function)(*inputs)):
        assert gradient.shape == inputs[i].shape
        step = 1e-6 * rng.normal(size=tuple(inputs[i].shape))
        up, down = (function(*inputs[:i], inputs[i] + s, *inputs[i + 1 :]) for s in (step, -step))
        assert np.sum(gradient * step) == pytest.approx(float(up - down) / 2, rel=1e-5, abs=1e-13)


@pytest.mark.parametrize("name", CASES)
def test_gradient(name):
    op, shapes = CASES[name]
    rng = np.random.default_rng(0)
    inputs = [tf.constant(rng.uniform(0.5, 1.5, shape), tf.float64) for shape in shapes]

    def loss(*xs):
        return scalar(op(*xs))

    check_against_differences(loss, inputs)
    check_against_differences(lambda *xs: sum(map(scalar, gradient_of(loss)(*xs))), inputs)

    def of_unknown_sizes(*xs):
        # Identity hides the constant shape, so the graph knows only each input's rank.
        return loss(*(tf.reshape(x, tf.identity(tf.shape(x))) for x in xs))

    expected = gradient_of(loss)(*inputs)
    for variant in (
        tf.function(gradient_of(loss)),
        gradient_of(tf.function(loss)),
        tf.function(gradient_of(tf.function(loss))),
        tf.function(gradient_of(of_unknown_sizes)),
    ):
        for actual, wanted in zip(variant(*inputs), expected, strict=True):
            assert actual.shape == wanted.shape
            np.testing.assert_allclose(actual, wanted, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (tf.reduce_max, [3, 1, 3], [0.5, 0, 0.5]),
        (tf.reduce_prod, [2, 0, 3], [0, 6, 0]),
        (tf.reduce_prod, [2, 0, 0], [0, 0, 0]),
        (tf.nn.relu, [0], [0]),
        (tf.sign, [2], [0]),
        (lambda x: tf.maximum(x, 1), [1], [1]),
        (lambda x: 0.0**x, [2], [0]),
        (lambda x: tf.cast(x, tf.float64) * 2, [1], [2]),
        (lambda x: tf.stop_gradient(x) * x, [3], [3]),
    ],
)
def test_ties_zeros_and_stops(function, x, expected):
    (gradient,) = gradient_of(function)(tf.constant(x, tf.float32))
    assert (gradient.dtype, gradient.numpy().tolist()) == (tf.float32, expected)
