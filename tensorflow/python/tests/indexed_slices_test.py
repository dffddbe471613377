"""The gradient of a gather holds only the rows that were read."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf

v1 = tf.compat.v1
TABLE = np.arange(8, dtype=np.float32).reshape(4, 2)


def gradient(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x)


def dense(rows):
    return tf.convert_to_tensor(rows).numpy().tolist()


WAYS = {
    "eager": gradient,
    "tape in a function": lambda f, x: tf.function(lambda: gradient(f, x))(),
    "function under a tape": lambda f, x: gradient(tf.function(f), x),
    "tf.gradients": lambda f, x: tf.function(lambda: tf.gradients(f(x), x)[0])(),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("make", [tf.Variable, tf.constant])
def test_the_gradient_has_the_rows_that_were_read(way, make):
    rows = WAYS[way](lambda x: tf.gather(x, [[1, 3], [1, 0]]) ** 2, make(TABLE))
    assert isinstance(rows, tf.IndexedSlices)
    assert rows.indices.numpy().tolist() == [1, 3, 1, 0]
    assert rows.values.numpy().tolist() == (2 * TABLE[[1, 3, 1, 0]]).tolist()
    assert (rows.dense_shape.dtype, rows.shape, rows.dtype) == (tf.int32, [4, 2], tf.float32)
    assert dense(rows) == [[0, 2], [8, 12], [0, 0], [12, 14]]


@pytest.mark.parametrize(
    ("function", "is_sparse", "counts"),
    [
        (lambda x: tf.gather(x, 1), True, [0, 1, 0, 0]),
        (lambda x: tf.gather(x, tf.zeros([0], tf.int32)), True, [0, 0, 0, 0]),
        (lambda x: tf.gather(x, [1]) + tf.gather(x, np.int64([1])), True, [0, 2, 0, 0]),
        (lambda x: tf.gather(tf.cast(tf.identity(x), tf.float64) + 1, [2]), True, [0, 0, 1, 0]),
        (lambda x: tf.gather_nd(x, [[3], [0]]), True, [1, 0, 0, 1]),
        (lambda x: tf.nn.embedding_lookup(x, [2], max_norm=100.0), True, [0, 0, 1, 0]),
        (lambda x: tf.gather(x, [1]) + x, False, [1, 5, 1, 1]),
        (lambda x: tf.gather(x * 3, [1]), False, [0, 3, 0, 0]),
        (lambda x: tf.gather(x, [1], axis=-2), False, [0, 1, 0, 0]),
        (lambda x: tf.boolean_mask(x, [True, False, False, True]), False, [1, 0, 0, 1]),
        (lambda x: tf.repeat(x, [2, 0, 0, 1], 0), False, [2, 0, 0, 1]),
    ],
)
def test_which_gradients_are_sparse(function, is_sparse, counts):
    found = gradient(function, tf.Variable(TABLE))
    assert isinstance(found, tf.IndexedSlices) == is_sparse
    np.testing.assert_allclose(dense(found), [[count, count] for count in counts], atol=1e-6)


@given(st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=1, max_size=4))
def test_several_lookups_add_up(lookups):
    def loss(x):
        return [tf.gather(x, tf.constant(ids, tf.int32)) * (i + 1) for i, ids in enumerate(lookups)]

    wanted = np.zeros_like(TABLE)
    for i, ids in enumerate(lookups):
        np.add.at(wanted, ids, i + 1)
    assert dense(gradient(loss, tf.Variable(TABLE))) == wanted.tolist()


def test_sizes_that_are_unknown_while_tracing():
    table = tf.Variable(TABLE, shape=[None, 2])
    lookup = tf.function(
        lambda ids: gradient(lambda x: tf.gather(x, ids), table),
        input_signature=[tf.TensorSpec(None, tf.int64)],
    )
    table.assign(TABLE[:3])
    assert dense(lookup([[2], [2]])) == [[0, 0], [0, 0], [2, 2]]


def test_through_a_branch_and_a_loop_the_values_are_right():
    @tf.function
    def loss(x):
        total = tf.cond(x[0, 0] < 1, lambda: tf.gather(x, 3), lambda: tf.gather(x, 2))
        for i in tf.range(2):
            total += tf.gather(x, i) * 2
        return total

    assert dense(gradient(loss, tf.Variable(TABLE))) == [[2, 2], [2, 2], [0, 0], [1, 1]]


def test_second_gradients_and_jacobians():
    x = tf.Variable([1.0, 2.0, 3.0])
    second = gradient(lambda x: gradient(lambda x: tf.gather(x, [2, 2]) ** 3, x), x)
    assert dense(second) == [0, 0, 36]
    with tf.GradientTape() as tape:
        y = tf.gather(x, [2, 0])
    assert tape.jacobian(y, x).numpy().tolist() == [[0, 0, 1], [1, 0, 0]]


def test_a_table_in_parts():
    parts = [tf.Variable(TABLE[:2]), tf.Variable(TABLE[2:3])]
    assert tf.nn.embedding_lookup(parts, [[2, 0]]).numpy().tolist() == [[[4, 5], [0, 1]]]
    found = gradient(lambda x: tf.nn.embedding_lookup(x, [2, 1, 2]), parts)
    assert [rows.indices.numpy().tolist() for rows in found] == [[1], [0, 0]]
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.nn.embedding_lookup(parts, [3])
    with pytest.raises(ValueError, match=r"\[1, 2\] rows"):
        tf.nn.embedding_lookup(parts[::-1], [0])


@pytest.mark.parametrize(
    ("function", "values"),
    [
        (lambda rows: -rows, [-3, -4]),
        (tf.identity, [3, 4]),
        (tf.stop_gradient, [3, 4]),
        (tf.function(lambda rows: rows), [3, 4]),
        (lambda rows: tf.cast(rows, tf.int32), [3, 4]),
        (lambda rows: tf.scalar_mul(2, rows), [6, 8]),
        (lambda rows: tf.clip_by_value(rows, 0, 3.5), [3, 3.5]),
        # As in TensorFlow, a norm takes the rows as they are, even if an index repeats.
        (lambda rows: tf.clip_by_norm(rows, 2.5), [1.5, 2]),
        (lambda rows: tf.clip_by_global_norm([rows, None], 2.5)[0][0], [1.5, 2]),
    ],
)
def test_what_leaves_rows_sparse(function, values):
    rows = function(
        tf.IndexedSlices(tf.constant([3.0, 4.0]), tf.constant([1, 1]), tf.constant([3]))
    )
    assert (rows.values.numpy().tolist(), rows.indices.numpy().tolist()) == (values, [1, 1])


def test_other_ops_make_them_dense():
    rows = tf.IndexedSlices(tf.constant([3.0, 4.0]), tf.constant([1, 1]), tf.constant([3]))
    assert tf.is_tensor(rows)
    assert dense(tf.multiply(2, rows)) == dense(tf.add_n([rows, rows])) == [0, 14, 0]
    assert dense(tf.Variable([1.0, 1.0, 1.0]).assign_sub(rows)) == [1, -6, 1]
    with pytest.raises(ValueError, match="dense_shape"):
        dense(tf.IndexedSlices(rows.values, rows.indices))


@pytest.mark.parametrize("dtype", [tf.float16, tf.float32, tf.int64])
def test_a_scatter_applies_each_row_in_turn(dtype):
    table = tf.Variable(tf.cast(TABLE, dtype))
    before = table.read_value()
    table.scatter_sub(tf.IndexedSlices([[1, 2], [3, 4]], [2, 2]))
    table.scatter_mul(tf.IndexedSlices(3, [0, 0]))
    assert (dense(table), dense(before)) == ([[0, 9], [2, 3], [0, -1], [6, 7]], TABLE.tolist())


def test_a_session_fetches_rows_and_the_optimizer_applies_them():
    with tf.Graph().as_default(), v1.Session() as session:
        table = tf.Variable(TABLE)
        optimizer = v1.train.GradientDescentOptimizer(0.5)
        pairs = optimizer.compute_gradients(tf.reduce_sum(tf.gather(table, [3, 3])))
        with tf.control_dependencies([pairs[0][0]]):
            step = optimizer.apply_gradients(pairs)
        session.run(table.initializer)
        rows, _ = session.run([pairs[0][0], step])
        assert [part.tolist() for part in rows] == [[[1, 1], [1, 1]], [3, 3], [4, 2]]
        assert session.run(table).tolist() == [[0, 1], [2, 3], [4, 5], [5, 6]]


def test_the_optimizer_keeps_a_constraint_or_refuses():
    x = tf.Variable([0.5, 3.0], constraint=tf.nn.relu)
    optimizer = v1.train.GradientDescentOptimizer(1.0)
    optimizer.minimize(lambda: tf.reduce_sum(x), var_list=[x])
    assert dense(x) == [0, 2]
    with pytest.raises(RuntimeError, match="constraint"):
        optimizer.minimize(lambda: tf.gather(x, 0), var_list=[x])
