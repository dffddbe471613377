import copy

import numpy as np
import pytest

import tensorflow as tf


def test_updates_change_neither_the_initial_value_nor_earlier_reads():
    initial = tf.constant([1, 2])
    v = tf.Variable(initial)
    v.assign_add([10, 10])
    read = v.read_value()
    assert v.assign_sub([1, 1]).numpy().tolist() == [10, 11]
    assert v.assign(initial, read_value=False) is None
    v.assign_add(v)
    assert [x.numpy().tolist() for x in (initial, read, v)] == [[1, 2], [11, 12], [2, 4]]


@pytest.mark.parametrize(
    ("update", "error"),
    [
        (lambda v: v.assign([1.0]), ValueError),
        (lambda v: v.assign(tf.constant([1, 2])), ValueError),
        (lambda v: v.assign_add(1.0), tf.errors.InvalidArgumentError),
        (lambda v: v.__iadd__(1.0), RuntimeError),
    ],
)
def test_a_bad_update_changes_nothing(update, error):
    v = tf.Variable([1.0, 2.0])
    with pytest.raises(error):
        update(v)
    assert v.numpy().tolist() == [1, 2]


def test_a_copy_is_a_variable_of_its_own():
    v = tf.Variable(lambda: np.float64(1), trainable=False, name="step")
    other = copy.deepcopy(v)
    v.assign(2)
    assert repr(other) == "<tf.Variable 'step:0' shape=() dtype=float64, numpy=1.0>"
    assert not other.trainable
