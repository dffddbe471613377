"""The assertions of tf.test.TestCase pass and fail when they should."""

import os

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
