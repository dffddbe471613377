"""Threads, fork, shutdown and packaging."""

import importlib.metadata
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tensorflow as tf
from tensorflow.python import _native

ROOT = str(Path(tf.__file__).absolute().parents[1])


def run(code, **environment):
    paths = os.pathsep.join([ROOT, *sys.path])
    program = "import os, threading, tensorflow as tf\n" + textwrap.dedent(code)
    result = subprocess.run(
        [sys.executable, "-c", program],
        env={**os.environ, "PYTHONPATH": paths, **environment},
        cwd=os.sep,
        capture_output=True,
        text=True,
        timeout=50 * int(os.environ.get("EMULATION_SLOWDOWN", "1")),
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_one_budget_covers_executor_kernels_and_blas():
    code = """
        before = len(os.listdir("/proc/self/task"))
        x = tf.ones([300, 300])
        tf.function(lambda: [x @ x, tf.exp(x), tf.reduce_sum(x)])()
        print(before, len(os.listdir("/proc/self/task")) - before)
        try:
            tf.config.threading.set_intra_op_parallelism_threads(5)
        except RuntimeError:
            print("fixed")
    """
    idle = "2" if "EMULATION_SLOWDOWN" in os.environ else "1"  # qemu has a thread of its own.
    assert run(code, TF_NUM_INTRAOP_THREADS="3", OPENBLAS_NUM_THREADS="1") == [idle, "2", "fixed"]


def test_fork_and_exit_while_another_thread_computes():
    code = """
        v = tf.Variable(tf.zeros([200, 200]))
        step = tf.function(lambda: v.assign_add(tf.ones([200, 200]) @ tf.ones([200, 200]) / 200))
        step()
        def work():
            while True:
                step()
        threading.Thread(target=work, daemon=True).start()
        for _ in range(5):
            if os.fork() == 0:
                value = step()
                os._exit(int(tf.reduce_min(value) != tf.reduce_max(value)))
            print(os.wait()[1])
    """
    assert run(code, TF_NUM_INTRAOP_THREADS="2") == ["0"] * 5


def test_exit_in_the_middle_of_a_daemon_threads_product():
    code = """
        x = tf.ones([400 if "EMULATION_SLOWDOWN" in os.environ else 2500] * 2)
        thread = threading.Thread(target=lambda: x @ x, daemon=True)
        thread.start()
        thread.join(0.02)
        print("exiting")
    """
    assert run(code, TF_NUM_INTRAOP_THREADS="4") == ["exiting"]


def test_heavy_work_releases_the_gil():
    x, go, ran = tf.ones([300, 300]), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now the other thread runs only if this one lets go by itself.
    try:
        thread.start()
        go.set()
        assert any(x @ x is not None and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_share_functions_and_variables_but_not_tapes():
    total, w = tf.Variable(tf.zeros([20_000])), tf.Variable(1.0)
    add = tf.function(lambda x: total.assign_add(tf.fill([20_000], x), read_value=False))

    def work(i):
        with tf.GradientTape() as tape:
            add(tf.constant(1.0))
            y = w * i
        return float(tape.gradient(y, w))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == list(range(200))
    assert set(total.numpy().tolist()) == {200}


def test_a_bad_number_of_threads_is_refused():
    with pytest.raises(ValueError, match="-1"):
        tf.config.threading.set_intra_op_parallelism_threads(-1)


def test_the_version_is_the_level_of_the_api():
    assert tf.__version__ == tf.version.VERSION == tf.compat.v1.__version__ == "2.22.0"


def test_the_runtime_has_the_distributions_version():
    owners = [
        found.version
        for found in importlib.metadata.distributions(path=[ROOT])
        if "\ntensorflow/__init__.py" in "\n" + (found.read_text("RECORD") or "")
    ]
    if owners:
        assert owners == [_native.version()]
    else:
        project = Path("tensorflow/tools/pip_package/pyproject.toml").read_text()
        assert _native.version().startswith(project.split('\nversion = "')[1].split('"')[0])
