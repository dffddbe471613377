"""The values of ops, against NumPy."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import tensorflow as tf

NUMERIC = [np.float32, np.float64, np.int32, np.int64]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 1e-30, 30.0, 88.5, -87.0, 200.0, -800.0, np.inf, -np.inf, np.nan]
shapes = hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)


def sample(shape, dtype=np.float32, seed=0):
    return np.asarray(np.random.default_rng(seed).uniform(-9, 9, shape)).astype(dtype)


def check(actual, expected, scale=0):
    expected = np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind != "f":
        return np.testing.assert_array_equal(actual, expected)
    info = np.finfo(expected.dtype)
    rtol = 16 * info.eps
    return np.testing.assert_allclose(actual, expected, rtol, atol=rtol * scale + info.tiny)


@pytest.fixture(autouse=True, scope="module")
def _quiet_numpy():
    with np.errstate(all="ignore"):
        yield


UNARY = {
    **{name: getattr(np, name) for name in ("abs", "cos", "exp", "floor", "log", "negative")},
    **{name: getattr(np, name) for name in ("reciprocal", "sign", "sin", "sqrt", "square", "tanh")},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}


@pytest.mark.parametrize("name", UNARY)
def test_unary(name):
    for dtype in np.float32, np.float64:
        x = np.concatenate([np.array(SPECIAL, dtype), sample(70_001, dtype)])
        # NumPy's float32 functions are off by a few bits, and by other ones on each instruction set.
        expected = UNARY[name](x.astype(np.float64)).astype(dtype)
        check(getattr(tf.math, name)(x), expected)


BINARY = [
    *((op, op) for op in (operator.add, operator.sub, operator.mul, operator.mod)),
    *((op, op) for op in (operator.lt, operator.le, operator.gt, operator.ge)),
    (operator.truediv, operator.truediv),
    (tf.equal, np.equal),
    (tf.not_equal, np.not_equal),
    (tf.maximum, np.maximum),
    (tf.minimum, np.minimum),
]


@given(
    hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=19, max_dims=3),
    st.sampled_from(NUMERIC),
)
def test_binary_ops_broadcast(pair, dtype):
    x, y = (sample(shape, dtype, seed) for seed, shape in enumerate(pair.input_shapes))
    y = np.where(y == 0, dtype(1), y)
    for ours, theirs in BINARY:
        check(ours(tf.constant(x), tf.constant(y)), theirs(x, y))
    check(tf.where(x > y, x, y), np.maximum(x, y))


def test_binary_ops_on_special_values_and_across_threads():
    special = np.float32(SPECIAL)
    for x, y in (special[:, None], special), (sample((41, 1, 67)), sample((43, 1))):
        for ours, theirs in BINARY:
            check(ours(tf.constant(x), tf.constant(y)), theirs(x, y))


def test_integer_arithmetic_at_its_edges():
    x, y = np.int32([7, -7, 7, -7, -(2**31)]), np.int32([2, 2, -2, -2, -1])
    check(tf.constant(x) // y, np.int32([3, -4, -4, 3, -(2**31)]))
    check(tf.constant(x) % y, np.int32([1, 1, -1, -1, 0]))
    check(tf.constant(x) ** 3, x**3)
    check(tf.reduce_mean(np.int32([2**31 - 1] * 3)), np.int32(2**31 - 1))
    check(tf.cast([np.nan, 3e9, -2.9], tf.int32), np.int32([-(2**31), -(2**31), -2]))


def test_logic():
    x, y = np.array([True, False]), np.array([[True], [False]])
    for op in operator.and_, operator.or_, operator.xor:
        check(op(tf.constant(x), y), op(x, y))
    check(tf.equal(x, y), x == y)
    check(~tf.constant(x), ~x)


@given(shapes, st.sampled_from(NUMERIC), st.booleans(), st.data())
def test_reductions(shape, dtype, keepdims, data):
    x = sample(shape, dtype)
    axis = data.draw(st.none() | hnp.valid_tuple_axes(len(shape)))
    options = {"axis": axis, "keepdims": keepdims}
    check(tf.reduce_sum(x, **options), x.sum(dtype=dtype, **options), scale=9 * x.size)
    check(tf.reduce_prod(np.sign(x), **options), np.sign(x).prod(dtype=dtype, **options))
    check(tf.reduce_all(x > -8, **options), (x > -8).all(**options))
    check(tf.reduce_any(x > 8, **options), (x > 8).any(**options))
    if x.size:
        check(tf.reduce_max(x, **options), x.max(**options))
        check(tf.reduce_min(x, **options), x.min(**options))
        check(tf.reduce_mean(x, **options), x.mean(**options).astype(dtype), scale=9)


@pytest.mark.parametrize("shape", [(1_000_003,), (300_001, 3), (5, 70_001), (70, 3, 1100)])
def test_long_sums_stay_accurate(shape):
    x = np.abs(sample(shape))
    for axis in range(len(shape)):
        check(tf.reduce_sum(x, axis), x.sum(axis, np.float64).astype(np.float32))


def test_extremes_of_nothing_and_of_nan():
    assert float(tf.reduce_max(tf.zeros([0]))) == -np.inf
    assert int(tf.reduce_min(tf.zeros([0], tf.int64))) == 2**63 - 1
    assert np.isnan(tf.reduce_mean(tf.zeros([0])))
    assert np.isnan(tf.reduce_max(np.where(np.eye(40), np.nan, 0), axis=1)).all()
    assert int(tf.argmax([np.nan, 1, 3, 3])) == 2


@given(shapes, st.sampled_from([*NUMERIC, np.bool_]), st.data())
def test_moving_elements(shape, dtype, data):
    x = sample(shape, np.int32).astype(dtype)
    perm = data.draw(st.permutations(range(len(shape))))
    check(tf.transpose(x, perm), x.transpose(perm))
    check(tf.transpose(x), x.T)
    check(tf.reshape(x, [-1]), x.ravel())
    check(tf.broadcast_to(x, (2, *shape)), np.stack([x, x]))
    check(tf.ones_like(x), np.ones_like(x))
    for other in *NUMERIC, np.bool_:
        check(tf.cast(x, other), x.astype(other))
    for axis in range(len(shape)) if x.size else ():
        check(tf.stack(tf.unstack(x, axis=axis), axis), x)
        check(tf.argmax(x, axis), x.argmax(axis))
        check(tf.argmin(x, axis, tf.int32), x.argmin(axis).astype(np.int32))


def test_large_transposes():
    for shape in (301, 517), (41, 43, 47):
        check(tf.transpose(sample(shape)), sample(shape).T)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((3, 4), (4, 5)),
        ((2, 0), (0, 3)),
        ((0, 2), (2, 3)),
        ((201, 90), (90, 131)),
        ((5, 700), (700, 650)),
        ((3, 2, 4), (4, 5)),
        ((2, 1, 3, 4), (3, 4, 2)),
    ],
)
def test_matmul(a_shape, b_shape):
    for dtype in NUMERIC:
        # Small whole numbers make every sum exact.
        a, b = sample(a_shape, int).astype(dtype), sample(b_shape, int, 1).astype(dtype)
        at, bt = a.swapaxes(-1, -2), b.swapaxes(-1, -2)
        expected = a @ b
        check(tf.constant(a) @ b, expected)
        check(tf.matmul(at, b, transpose_a=True), expected)
        check(tf.matmul(a, bt, adjoint_b=True), expected)
        check(tf.matmul(at, bt, True, True), expected)


@pytest.mark.parametrize("shape", [(1,), (3, 10), (2, 3, 37), (0, 4), (900, 33)])
def test_softmax_and_cross_entropy(shape):
    logits = sample(shape) + 1000
    classes = np.random.default_rng(0).integers(shape[-1], size=shape[:-1])
    one_hot = np.eye(shape[-1])[classes]

    def log_softmax(axis):
        x = logits.astype(np.float64) - 1000
        return (x - np.log(np.exp(x).sum(axis, keepdims=True))).astype(np.float32)

    check(tf.nn.softmax(logits), np.exp(log_softmax(-1)), scale=1)
    check(tf.nn.log_softmax(logits, axis=0), log_softmax(0), scale=1)
    loss = -(one_hot * log_softmax(-1)).sum(-1).astype(np.float32)
    check(tf.nn.softmax_cross_entropy_with_logits(one_hot, logits), loss, scale=1)
    check(tf.nn.sparse_softmax_cross_entropy_with_logits(classes, logits), loss, scale=1)


def test_masked_logits_and_relu():
    check(tf.nn.softmax([0, -np.inf]), np.float32([1, 0]))
    check(tf.nn.relu(np.float32(SPECIAL)), np.maximum(np.float32(SPECIAL), 0))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.ones([2]) + tf.ones([3]), r"Incompatible shapes: \[2\] vs. \[3\]"),
        (lambda: tf.ones([2, 3]) @ tf.ones([2, 3]), "size-incompatible"),
        (lambda: tf.reshape([1, 2, 3], [2, -1]), "cannot reshape"),
        (lambda: tf.reshape([1], [-1, -1]), "only one"),
        (lambda: tf.transpose([[1]], [0, 0]), "permutation"),
        (lambda: tf.broadcast_to([1, 2], [1]), "cannot broadcast"),
        (lambda: tf.reduce_sum([1], 1), "axis 1"),
        (lambda: tf.reduce_sum([1], [0, -1]), "twice"),
        (lambda: tf.argmax([]), "empty"),
        (lambda: tf.zeros([-1]), "-1"),
        (lambda: tf.zeros([2**40, 2**40]), "too many"),
        (lambda: tf.exp(1), "int32"),
        (lambda: tf.ones([200_000], tf.int32) // 0, "division by zero"),
        (lambda: tf.constant(2) ** -1, "negative"),
        (lambda: tf.nn.sparse_softmax_cross_entropy_with_logits([2], [[0.0, 0.0]]), "label 2"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(tf.errors.InvalidArgumentError, match=words):
        call()


def test_too_much_memory():
    with pytest.raises(tf.errors.ResourceExhaustedError, match="float32"):
        tf.zeros([2**58])
