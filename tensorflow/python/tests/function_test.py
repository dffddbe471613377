import collections
import gc
import weakref

import numpy as np
import pytest

import tensorflow as tf


def test_python_runs_once_for_each_signature():
    seen = []

    @tf.function
    def scale(x, factor=2):
        seen.append(tf.executing_eagerly())
        return x * factor

    assert [scale(tf.constant(1.0)), scale(tf.constant(4.0)), scale(np.float32(5))] == [2, 8, 10]
    assert seen == [False]
    assert scale(tf.constant(1)).dtype == tf.int32
    assert scale(tf.ones([2])).shape == [2]
    assert [float(1 / scale(tf.constant(1.0), z)) for z in (0.0, -0.0)] == [np.inf, -np.inf]
    assert scale.experimental_get_tracing_count() == len(seen) == 5


def test_nests_go_in_and_come_out():
    Pair = collections.namedtuple("Pair", "first second")

    @tf.function
    def mix(pair, *, table):
        return {"z": Pair(pair.second - table["b"], None), "a": [table["a"], 7]}

    pair, one, two = Pair(None, tf.constant(10)), tf.constant(1), tf.constant(2)
    for table in {"a": one, "b": two}, {"b": two, "a": one}:
        result = mix(pair, table=table)
        assert result == {"z": Pair(8, None), "a": [1, 7]}
        assert isinstance(result["a"][1], tf.Tensor)


@pytest.mark.parametrize("size", [1, 100_000])
def test_updates_keep_their_order_and_run_unasked(size):
    v, log = tf.Variable(tf.ones([size])), tf.Variable(0.0)
    double = tf.function(lambda w: w.assign(w * 2, read_value=False))

    @tf.function
    def step(alias):
        before = tf.reduce_max(v)
        v.assign(tf.fill([size], 3.0))
        double(alias)
        middle = tf.reduce_min(v)
        alias.assign_sub(tf.fill([size], 5.0))
        log.assign_add(1.0)
        return before, middle

    for _ in range(20):
        assert step(v) == (1, 6)
    assert log == 20


def test_each_variable_argument_is_its_own():
    bump = tf.function(lambda v: v.assign_add(1))
    for start in range(5):
        assert bump(tf.Variable(start)) == start + 1


def test_a_tape_outside_sees_arguments_captures_and_variables_twice_over():
    x, captured, v = tf.constant(2.0), tf.constant(3.0), tf.Variable(5.0)
    calls = tf.Variable(0)

    @tf.function
    def f(x):
        calls.assign_add(1)
        return x**3 * captured * v

    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape() as inner:
            inner.watch([x, captured])
            y = f(x)
        gradients = inner.gradient(y, [x, captured, v])
    assert gradients == [180, 40, 24]
    assert outer.gradient(gradients[0], x) == 180
    assert calls == 1


def test_an_inner_function_may_close_over_the_outer_ones_tensors():
    outer = tf.function(lambda x: tf.function(lambda y: x * y)(x + 1))
    assert [outer(tf.constant(3)), outer(tf.constant(4))] == [12, 20]


class Counter:
    count = None

    @tf.function
    def __call__(self):
        if self.count is None:
            self.count = tf.Variable(tf.ones([]) * 10)
        return self.count.assign_add(1)


def test_each_instance_may_create_variables_in_its_first_call():
    a, b = Counter(), Counter()
    assert [a(), a(), b(), Counter()()] == [11, 12, 11, 11]
    gone = weakref.ref(a)
    del a
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (lambda x: tf.Variable(1.0), ValueError, "created once"),
        (lambda x: tf.Variable(x), ValueError, "arguments"),
        (lambda x: bool(x), tf.errors.OperatorNotAllowedInGraphError, "tf.cond"),
        (lambda x: x.numpy(), AttributeError, "symbolic"),
        (lambda x: x + tf.ones([3]), ValueError, "Incompatible shapes"),
        (lambda x: x + tf.ones([2], tf.int32), TypeError, "int32"),
        (lambda x: object(), TypeError, "object"),
        (lambda x: 1 // tf.cast(x - 1, tf.int32), tf.errors.InvalidArgumentError, "FloorDiv"),
    ],
)
def test_failures_leave_eager_mode_intact(body, error, words):
    with pytest.raises(error, match=words):
        tf.function(body)(tf.ones([2]))
    assert tf.executing_eagerly()


def test_a_leaked_symbolic_tensor_is_refused():
    leaked = []
    tf.function(leaked.append)(tf.constant(1.0))
    with pytest.raises(TypeError, match="out of scope"):
        leaked[0] + 1
    with pytest.raises(tf.errors.InaccessibleTensorError, match="out of scope"):
        tf.function(lambda: leaked[0])()
