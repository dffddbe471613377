"""Device names and scopes, as far as they need no GPU."""

import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tensorflow as tf
from tensorflow.python.framework import devices

CPU = "/job:localhost/replica:0/task:0/device:CPU:0"


@pytest.fixture
def strict():
    tf.config.set_soft_device_placement(False)
    yield
    tf.config.set_soft_device_placement(True)


@pytest.mark.parametrize("name", ["cpu", "/CPU:0", "/device:CPU:*", "/cpu:0/task:0", CPU])
def test_the_spellings_of_the_cpu(name, strict):
    with tf.device(name):
        assert (tf.ones([3]) + 1).device == tf.Variable(1.0).device == CPU


@pytest.mark.parametrize("name", ["foo", "/foo:0", "/gpu:x", "/cpu:-1", "/cpu:0/gpu:0", "/job:", 3])
def test_bad_names(name):
    with pytest.raises(ValueError, match="/GPU:0"), tf.device(name):
        pass
    assert devices.scope.name == ""


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.sampled_from([*"/:0*", "job:", "task:", "device:", "gpu", "a", "9" * 11])))
def test_a_name_is_refused_or_has_a_stable_long_form(pieces):
    try:
        with tf.device("".join(pieces)):
            long_form = devices.scope.name
    except ValueError:
        return
    with tf.device(long_form):
        assert devices.scope.name == long_form


def test_scopes_merge_and_belong_to_their_thread():
    seen = []
    with tf.device("/job:worker/task:1/gpu:2"), tf.device("CPU:0"):
        assert devices.scope.name == "/job:worker/task:1/device:CPU:0"
        with tf.device(None):
            assert devices.scope.name == ""
        thread = threading.Thread(target=lambda: seen.append(int(tf.add(1, 2))))
        thread.start()
        thread.join()
    assert seen == [3]


def test_an_absent_device_needs_soft_placement(strict):
    x = tf.constant([1.0])
    with tf.device("/GPU:7"):
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"GPU:7.*soft placement is off"):
            x + x
        tf.config.set_soft_device_placement(True)
        assert (x + x).numpy() == 2


def test_another_job_is_never_taken_for_this_process():
    x = tf.constant([1.0])
    with tf.device("/job:other"), pytest.raises(tf.errors.InvalidArgumentError, match="job:other"):
        x + x


def test_a_traced_op_keeps_its_scope():
    @tf.function
    def f(x):
        with tf.device("/cpu:0"):
            y = x + 1
        assert (x.device, y.device) == ("", "/device:CPU:0")
        return y

    assert f(tf.constant(1.0)).numpy() == 2


def test_the_lists_of_devices():
    (cpu,) = tf.config.list_physical_devices("CPU")
    assert cpu == ("/physical_device:CPU:0", "CPU") == tf.config.get_visible_devices()[0]
    assert tf.config.list_logical_devices("CPU") == [("/device:CPU:0", "CPU")]
    assert bool(tf.test.gpu_device_name()) == bool(tf.config.list_physical_devices("GPU"))
    with pytest.raises(ValueError, match="not among"):
        tf.config.set_visible_devices([tf.config.PhysicalDevice("/physical_device:GPU:7", "GPU")])
    with pytest.raises(ValueError, match="GPUs only"):
        tf.config.experimental.set_memory_growth(cpu, True)


def test_placement_is_logged_on_request(capfd):
    x = tf.constant(1.0)
    tf.debugging.set_log_device_placement(True)
    with tf.device("CPU"):
        x * x
    tf.debugging.set_log_device_placement(False)
    x + x
    assert capfd.readouterr().err == f"Executing op Mul in device {CPU}\n"
