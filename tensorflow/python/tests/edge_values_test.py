"""Values and gradients at zeros, ties and infinities. The expected ones are TensorFlow 2.22's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf

INF, NAN = np.inf, np.nan
LOWEST = float(np.finfo(np.float32).min)


def gradient(function, x, upstream=None):
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x, None if upstream is None else tf.constant(upstream))


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (tf.norm, [0.0, 0.0], [0, 0]),
        (lambda x: tf.norm(x, axis=1), [[0.0, 0.0], [3.0, 4.0]], [[0, 0], [0.6, 0.8]]),
        (lambda x: tf.norm(x, 2, (0, 1)), [[0.0, 0.0], [0.0, 0.0]], [[0, 0], [0, 0]]),
        (tf.math.reduce_euclidean_norm, [0.0, 0.0], [0, 0]),
        (tf.reduce_prod, [0.0, 2.0, 3.0], [6, 0, 0]),
        (tf.reduce_prod, [INF, 2.0], [2, INF]),
        (tf.math.cumprod, [2.0, 0.0, 3.0], [1, 8, 0]),
        (tf.reduce_max, [1.0, 2.0, 2.0], [0, 0.5, 0.5]),
        (tf.linalg.det, [[1.0, 2.0], [2.0, 4.0]], [[4, -2], [-2, 1]]),
        (lambda x: tf.dynamic_stitch([[0, 0]], [x]), [1.0, 2.0], [0, 1]),
        (lambda x: tf.clip_by_norm(x, INF), [INF, 1.0], [1, 1]),
        (lambda x: tf.clip_by_global_norm([x], INF)[0][0], [0.0, 0.0], [1, 1]),
        (lambda x: tf.math.unsorted_segment_max(x, [0], 1), [-INF], [0]),
    ],
)
def test_a_gradient_at_an_edge(function, x, expected, traced):
    found = gradient(tf.function(function) if traced else function, x)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(
    st.sampled_from([tf.sqrt, tf.math.rsqrt, tf.math.reciprocal]),
    st.lists(st.floats(-4, 4, width=16) | st.sampled_from([0.0, -INF, NAN]), min_size=1),
)
def test_a_root_in_the_branch_that_was_not_taken_adds_nothing(function, x):
    found = gradient(lambda x: tf.where(x > 0, function(x), 2 * x), x).numpy()
    assert np.isfinite(found).all()
    assert (found[~(np.array(x) > 0)] == 2).all()


@pytest.mark.parametrize("function", [tf.nn.relu, tf.nn.relu6])
def test_a_rectifier_does_not_hide_a_gradient_that_is_not_finite(function):
    found = gradient(function, [-1.0, -1.0, 1.0], [INF, 2.0, INF])
    np.testing.assert_equal(found.numpy(), [NAN, 0, INF])


def test_the_slopes_of_elu_and_selu_at_nan():
    given = {"gradients": [2.0], "outputs": [NAN]}
    assert tf.raw_ops.EluGrad(**given) == 2
    assert np.isnan(tf.raw_ops.SeluGrad(**given))


@given(st.lists(st.sampled_from([NAN, -INF, INF, -1.0, 2.0]), min_size=2))
def test_a_pooled_maximum_passes_over_nan_and_is_at_least_the_lowest_number(row):
    found = tf.nn.max_pool1d(tf.reshape(row, [1, -1, 1]), 2, 1, "VALID")[0, :, 0]
    assert found.numpy().tolist() == np.fmax(np.fmax(row[1:], row[:-1]), LOWEST).tolist()


def test_the_extreme_of_a_segment_is_within_the_finite_bound():
    x, ids = [-INF, INF], [0, 1]
    assert tf.math.unsorted_segment_max(x, ids, 2).numpy().tolist() == [LOWEST, INF]
    assert tf.math.unsorted_segment_min(x, ids, 2).numpy().tolist() == [-INF, -LOWEST]


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("beta", [1.0, 2.0])
def test_silu_does_not_overflow_under_a_scaled_loss(beta, traced):
    def silu(x):
        return tf.nn.silu(x, beta)

    x, scale = np.float16([30, -30]), np.float16([2**15, 2**15])
    assert gradient(tf.function(silu) if traced else silu, x, scale).numpy().tolist() == [2**15, 0]


def test_a_huge_term_takes_the_gradient_of_a_running_logsumexp():
    assert gradient(tf.math.cumulative_logsumexp, [1.0, 1e35], [0.0, 1.0])[1] == 1


@pytest.mark.parametrize("function", [tf.nn.elu, tf.nn.selu, tf.nn.leaky_relu])
def test_an_activation_keeps_the_sign_of_zero(function):
    assert np.signbit(function([-0.0, 0.0])).tolist() == [True, False]


def test_nan_is_no_bound():
    clipped = tf.raw_ops.ClipByValue(t=[NAN, 1.0, 9.0], clip_value_min=NAN, clip_value_max=2.0)
    np.testing.assert_equal(clipped.numpy(), [NAN, 1, 2])
    updates = tf.IndexedSlices([NAN, 2.0], [0, 1])
    assert tf.Variable([1.0, 1.0]).scatter_max(updates).numpy().tolist() == [1, 2]
    assert tf.Variable([3.0, 3.0]).scatter_min(updates).numpy().tolist() == [3, 2]


def test_a_subnormal_divisor_or_exponent_is_zero():
    tiny = np.float64(5e-324)
    assert np.isnan(tf.math.floormod(np.float64(1), tiny))
    assert tf.pow(np.float64(-6), tiny) == 1


def test_a_determinant_of_nan_has_no_sign():
    assert np.isnan(tf.linalg.slogdet([[NAN]])).all()


def test_a_scatter_does_not_divide_by_zero():
    variable = tf.Variable([4.0, 4.0])
    with pytest.raises(tf.errors.InvalidArgumentError, match="must not contain 0"):
        variable.scatter_div(tf.IndexedSlices([2.0, 0.0], [0, 1]))
    assert variable.numpy().tolist() == [4, 4]


def test_kernels_take_subnormal_numbers_for_zero_but_leave_python_alone():
    tiny = 5e-324
    assert not tf.reduce_any(tf.fill([100_000], np.float64(tiny)) * 2.0**100 > 0)
    assert tiny * 2 > 0
    assert tf.numpy_function(lambda: tiny * 2 > 0, [], tf.bool)


def test_signs_and_subnormal_numbers():
    assert not np.signbit(tf.math.erfinv(np.float64(-0.0)))
    assert np.isnan(tf.math.log(np.float32(-(2.0**-140))))
    assert tf.cast(tf.bitcast(np.uint16(1), tf.bfloat16), tf.bool)
    _, r = tf.linalg.qr(np.array([[-0.0], [2.0]]))
    assert r.numpy().tolist() == [[-2.0]]


def test_the_slope_of_tanh_outlasts_its_rounding_in_float64():
    assert float(gradient(tf.tanh, np.float64(100))) == pytest.approx(
        4 * np.exp(-200), abs=0, rel=1e-9
    )


def test_the_constant_of_gelu_has_the_precision_of_float32():
    assert float(tf.nn.gelu(np.float64(0.5))) == pytest.approx(0.3457312291306712, rel=1e-13)


def test_a_matrix_that_is_not_finite_gives_no_plausible_numbers():
    matrix = [[INF, 1.0], [1.0, 2.0]]
    assert np.isnan(tf.linalg.inv(matrix)).all()
    assert np.isnan(tf.linalg.qr(matrix)[0]).all()


def test_lstsq_refuses_a_singular_matrix_whatever_the_right_side():
    with pytest.raises(tf.errors.InvalidArgumentError, match="rank deficient"):
        tf.linalg.lstsq(tf.zeros([2, 2]), tf.zeros([2, 1]))
    assert not tf.linalg.lstsq(tf.eye(2), tf.zeros([2, 1])).numpy().any()


def test_a_variance_that_overflows_has_no_gradient_of_zero():
    assert np.isnan(gradient(tf.math.reduce_std, [1.0, -LOWEST, 1.0, 1.0])).all()
