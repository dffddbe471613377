"""Rewritten code does on tensors, and on Python values, what the original does on Python values."""

import pytest

import tensorflow as tf


def collatz(n):
    steps = 0
    while n > 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def early_returns(n):
    if n < 2:
        return n
    if n > 3 and not n == 7:  # noqa: SIM201
        if n == 4 or n == 9:
            return -n
        n += 10
    return n * 2


def jumps(n):
    total = 0
    for i in range(n):
        if i == 1:
            continue
        for j in range(3):
            total += i * j
        if total > 20:
            break
    else:
        total += 100
    return total


def breaks_a_python_loop(n):
    found = -1
    for i in range(5):
        if i >= n:
            found = i
            break
    return found


class Base:
    def __call__(self, n):
        return collatz(n)


class Derived(Base):
    def __call__(self, n, offset=1):
        try:
            if n > 2:
                return super().__call__(n)
        finally:
            offset += 1
        return offset + n


@pytest.mark.parametrize(
    "program", [collatz, early_returns, jumps, breaks_a_python_loop, Derived()]
)
def test_same_results(program):
    traced = tf.function(program)
    for n in 0, 2, 4, 7, 11:
        assert int(traced(tf.constant(n))) == int(traced(n)) == program(n)
    assert traced.experimental_get_tracing_count() == 6


def test_effects_and_gradients_pass_through_a_loop_over_rows():
    w, rounds = tf.Variable(2.0), tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def horner(coefficients):
        y = 0.0
        for c in coefficients:
            y = y * w + c
            rounds.assign_add(1)
        return y

    with tf.GradientTape() as tape:
        y = horner([1.0, 0.0, 3.0, 5.0])
    assert (y, tape.gradient(y, w), rounds) == (19, 15, 4)


def test_the_test_of_a_while_runs_once_for_each_round():
    v = tf.Variable(0)

    @tf.function
    def count():
        while v.assign_add(1) < 3:
            pass
        return v

    assert [count(), count()] == [3, 4]


def returns_in_a_loop(n):
    for i in tf.range(n):
        if i > 1:
            return i
    return n


def assigns_in_one_branch(n):
    if n > 0:
        half = n // 2
    return half


@pytest.mark.parametrize(
    ("program", "error", "words"),
    [
        (returns_in_a_loop, TypeError, "break"),
        (assigns_in_one_branch, NameError, "half"),
        (tf.autograph.experimental.do_not_convert(collatz), TypeError, "tf.while_loop"),
    ],
)
def test_what_cannot_be_a_graph_is_an_error(program, error, words):
    with pytest.raises(error, match=words):
        tf.function(program)(tf.constant(3))
    assert tf.executing_eagerly()


def test_a_loop_over_a_dataset_carries_state_and_may_stop():
    @tf.function
    def weigh(dataset):
        total = tf.constant(0, tf.int64)
        for i, x in enumerate(dataset):
            if i > 2:
                break
            total += i * x
        return total

    assert weigh(tf.data.Dataset.range(10, 20)) == 11 + 24


def test_a_loop_that_fills_a_list_is_unrolled():
    @tf.function
    def doubled(x):
        rows = []
        for row in x:
            rows.append(row * 2)
        return rows

    assert [int(row) for row in doubled(tf.constant([1, 2, 3]))] == [2, 4, 6]
