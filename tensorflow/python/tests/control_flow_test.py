"""What the comparison with the original cannot show: randomness, order, and bad input."""

import numpy as np
import pytest

import tensorflow as tf

v1 = tf.compat.v1


def noisy(x):
    """It is linear in x, so x times the gradient is the value, if both use the same numbers."""

    def body(i, y):
        return i + 1, tf.cond(i > 0, lambda: y * tf.random.uniform([], 1, 2), lambda: y)

    return tf.while_loop(lambda i, _: i < 4, body, (0, x))[1]


def value_and_slope(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return y, tape.gradient(y, x)


def test_a_gradient_uses_the_random_numbers_of_its_forward_pass():
    one = tf.constant(1.0)
    pairs = [value_and_slope(tf.function(noisy), one), tf.function(value_and_slope)(noisy, one)]
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [])
        y = noisy(x)
        pairs.append(session.run((y, tf.gradients(y, x)[0]), {x: 1}))
    for y, slope in pairs:
        assert float(y) > 1
        assert float(slope) == pytest.approx(float(y), rel=1e-5)


def test_tf_gradients_refuses_what_it_would_get_wrong():
    v = tf.Variable(2.0)

    def overwritten(x):
        y = tf.cond(x > 0, lambda: x * v, lambda: x)
        v.assign(5.0)
        return tf.gradients(y, x)

    for program in overwritten, lambda x: tf.gradients(noisy(x), x):
        with pytest.raises(ValueError, match="GradientTape"):
            tf.function(program)(tf.constant(1.0))


@pytest.mark.parametrize("size", [1, 100_000])
def test_updates_keep_their_order_through_branches_loops_and_aliases(size):
    v = tf.Variable(tf.ones([size]))

    @tf.function
    def step(alias):
        v.assign(tf.ones([size]))
        tf.cond(v[0] > 0, lambda: v.assign(v * 3), lambda: v)
        tf.raw_ops.AssignAddVariableOp(resource=tf.identity(alias), value=tf.ones([size]))
        tf.while_loop(lambda _: v[0] < 10, lambda _: [v.assign(v * 2)[0]], [0.0])
        return tf.reduce_max(v)

    assert [step(v.handle) for _ in range(10)] == [16] * 10


def test_a_failed_assertion_keeps_later_updates_from_happening():
    v = tf.Variable(0)

    @tf.function
    def store(x):
        tf.debugging.assert_non_negative(x, "a count")
        v.assign(x)

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"a count.*-2"):
        store(tf.constant(-2))
    assert v == 0


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_a_custom_gradient_reaches_variables(wrap):
    w = tf.Variable(3.0)

    @tf.custom_gradient
    def scale(x):
        return x * w, lambda dy, variables: (dy * 7, [dy * x * 10])

    x = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = wrap(scale)(x)
    assert (y, *tape.gradient(y, [x, w])) == (6, 7, 20)


def test_a_long_array_keeps_its_earlier_versions():
    @tf.function
    def fill(n):
        empty = tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[]).write(0, -1)
        full = tf.while_loop(lambda i, _: i < n, lambda i, a: (i + 1, a.write(i, i)), (0, empty))
        return full[1].stack(), empty.stack()

    full, empty = fill(tf.constant(600))
    assert full.numpy().tolist() == list(range(600))
    assert empty.numpy().tolist() == [-1]


def test_a_tape_in_a_graph_sees_through_set_shape():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32, [None])
        with tf.GradientTape() as tape:
            tape.watch(x)
            doubled = x * 2
            doubled.set_shape([2])
            y = doubled * doubled
        assert session.run(tape.gradient(y, x), {x: [1, 2]}).tolist() == [8, 16]


def test_set_shape_keeps_the_name_and_is_checked():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, name="x")
        earlier = x + 1
        x.set_shape([2])
        assert (x.name, x.shape) == ("x:0", [2])
        np.testing.assert_equal(earlier.eval({x: [1, 2]}), [2, 3])
        with pytest.raises(tf.errors.InvalidArgumentError, match="shape"):
            session.run(x * 2, {"x:0": [1, 2, 3]})


def test_the_default_graph_can_be_switched_on_and_reset():
    v1.disable_eager_execution()
    try:
        first = tf.constant(1) + 2
        assert v1.Session().run(first) == 3
        v1.reset_default_graph()
        with pytest.raises(ValueError, match="not an element"):
            v1.Session().run([tf.no_op(), first])
    finally:
        v1.enable_eager_execution()
        v1.reset_default_graph()
    assert tf.executing_eagerly()


def test_a_signature_or_relaxed_shapes_spare_traces():
    fixed = tf.function(tf.reduce_sum, input_signature=[tf.TensorSpec([None])])
    relaxed = tf.function(tf.reduce_sum, reduce_retracing=True)
    for n in range(5):
        assert fixed(tf.ones([n])) == relaxed(tf.ones([n])) == n
    assert [f.experimental_get_tracing_count() for f in (fixed, relaxed)] == [1, 2]
    with pytest.raises(TypeError, match="does not fit"):
        fixed.get_concrete_function()(tf.ones([2, 2]))


def test_nested_control_flow_has_the_second_derivative_of_eager_code():
    def nested(x):
        def inner(n, y):
            return tf.while_loop(lambda j, _: j < n, lambda j, z: (j + 1, tf.sin(z) * x), (0, y))[1]

        def body(i, y):
            return i + 1, tf.cond(i % 2 == 0, lambda: inner(i, y), lambda: y * x)

        return tf.while_loop(lambda i, _: i < 3, body, (0, x))[1]

    def curvature(function):
        return value_and_slope(lambda x: value_and_slope(function, x)[1], tf.constant(0.7))[1]

    expected = pytest.approx(float(curvature(nested)), rel=1e-5)
    assert float(curvature(tf.function(nested))) == expected
    assert float(tf.function(curvature)(nested)) == expected
