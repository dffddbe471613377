"""The assertions of tf.test.TestCase pass and fail when they should."""

import os
import random

import numpy as np
import pytest

import tensorflow as tf


class TestAssertions(tf.test.TestCase):
    def test_equal_values_pass(self):
        self.assertAllEqual([tf.constant(1.0), float("nan")], tf.Variable([1.0, float("nan")]))
        self.assertAllEqual(tf.constant(["a"]), [b"a"])
        self.assertAllClose({"x": tf.constant(1.0, tf.bfloat16)}, {"x": 1.01}, rtol=0.1)

    def test_other_values_and_shapes_fail(self):
        for check in self.assertAllEqual, self.assertAllClose:
            for other in [1.0, 1.01], 1.0, [[1.0, 1.0]]:
                with pytest.raises(AssertionError, match="my words"):
                    check(tf.ones([2]), other, msg="my words")

    def test_evaluate_and_the_folder(self):
        assert self.evaluate({"x": tf.constant([1, 2])})["x"].tolist() == [1, 2]
        folder = self.get_temp_dir()
        assert os.listdir(folder) == []
        self.doCleanups()
        assert not os.path.exists(folder)

    def test_each_test_starts_from_the_same_seeds(self):
        def draw():
            return float(tf.random.uniform([])), np.random.rand(), random.random()

        first = draw()
        self.setUp()
        assert draw() == first

    def test_evaluate_runs_a_graph(self):
        with tf.Graph().as_default():
            assert self.evaluate([tf.constant(1) + 2]) == [3]


X = tf.constant([1.0, 2.0])
ROWS = tf.ragged.constant([[1.0], [2.0, 3.0]])
NAN = float("nan")


@pytest.mark.parametrize(
    ("name", "passing", "failing"),
    [
        ("AllEqual", (tf.constant(["é"]), ["é"]), (tf.constant(["a"]), ["b"])),
        ("AllEqual", (ROWS, [[1], [2, 3]]), (ROWS, [[1, 2], [3]])),
        ("AllClose", ([X, {"a": X[0]}], [[1, 2], {"a": 1}]), ([X, {"a": 1}], [X, {"b": 1}])),
        ("AllClose", ([X, X[0]], ([1, 2], 1)), ([X, X[0]], [X, 2])),
        ("AllClose", ({}, {}), (ROWS, 1.0)),
        ("AllCloseAccordingToType", (tf.cast(X, tf.half), X + 1e-3), (X, X + 1e-3)),
        ("NotAllEqual", (X, [1, 3]), (X, [1, 2])),
        ("NotAllClose", (X, [1, 3]), (X, X + 1e-7)),
        ("Near", (X[0], 1.1, 0.2), (X[0], NAN, 0.2)),
        ("ArrayNear", (X, X + 0.1, 0.2), (X, X + 0.3, 0.2)),
        ("AllGreater", (X, 0), (X, 1)),
        ("AllGreaterEqual", (X, 1), ([NAN], 1)),
        ("AllLess", (X, 3), (X, 2)),
        ("AllLessEqual", (X, 2), (X[1], 1)),
        ("AllInRange", (X, 1, 2), (X, 1, 2, False, True)),
        ("AllInSet", (X, {1, 2, 3}), (X, {1, 3})),
        ("DTypeEqual", (X, np.float32), (X, np.float64)),
        ("ShapeEqual", (np.ones(2), X), (np.ones([2, 1]), X)),
        ("Len", (X, 2), (X, 1)),
        ("Empty", ([],), (X,)),
        ("NotEmpty", (X,), ([],)),
        ("Between", (X[0], 1, 2), (X[0], 2, 3)),
    ],
)
def test_an_assertion_can_pass_and_fail(name, passing, failing):
    check = getattr(tf.test.TestCase(), f"assert{name}")
    check(*passing)
    with pytest.raises(AssertionError):
        check(*failing)


def test_an_expected_error_must_come_and_fit():
    expect = tf.test.TestCase().assertRaisesOpError
    with expect("my words"):
        tf.Assert(False, ["my words"])
    for holds in True, False:
        with pytest.raises(AssertionError), expect(lambda error: "other" in error.message):
            tf.Assert(holds, ["my words"])
