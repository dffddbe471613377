"""Tasks in C and tasks in Python, in one cluster."""

import codecs
import contextlib
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cluster_support import environment, free_addresses
from tensorflow.core.protobuf.tensorflow_server_pb2 import ServerDef

import tensorflow as tf

v1 = tf.compat.v1
IN_PYTHON, IN_C = "/job:worker/task:0", "/job:worker/task:1"
LOADERS_PATH = os.pathsep.join(
    str(Path(os.environ[name]).absolute().parent) for name in ("GRPC_LIBRARY", "TRANSPORT_LIBRARY")
)


@pytest.fixture
def spec():
    return {"worker": free_addresses(2), "client": free_addresses(1)}


@pytest.fixture
def c_task(spec, tmp_path):
    """c_task(job, index, *devices, **variables) starts one, and returns it with its first line."""

    def start(job, index, *devices, **variables):
        cluster = tf.train.ClusterSpec(spec).as_cluster_def()
        file = tmp_path / f"{job}-{index}.pb"
        file.write_bytes(
            ServerDef(cluster=cluster, job_name=job, task_index=index).SerializeToString()
        )
        process = subprocess.Popen(
            [os.environ["C_TASK"], file, *devices],
            env=os.environ | {"LD_LIBRARY_PATH": LOADERS_PATH} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        return process, process.stdout.readline().strip()

    with contextlib.ExitStack() as stack:
        yield start


def test_python_trains_with_its_variables_on_a_task_in_c(spec, c_task):
    tf.distribute.Server(spec, "worker", 0)
    process, target = c_task("worker", 1)
    with tf.Graph().as_default():
        with tf.device(IN_C):
            weight = tf.Variable(2.0)
            noise = tf.random.stateless_uniform([3_000_000], [1, 2])
        with tf.device(IN_PYTHON):
            cube = tf.while_loop(lambda n, _: n < 3, lambda n, y: (n + 1, y * weight), [0, 1.0])[1]
            step = v1.train.GradientDescentOptimizer(0.125).minimize(cube)
            doubled = 2 * noise
        with tf.device(IN_C):
            inverse = tf.linalg.inv(tf.zeros([2, 2]) * cube)
        session = v1.Session(target)
    session.run(weight.initializer)
    assert session.run([cube, step]) == [8, None]
    assert session.run(weight) == 0.5
    np.testing.assert_array_equal(
        session.run(doubled), 2 * tf.random.stateless_uniform([3_000_000], [1, 2])
    )
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"on /job:worker/replica:0/task:1"):
        session.run(inverse)
    process.stdin.close()
    assert process.wait(60) == 0
    with pytest.raises(tf.errors.UnavailableError, match="does not answer"):
        session.run(weight)


def test_a_client_in_c_uses_tasks_of_both_kinds(spec, c_task):
    tf.distribute.Server(spec, "worker", 0)
    server, _ = c_task("worker", 1)
    client, result = c_task("client", 0, IN_PYTHON, IN_C, IN_PYTHON)
    assert (result, client.wait(60)) == ("256", 0)
    server.send_signal(signal.SIGSTOP)
    _, result = c_task("client", 0, IN_C, TF_CLUSTER_START_SECONDS="0")
    assert result.startswith("error 14: ")
    assert "/job:worker/replica:0/task:1" in result


def test_with_tls_only_signed_peers_get_in(spec, c_task, authority, monkeypatch):
    own = authority.issue("in c")
    own.private_key.write_bytes(
        codecs.BOM_UTF8 + own.private_key.read_bytes().replace(b"\n", b"\r\n")
    )
    files = environment(own)
    tf.distribute.Server(spec, "worker", 0, tls=authority.issue("in python"))
    _, target = c_task("worker", 1, **files)
    assert c_task("client", 0, IN_PYTHON, IN_C, **files)[1] == "16"
    monkeypatch.setenv("TF_CLUSTER_START_SECONDS", "0")
    assert "TLS" in c_task("client", 0, IN_PYTHON)[1]
    with pytest.raises(tf.errors.UnavailableError, match="TLS"):
        v1.Session(target)
    key = own.private_key.read_text()
    _, refusal = c_task("client", 0, IN_C, **files | {"TF_TLS_PRIVATE_KEY": key})
    assert refusal.endswith("TF_TLS_PRIVATE_KEY must be the name of a file, not its contents.")


def test_without_the_library_the_error_says_what_to_install(c_task):
    _, said = c_task("worker", 1, LD_LIBRARY_PATH="")
    assert said.startswith("error 9: clusters need libtensorflow_grpc.so.1")
    assert "conda-forge's libgrpc" in said
