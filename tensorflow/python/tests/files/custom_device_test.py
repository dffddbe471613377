"""The example's custom device, which Python loads from its shared library."""

import ctypes
from pathlib import Path

import numpy as np
import pytest

import tensorflow as tf

EXAMPLES = Path(__file__).parents[4] / "examples"
LIBRARY = EXAMPLES / "custom_device" / "column_device.so"
NAME = "/device:COLUMNS:0"
COLUMNS, CPU = (f"/job:localhost/replica:0/task:0/device:{kind}:0" for kind in ("COLUMNS", "CPU"))
VALUES = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.fixture(scope="module")
def x():
    tf.experimental.register_custom_device(LIBRARY, NAME)
    with tf.device(NAME):
        return tf.constant(VALUES)


def test_ops_follow_the_scope_and_their_inputs(x):
    kernels_run = ctypes.CDLL(str(LIBRARY)).ColumnDeviceKernelsRun
    before = kernels_run()
    y = x * x + x
    assert kernels_run() == before + 2
    assert (x.device, y.device, y.shape, y.dtype) == (COLUMNS, COLUMNS, [2, 3], tf.float32)
    np.testing.assert_array_equal(y, VALUES * VALUES + VALUES)
    product = tf.matmul(x, x, transpose_b=True)
    assert (product.device, product.numpy().tolist()) == (COLUMNS, [[5, 14], [14, 50]])
    with tf.device("/CPU:0"):
        assert (x + 1).device == CPU
    assert (tf.ones([2, 2]) + 1).device == CPU
    assert "[3., 4., 5.]" in repr(x)


def test_ops_with_lists_strings_and_errors_pass_through_it(x):
    left, right = tf.split(tf.concat([x, x], 1), 2, 1)
    assert (left.device, right.numpy().tolist()) == (COLUMNS, VALUES.tolist())
    with tf.device(NAME):
        assert tf.strings.join(["a", "b"]).numpy() == b"ab"
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"on /job:\S+COLUMNS:0: .*invertible"):
        tf.linalg.inv(x[:, :2] * 0)


def test_a_model_trains_on_it(x):
    weights = tf.Variable(x)

    @tf.function
    def loss_of(inputs):
        return tf.reduce_sum(tf.square(weights * inputs + x))

    for compute in (loss_of, loss_of.python_function):
        with tf.device(NAME), tf.GradientTape() as tape:
            tape.watch(x)
            loss = compute(x)
        by_weights, by_x = tape.gradient(loss, [weights, x])
        inner = 2 * (VALUES * VALUES + VALUES)
        np.testing.assert_array_equal(by_weights, inner * VALUES)
        np.testing.assert_array_equal(by_x, inner * (VALUES + 1))
    weights.assign_sub(x)
    assert (weights.device, weights.numpy().sum()) == (CPU, 0)


def test_its_tensors_go_wherever_others_do(x, tmp_path):
    assert [row.numpy().sum() for row in tf.data.Dataset.from_tensor_slices(x)] == [3, 12]
    with tf.Graph().as_default():
        assert tf.compat.v1.Session().run(tf.reduce_sum(x)) == 15
    assert tf.io.parse_tensor(tf.io.serialize_tensor(x), tf.float32).numpy().sum() == 15
    assert float(x[1, 2]) == tf.py_function(np.max, [x], tf.float32) == 5


def test_what_cannot_be_registered_is_refused(x, tmp_path):
    register = tf.experimental.register_custom_device
    with pytest.raises(FileNotFoundError):
        register(tmp_path / "absent.so", "/device:OTHER:0")
    with pytest.raises(tf.errors.NotFoundError, match="exports no C function TFE_InitCustomDevice"):
        register(EXAMPLES / "filesystem_plugin" / "memory_plugin.so", "/device:OTHER:0")
    with pytest.raises(tf.errors.AlreadyExistsError, match="registered already"):
        register(LIBRARY, NAME)
    with pytest.raises(tf.errors.InvalidArgumentError, match="cannot read 'COLUMNS'"):
        register(LIBRARY, "COLUMNS")
