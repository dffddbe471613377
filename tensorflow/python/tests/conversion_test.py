"""Objects that stand for tensors, and casts and conversions at the limits of each type."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf

INTEGERS = [tf.int8, tf.int16, tf.int32, tf.int64, tf.uint8, tf.uint16, tf.uint32, tf.uint64]
FLOATS = [tf.float16, tf.bfloat16, tf.float32, tf.float64]


class Weight:
    """Like a Keras variable, it can also be read as an array, through which no gradient flows."""

    def __init__(self, value):
        self.value = value

    def __tf_tensor__(self, dtype=None, name=None):
        return tf.convert_to_tensor(self.value, dtype)

    def __array__(self, dtype=None, copy=None):
        return self.value.numpy()


@tf.custom_gradient
def doubled(x):
    return tf.multiply(x, 2), lambda upstream: upstream * 2


@pytest.mark.parametrize(
    "twice",
    [
        lambda w: tf.convert_to_tensor(w) * 2,
        lambda w: tf.multiply(2, w),
        lambda w: tf.constant(2.0, tf.float64) * w,
        lambda w: tf.add(w, w),
        lambda w: tf.concat([w, w], 0),
        lambda w: tf.stack([w, w]),
        lambda w: tf.reduce_sum([[w], [w]]),
        lambda w: tf.cast(w, tf.float32) * 2,
        lambda w: tf.where([True, True], w, 0) * 2,
        lambda w: tf.raw_ops.AddN(inputs=[w, w]),
        tf.function(lambda w: tf.scalar_mul(2, w)),
        doubled,
    ],
)
def test_a_gradient_flows_through_the_tensor_protocol(twice):
    x = tf.constant([1.0, 2.0], tf.float64)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = twice(Weight(x))
    assert tape.gradient(y, x).numpy().tolist() == [2, 2]


def test_the_protocol_gives_shapes_and_is_checked():
    assert tf.zeros([Weight(tf.constant(2)), 3]).shape == [2, 3]
    with pytest.raises(ValueError, match="Expected float32, but got int32"):
        tf.convert_to_tensor(Weight(tf.constant(2)), tf.float32)
    broken = type("Broken", (), {"__tf_tensor__": lambda self, dtype, name: 1.0})
    with pytest.raises(RuntimeError, match=r"Broken\.__tf_tensor__ must return a tensor"):
        tf.square(broken())


def test_a_wrapper_of_a_variable_can_be_a_source():
    weight = Weight(tf.Variable(3.0))
    weight._should_act_as_resource_variable, weight.handle = None, weight.value.handle
    with tf.GradientTape() as tape:
        y = tf.square(weight)
    assert float(tape.gradient(y, weight)) == 6


@pytest.mark.parametrize("source", FLOATS)
def test_saturate_cast_gives_an_infinity_the_nearest_limit(source):
    x = tf.constant([-np.inf, np.inf], source)
    for dtype in FLOATS + INTEGERS:
        low, high = (float(n) for n in tf.saturate_cast(x, dtype).numpy())
        assert low == pytest.approx(max(float(source.min), float(dtype.min)), rel=0.01)
        assert high == pytest.approx(min(float(source.max), float(dtype.max)), rel=0.01)


@given(st.sampled_from(INTEGERS), st.sampled_from(INTEGERS), st.data())
def test_saturate_cast_of_an_integer_never_wraps(source, dtype, data):
    number = data.draw(st.integers(int(source.min), min(int(source.max), 2**63 - 1)))
    found = tf.saturate_cast(tf.constant(number, source), dtype)
    assert int(found) == min(max(number, int(dtype.min)), int(dtype.max))


@given(
    st.sampled_from([tf.float32, tf.float64]),
    st.sampled_from([tf.int8, tf.uint8, tf.int16, tf.uint16]),
    st.lists(st.floats(-(2**20), 2**20, width=32)),
)
def test_a_float_saturates_in_a_narrow_integer(source, dtype, numbers):
    found = tf.cast(tf.constant(numbers, source), dtype).numpy().tolist()
    assert found == [min(max(int(x), dtype.min), dtype.max) for x in numbers]


@pytest.mark.parametrize(
    ("value", "dtype", "error"),
    [
        ([np.array(1.5)], tf.int32, TypeError),
        ([np.array([1]), [2.5]], tf.int64, TypeError),
        ([np.array([2])], tf.bool, TypeError),
        ([np.array([2**40])], tf.int32, ValueError),
    ],
)
def test_arrays_in_a_list_are_neither_cut_nor_wrapped(value, dtype, error):
    with pytest.raises(error, match=dtype.name):
        tf.constant(value, dtype)
    assert (
        tf.convert_to_tensor(value, dtype_hint=dtype).numpy().tolist() == np.array(value).tolist()
    )


@pytest.mark.parametrize(
    ("value", "eagerly", "in_a_graph"),
    [
        ([np.array([1]), [2.5]], tf.float32, tf.float32),
        ([np.array([1], np.float32), [0.1]], tf.float32, tf.float32),
        ([np.array([1.0]), [0.1]], tf.float64, tf.float64),
        ([[0.1], np.array([1.0])], tf.float32, tf.float32),
        ([0.1, np.float64(1)], tf.float32, tf.float32),
        ([np.float16(1), 0.1], tf.float16, tf.float32),
        ([100_000, np.float16(1)], tf.float32, tf.float32),
        ([np.array([1]), np.array([2])], tf.int32, tf.int32),
        ([np.array(1), np.array(2**40)], tf.int64, tf.int64),
        ([np.uint8(1)], tf.int32, tf.uint8),
    ],
)
def test_the_type_of_a_list_that_holds_numpy_numbers(value, eagerly, in_a_graph):
    assert tf.constant(value).dtype == eagerly
    assert tf.make_tensor_proto(value).dtype == in_a_graph.as_datatype_enum
    with tf.Graph().as_default():
        assert tf.constant(value).dtype == in_a_graph
        assert tf.constant(value, name="named").dtype == in_a_graph
        assert tf.compat.v1.constant(value, shape=[2]).dtype == in_a_graph


def test_a_list_with_no_element_is_float32():
    assert tf.constant([np.array([], int)]).dtype == tf.float32
