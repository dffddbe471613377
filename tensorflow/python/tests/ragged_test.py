"""Ragged tensors against plain Python on nested lists, and what they refuse."""

import random

import numpy as np
import pytest

import tensorflow as tf

const = tf.ragged.constant
ROWS = [[3.0, 1.0, 4.0], [], [5.0, 9.0]]


def nested(rng, depth):
    if depth == 0:
        return rng.randint(-9, 9)
    return [nested(rng, depth - 1) for _ in range(rng.randint(0, 3))]


def random_slice(rng):
    bounds = [rng.choice([None, *range(-4, 5)]) for _ in range(2)]
    return slice(*bounds, rng.choice([None, 1, 2, -1, -3]))


def sliced(items, cuts):
    return [sliced(item, cuts[1:]) for item in items[cuts[0]]] if cuts else items


@pytest.mark.parametrize("seed", range(3))
def test_random_lists_give_what_python_does(seed):
    rng = random.Random(seed)
    for _ in range(15):
        lists, cuts = nested(rng, 3), tuple(random_slice(rng) for _ in range(3))
        x = const(lists, tf.int32, ragged_rank=2)
        assert x.to_list() == lists
        assert x[cuts].to_list() == sliced(lists, cuts)
        assert tf.reduce_sum(x, 2).to_list() == [list(map(sum, row)) for row in lists]
        assert tf.concat([x, x[:, :1]], 1).to_list() == [row + row[:1] for row in lists]
        assert x.merge_dims(1, 2).to_list() == [[v for part in row for v in part] for row in lists]
        again = tf.RaggedTensor.from_tensor(x.to_tensor(), x.nested_row_lengths())
        assert again.to_list() == lists
        np.testing.assert_array_equal(tf.sparse.to_dense(x.to_sparse()), x.to_tensor())


def test_a_function_is_traced_once_for_any_lengths():
    double = tf.function(lambda x: x * 2)
    assert double(const([[1], [2, 3]])).to_list() == [[2], [4, 6]]
    assert double(const([[], [1, 2, 3, 4]])).to_list() == [[], [2, 4, 6, 8]]
    assert double.experimental_get_tracing_count() == 1


def test_gradients_are_ragged():
    x = const(ROWS)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.function(lambda x: tf.map_fn(lambda row: row * tf.reduce_sum(row), x))(x)
    assert tape.gradient(y, x).to_list() == [[16.0] * 3, [], [28.0] * 2]


def test_a_loop_may_change_the_number_of_values():
    @tf.function
    def shorten(x, count):
        for _ in tf.range(count):
            x = x[:, 1:]
        return x

    assert shorten(const(ROWS), tf.constant(2)).to_list() == [[4.0], [], []]


def test_branches_cannot_mix_uniform_and_ragged_rows():
    even = tf.RaggedTensor.from_uniform_row_length([1.0, 2.0, 3.0], 1)
    with pytest.raises(ValueError, match="structures differ"):
        tf.function(lambda p: tf.cond(p, lambda: even, lambda: const(ROWS)))(tf.constant(False))
    with pytest.raises(ValueError, match="loop variable"):
        tf.function(lambda: tf.while_loop(lambda x: False, lambda x: [const(ROWS)], [even]))()


@pytest.mark.parametrize(
    "call",
    [
        tf.nn.softmax,
        lambda x: tf.shape(x)[1:],
        tf.convert_to_tensor,
        tf.Variable,
        tf.math.reduce_euclidean_norm,
        lambda x: tf.matmul(x, x),
        lambda x: tf.stack([x, x]),
        lambda x: tf.add([x], 1.0),
        lambda x: tf.reduce_sum([x]),
        lambda x: tf.gather(x, [0], axis=1),
        lambda x: x + x[None],
        lambda x: tf.data.Dataset.from_tensors(x).padded_batch(1),
    ],
)
def test_what_is_not_supported_says_so(call):
    with pytest.raises(NotImplementedError, match=r"(?i)ragged"):
        call(const(ROWS))


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_rows_of_other_lengths_do_not_meet(wrap):
    add = wrap(lambda x, y: x + y)
    with pytest.raises(tf.errors.InvalidArgumentError, match="same lengths"):
        add(const([[1], [2, 3]]), const([[1, 2], [3]]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="cannot be broadcast"):
        add(const([[1], [2, 3, 4]]), tf.ones([2, 2], tf.int32))


def test_a_session_checks_the_splits_too():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        splits = tf.compat.v1.placeholder(tf.int64, [None])
        dense = tf.RaggedTensor.from_row_splits([1, 2, 3], splits).to_tensor()
        assert session.run(dense, {splits: [0, 1, 3]}).tolist() == [[1, 0], [2, 3]]
        with pytest.raises(tf.errors.InvalidArgumentError, match="all values"):
            session.run(dense, {splits: [0, 1, 2]})


def test_a_pipeline_of_text():
    lines = tf.data.Dataset.from_tensor_slices(["1 2", "", "3"]).map(tf.strings.split)
    batches = lines.map(tf.strings.to_number).ragged_batch(2)
    assert [batch.to_list() for batch in batches] == [[[1.0, 2.0], []], [[3.0]]]
    assert [row.numpy().tolist() for row in batches.unbatch()] == [[1.0, 2.0], [], [3.0]]


def test_a_generator_must_keep_to_its_spec():
    spec = tf.RaggedTensorSpec([2, None], tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not fit"):
        list(tf.data.Dataset.from_generator(lambda: [const(ROWS)], output_signature=spec))


def test_the_shape_has_sizes_only_for_axes_that_are_not_ragged():
    shape = tf.shape(tf.ragged.constant([[[1, 2]], [], []], ragged_rank=1))
    assert (int(shape[0]), int(shape[-1])) == (3, 2)
    with pytest.raises(ValueError, match="no single size"):
        shape[1]
    with pytest.raises(NotImplementedError, match="bounding_shape"):
        tf.zeros(shape)


def test_bincount_counts_all_values_or_each_row():
    rows = tf.ragged.constant([[1, 1, 3], [], [0]])
    assert tf.math.bincount(rows).numpy().tolist() == [1, 2, 0, 1]
    by_row = tf.math.bincount(rows, maxlength=2, axis=-1)
    assert by_row.numpy().tolist() == [[0, 2], [0, 0], [1, 0]]
