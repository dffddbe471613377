"""Seeds, streams and distributions."""

import numpy as np
import pytest

import tensorflow as tf


@pytest.fixture(autouse=True)
def _no_seed_is_left():
    yield
    tf.random.set_seed(None)


@pytest.mark.parametrize(
    ("state", "words"),
    [  # The known answers that Philox's authors publish.
        ([0, 0, 0], [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ([-1, -1, -1], [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    ],
)
def test_philox(state, words):
    generator = tf.random.Generator.from_state(state, "philox")
    assert generator.uniform_full_int([4], tf.uint32).numpy().tolist() == words


@pytest.mark.parametrize("wrap", [lambda draw: draw, tf.function])
@pytest.mark.parametrize("op_seed", [None, 5])
def test_a_seed_repeats_the_sequence_but_not_the_call(wrap, op_seed):
    draw = wrap(lambda: tf.random.uniform([4], seed=op_seed))
    runs = []
    for _ in range(2):
        tf.random.set_seed(1)
        runs.append([draw().numpy().tolist() for _ in range(2)])
    assert runs[0] == runs[1]
    assert runs[0][0] != runs[0][1]


@pytest.mark.parametrize("wrap", [lambda draw: draw, tf.function])
def test_without_a_seed_every_draw_differs(wrap):
    draw = wrap(lambda: [tf.random.normal([4]), tf.random.normal([4])])
    assert len({x.numpy().tobytes() for _ in range(2) for x in draw()}) == 4


@pytest.mark.parametrize("dtype", [tf.float32, tf.float64])
@pytest.mark.parametrize(
    ("draw", "mean", "deviation", "bound"),
    [
        (tf.random.stateless_uniform, 0.5, 12**-0.5, 1),
        (tf.random.stateless_normal, 0, 1, 6),
        (tf.random.stateless_truncated_normal, 0, 0.8796, 2),
    ],
)
def test_distributions(draw, mean, deviation, bound, dtype):
    x = draw([50001], [1, 2], dtype=dtype).numpy()
    assert (x.mean(), x.std()) == pytest.approx((mean, deviation), abs=0.015)
    assert np.abs(x).max() < bound
    # A shorter draw is split among threads in another way.
    np.testing.assert_array_equal(draw([30003], [1, 2], dtype=dtype), x[:30003])


def test_categorical_follows_the_logits():
    classes = tf.random.stateless_categorical([[0, -np.inf, np.log(3)]], 10000, [1, 2])
    assert np.bincount(classes[0]) / 10000 == pytest.approx([0.25, 0, 0.75], abs=0.015)


def test_shuffle_keeps_rows_whole():
    rows = np.arange(40).reshape(20, 2).tolist()
    shuffled = tf.random.shuffle(rows, seed=1).numpy().tolist()
    assert shuffled != rows
    assert sorted(shuffled) == rows


def test_a_generator_goes_on_in_a_function_and_from_a_copy():
    generator = tf.random.Generator.from_seed(1)
    copy = tf.random.Generator(generator)
    draw = tf.function(lambda: [generator.normal([2]), generator.normal([2])])
    np.testing.assert_array_equal(draw() + draw(), [copy.normal([2]) for _ in range(4)])
