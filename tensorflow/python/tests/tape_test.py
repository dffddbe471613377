import pytest

import tensorflow as tf


def test_only_what_is_watched_has_a_gradient():
    x, unwatched = tf.constant(2.0), tf.constant(3.0)
    v, frozen = tf.Variable(5.0), tf.Variable(7.0, trainable=False)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = x * unwatched * v * frozen
    gradients = tape.gradient(y, {"x": x, "rest": (unwatched, v, frozen)})
    assert (gradients["x"], gradients["rest"]) == (105, (None, 42, None))
    assert tape.gradient(y, frozen, unconnected_gradients="zero") == 0
    assert [id(w) for w in tape.watched_variables()] == [id(v)]


def test_watching_variables_can_be_left_to_the_caller():
    v, w = tf.Variable(2.0), tf.Variable(3.0)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(w)
        y = v * w
    assert tape.gradient(y, [v, w]) == [None, 2]


def test_a_tape_gives_one_gradient():
    v = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = v * v
    assert tape.gradient(y, v) == 4
    with pytest.raises(RuntimeError, match="persistent=True"):
        tape.gradient(y, v)


def test_several_targets_seeds_and_intermediate_sources():
    v = tf.Variable([1.0, 2.0])
    with tf.GradientTape(persistent=True) as tape:
        middle = v * 3
        y = middle * middle
    by_middle, by_v = tape.gradient([y, v], [middle, v], [tf.constant([1.0, 0.0]), None])
    assert (by_middle.numpy().tolist(), by_v.numpy().tolist()) == ([6, 0], [19, 1])
    seeded = tape.gradient({"a": y, "b": middle}, v, {"b": tf.ones([2]), "a": tf.zeros([2])})
    assert seeded.numpy().tolist() == [3, 3]
    with pytest.raises(tf.errors.InvalidArgumentError, match="output gradient"):
        tape.gradient(y, v, tf.ones([3]))


def test_the_gradient_uses_the_value_that_was_read():
    v = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = v * v
        v.assign_add(100.0)
    assert tape.gradient(y, v) == 6


def test_stop_recording_and_reset():
    v = tf.Variable(3.0)
    with tf.GradientTape(persistent=True) as tape:
        forgotten = v * v
        tape.reset()
        with tape.stop_recording():
            hidden = v * v
        y = v * hidden + forgotten
    assert tape.gradient(y, v) == 9


def test_no_gradient_passes_through_integers():
    v = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = tf.cast(tf.cast(v, tf.int32), tf.float32)
    assert tape.gradient(y, v) is None


def test_a_list_of_tensors_converts_differentiably():
    v = tf.Variable(3.0)
    with tf.GradientTape() as tape:
        y = tf.reduce_sum([v, v * v, 1])
    assert tape.gradient(y, v) == 7


def test_only_tensors_can_be_watched():
    with pytest.raises(ValueError, match="float"):
        tf.GradientTape().watch(1.0)
