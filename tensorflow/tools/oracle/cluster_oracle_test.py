"""One program on a cluster of the original's servers, and on one of ours."""

import subprocess
import sys
from pathlib import Path

import pytest
from original import run_original

import tensorflow as tf

EXAMPLES = Path(__file__).parents[3] / "examples"

PROGRAM = """
import socket, sys
sys.path[:0] = sys.argv[1:]
import tensorflow as tf, train_digits, train_digits_cluster

def free():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"localhost:{listener.getsockname()[1]}"

spec = tf.train.ClusterSpec({"ps": [free()], "worker": [free(), free()]})
servers = [tf.distribute.Server(spec, job, task) for job in spec.jobs for task in spec.task_indices(job)]
v1 = tf.compat.v1
with tf.Graph().as_default(), v1.device(v1.train.replica_device_setter(cluster=spec)):
    v = tf.Variable(2.0, name="v")
    with tf.device("/task:1"):
        cube = tf.while_loop(lambda n, _: n < 3, lambda n, y: (n + 1, y * v), [0, 1.0])[1]
    step = v1.train.GradientDescentOptimizer(0.125).minimize(cube)
    print(v.device, cube.device, servers[2].server_def.task_index)
    v1.Session(servers[1].target).run(v.initializer)
    other = v1.Session(servers[2].target)
    print(other.run(cube), other.run(step), other.run(v))
    v1.Session.reset(servers[1].target)
    try:
        v1.Session(servers[1].target).run(v)
    except tf.errors.OpError as error:
        print(type(error).__name__)

sparse = tf.train.ClusterSpec({"a": {2: "c:3", 0: "b:2"}, "e": []})
print(sparse, sparse.job_tasks("a"), sparse.num_tasks("a"), bool(sparse), sparse.as_cluster_def())
tf.config.experimental_connect_to_cluster(spec)
with tf.device("/job:ps"):
    print(tf.Variable(1).device)
print("--")
train_digits.EPOCHS = 5
train_digits.main(lambda rng: train_digits_cluster.SharedNetwork(rng, 2))
"""


def test_the_same_program_gives_the_same_results():
    root = Path(tf.__file__).parents[1]
    ours = subprocess.check_output([sys.executable, "-c", PROGRAM, EXAMPLES, root], text=True)
    facts, curves = zip(
        *(x.split("--") for x in (ours, run_original("-c", PROGRAM, EXAMPLES))), strict=True
    )
    assert facts[0] == facts[1]
    mine, theirs = ([float(line.split()[-1]) for line in x.strip().splitlines()] for x in curves)
    assert len(theirs) == 2
    assert mine == pytest.approx(theirs, abs=0.005)
