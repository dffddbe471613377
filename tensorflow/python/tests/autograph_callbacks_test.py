"""AutoGraph applies to the functions that datasets and `tf.map_fn` trace."""

import pytest

import tensorflow as tf

Dataset = tf.data.Dataset


def collatz(n):
    if n % 2 == 0:
        return n // 2
    return 3 * n + 1


def is_small(n):
    return n < 2 or n == 3


def add_if_odd(total, n):
    if n % 2 == 1:
        total += n
    return total


ZERO = tf.constant(0, tf.int64)


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (lambda d: d.map(collatz), [0, 4, 1, 10]),
        (lambda d: d.map(collatz, num_parallel_calls=2), [0, 4, 1, 10]),
        (lambda d: d.filter(is_small), [0, 1, 3]),
        (lambda d: d.take_while(is_small), [0, 1]),
        (lambda d: d.flat_map(lambda n: Dataset.range(collatz(n) % 3)), [0, 0, 0]),
        (lambda d: d.interleave(lambda n: Dataset.range(collatz(n) % 3), 2), [0, 0, 0]),
        (lambda d: [d.reduce(ZERO, add_if_odd)], [4]),
        (lambda d: tf.function(lambda: tf.map_fn(collatz, tf.range(4)))(), [0, 4, 1, 10]),
    ],
)
def test_a_function_may_branch_on_a_tensor(use, expected):
    assert [int(x) for x in use(Dataset.range(4))] == expected


def test_it_applies_in_a_graph_too():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        assert session.run(tf.map_fn(collatz, tf.range(3))).tolist() == [0, 4, 1]


@pytest.mark.parametrize(
    "call",
    [
        tf.function(lambda: tf.map_fn(collatz, tf.range(4)), autograph=False),
        lambda: Dataset.range(4).map(tf.autograph.experimental.do_not_convert(collatz)),
    ],
)
def test_it_can_be_turned_off(call):
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError):
        call()
