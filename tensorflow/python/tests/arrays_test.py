"""The ops that move elements, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import tensorflow as tf

shapes = arrays.array_shapes(min_dims=1, max_dims=4, min_side=0, max_side=4)
full_shapes = arrays.array_shapes(min_dims=1, max_dims=4, max_side=4)


def numbered(shape, dtype=np.float32):
    return np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)


def assert_same(tensor, expected):
    np.testing.assert_array_equal(np.asarray(tensor), np.asarray(expected), strict=True)


def gradient(function, x):
    """With each element of the result weighted by its own value."""
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tf.convert_to_tensor(tape.gradient(y, x, output_gradients=y))


def uses(x, taken):
    """That gradient, if the result only copies elements of a numbered array."""
    return x * np.bincount(np.ravel(taken).astype(int), minlength=x.size).reshape(x.shape).astype(
        x.dtype
    )


@given(st.data(), shapes)
def test_subscripts(data, shape):
    x, key = numbered(shape), data.draw(arrays.basic_indices(shape, allow_newaxis=True))
    assert_same(tf.constant(x)[key], x[key])
    assert_same(gradient(lambda x: x[key], x), uses(x, x[key]))


@pytest.mark.parametrize("step", [2**63 - 1, -(2**63)])
def test_the_largest_steps(step):
    x = numbered((3, 2))
    assert_same(tf.constant(x)[::step], x[:: max(-9, min(step, 9))])


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64])
@given(st.data(), st.lists(st.sampled_from([1, 2, 3, 16, 35]), min_size=1, max_size=3))
def test_transpose(dtype, data, shape):
    x, perm = numbered(shape, int) % 251, data.draw(st.permutations(range(len(shape))))
    assert_same(tf.transpose(x.astype(dtype), perm), x.astype(dtype).transpose(perm))


def test_tensors_that_several_threads_share():
    x, places = numbered((3, 301, 257)), np.arange(500) * 7 % 257
    assert_same(tf.transpose(x, [2, 0, 1]), x.transpose(2, 0, 1))
    assert_same(tf.transpose(x, [0, 2, 1])[:, ::-1], x.transpose(0, 2, 1)[:, ::-1])
    assert_same(tf.concat([x, x[:, 7:]], 1), np.concatenate([x, x[:, 7:]], 1))
    assert_same(tf.stack([x, -x], -1), np.stack([x, -x], -1))
    for axis in 1, 2:
        assert_same(tf.gather(x, places, axis=axis), x.take(places, axis))


@given(st.data(), full_shapes, arrays.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3))
def test_gather(data, shape, index_shape):
    x, axis = numbered(shape), data.draw(st.integers(-len(shape), len(shape) - 1))
    places = data.draw(
        arrays.arrays(np.int32, index_shape, elements=st.integers(0, shape[axis] - 1))
    )
    taken = x.take(places, axis)
    assert_same(tf.gather(x, places, axis=axis), taken)
    assert_same(gradient(lambda x: tf.gather(x, places, axis=axis), x), uses(x, taken))


@given(st.data(), full_shapes, st.sampled_from(["constant", "reflect", "symmetric"]))
def test_pad(data, shape, mode):
    amounts = [st.integers(0, size - (mode == "reflect")) for size in shape]
    x, paddings = numbered(shape), [data.draw(st.tuples(amount, amount)) for amount in amounts]
    padded = np.pad(x, paddings, mode)
    assert_same(tf.pad(x, paddings, mode), padded)
    assert_same(gradient(lambda x: tf.pad(x, paddings, mode), x), uses(x, padded))


@given(st.data(), shapes)
def test_tile_roll_and_split(data, shape):
    x, axis = numbered(shape), data.draw(st.integers(0, len(shape) - 1))
    multiples = [data.draw(st.integers(0, 2)) for _ in shape]
    assert_same(tf.tile(x, multiples), np.tile(x, multiples))
    shift, cut = data.draw(st.integers(-9, 9)), data.draw(st.integers(0, shape[axis]))
    assert_same(tf.roll(x, shift, axis), np.roll(x, shift, axis))
    parts = tf.split(x, [cut, -1], axis)
    assert_same(parts[1], np.split(x, [cut], axis)[1])
    assert_same(tf.concat(parts, axis), x)


@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 5), st.integers(0, 1))
def test_space_to_batch(size, block, before, more):
    x, paddings = numbered((2, size, 3)), [before, -(size + before) % block + more * block]
    padded = np.pad(x, [(0, 0), paddings, (0, 0)])
    batched = tf.space_to_batch(x, [block], [paddings])
    assert_same(batched, np.concatenate([padded[:, i::block] for i in range(block)]))
    assert_same(tf.batch_to_space(batched, [block], [paddings]), x)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.gather([1, 2], [0, 2]), r"indices\[1\] = 2 is not in \[0, 2\)"),
        (lambda: tf.gather_nd([[1]], [[0, -1]]), "-1 for axis 1"),
        (lambda: tf.scatter_nd([[2**40]], [1], [2]), "does not"),
        (lambda: tf.constant([1])[1], "out of bounds"),
        (lambda: tf.slice([1, 2], [1], [2**63 - 1]), "does not fit"),
        (lambda: tf.tile([1, 2], [2**62]), "too large"),
        (lambda: tf.pad([1], [[2**62, 2**62]]), "too large"),
        (lambda: tf.range(0.0, np.inf), "too long"),
    ],
)
def test_bad_indices_and_sizes(call, words):
    with pytest.raises((tf.errors.InvalidArgumentError, ValueError), match=words):
        call()


def test_sizes_computed_in_a_graph_stay_static():
    @tf.function(input_signature=[tf.TensorSpec([None, 4, 16])])
    def function(x):
        batch, rows, _ = tf.unstack(tf.shape(x))
        heads = tf.reshape(x, [batch, rows, 2, tf.shape(x)[-1] // 2])
        assert heads.shape.as_list() == [None, 4, 2, 8]
        assert tf.zeros(tf.concat([tf.shape(x)[:-1], [5]], 0)).shape.as_list() == [None, 4, 5]
        return heads

    assert function(tf.ones([3, 4, 16])).shape == [3, 4, 2, 8]


def test_names_reach_the_graph():
    with tf.Graph().as_default():
        x = tf.constant(1.0, shape=[2], name="x")
        assert (x.name, x.op.type, tf.stack([x, x], name="both").name) == ("x:0", "Const", "both:0")
