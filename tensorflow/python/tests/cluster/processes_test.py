"""Clusters of real processes: training, TLS, and tasks that die."""

import functools
import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from cluster_support import Cluster, environment, free_addresses

import tensorflow as tf
from tensorflow.python.rpc import transport

v1 = tf.compat.v1
EXAMPLES = Path(__file__).parents[4] / "examples"
PS, A, B = "/job:ps/task:0", "/job:worker/task:0", "/job:worker/task:1"
STATED_SECONDS = 10  # In docs/framework/clusters.md.

RUN_EXAMPLE = """
import runpy
del sys.argv[0]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""

# Each worker has a graph of its own, and takes half of the data. Neither waits for the other.
TRAIN_BETWEEN_GRAPHS = """
import json, numpy as np
v1, spec, task, data = tf.compat.v1, json.loads(sys.argv[1]), int(sys.argv[2]), np.load(sys.argv[3])
v1.disable_eager_execution()
server = tf.distribute.Server(spec, "worker", task)
with v1.device(v1.train.replica_device_setter(cluster=spec, worker_device=f"/job:worker/task:{task}")):
    x, y = v1.placeholder(tf.float32, [None, 64]), v1.placeholder(tf.int64, [None])
    hidden = tf.nn.relu(x @ tf.Variable(tf.random.normal([64, 64], stddev=0.2, seed=1)))
    logits = hidden @ tf.Variable(tf.random.normal([64, 10], stddev=0.2, seed=2))
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits))
    steps = v1.train.get_or_create_global_step()
    train = v1.train.GradientDescentOptimizer(0.3).minimize(loss, steps)
session = v1.Session(server.target)
if task == 0:
    session.run(v1.global_variables_initializer())
while not all(session.run([v.is_initialized() for v in v1.global_variables()])):
    pass
rng = np.random.default_rng(task)
for _ in range(300):
    batch = rng.choice(np.arange(300 + task, len(data["y"]), 2), 64)
    session.run(train, {x: data["x"][batch], y: data["y"][batch]})
while session.run(steps) < 600:
    pass
print(np.mean(session.run(logits, {x: data["x"][:300]}).argmax(1) == data["y"][:300]))
"""


def numbers_of(process):
    lines = [process.line(120)]
    while "accuracy" not in lines[-1]:
        lines.append(process.line(120))
    assert process.wait() == 0
    return [float(x) for x in re.findall(r"\d\.\d+", "".join(lines))]


def within_the_stated_time(run):
    with ThreadPoolExecutor() as pool:
        return pool.submit(run).result(STATED_SECONDS)


def test_two_workers_and_a_parameter_server_train_as_one_process_does(spawn):
    cluster = Cluster(spawn, ps=1, worker=2)
    shared = spawn(RUN_EXAMPLE, EXAMPLES / "train_digits_cluster.py", json.dumps(cluster.spec))
    alone = numbers_of(spawn(RUN_EXAMPLE, EXAMPLES / "train_digits.py"))
    assert alone[-1] >= 0.95
    assert numbers_of(shared) == pytest.approx(alone, abs=0.001)


def test_workers_with_graphs_of_their_own_share_a_parameter_server(spawn, tmp_path):
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    np.savez(tmp_path / "digits.npz", x=pixels[order] / 16, y=labels[order])
    cluster = Cluster(spawn)
    cluster.spec = {"ps": free_addresses(1), "worker": free_addresses(2)}
    arguments = [(json.dumps(cluster.spec), task, tmp_path / "digits.npz") for task in (0, 1)]
    workers = [spawn(TRAIN_BETWEEN_GRAPHS, *each) for each in arguments]
    cluster.start("ps", 0)  # The others wait for it.
    assert [float(worker.line(120)) > 0.93 for worker in workers] == [True, True]
    assert [worker.wait() for worker in workers] == [0, 0]


def test_servers_that_know_no_others_take_the_places_that_they_are_given(spawn):
    process = spawn("""
servers = [tf.distribute.Server.create_local_server() for _ in range(2)]
tf.config.experimental_connect_to_host([server.target for server in servers])
with tf.device("/job:worker/task:0"):
    v = tf.Variable(2)
with tf.device("/job:worker/task:1"):
    power = tf.function(lambda: tf.while_loop(lambda y: y < 20, lambda y: [y * v], [v + 0]))
    print(v.device, int(power()[0]))
""")
    assert process.line() == "/job:worker/replica:0/task:0/device:CPU:0 32"
    assert process.wait() == 0


@pytest.fixture
def running(spawn):
    """A cluster and a session on it, in which a worker counts on the parameter server."""
    cluster = Cluster(spawn, ps=1, worker=2)
    with tf.Graph().as_default():
        with tf.device(PS):
            cluster.count = tf.Variable(0)
        with tf.device(B):
            cluster.next = cluster.count + 1
            cluster.endless = tf.while_loop(
                lambda n: n >= 0, lambda _: [cluster.count.assign_add(1)], [0]
            )
        cluster.session = v1.Session(cluster.target("worker", 0))
    cluster.session.run(cluster.count.initializer)
    assert cluster.session.run(cluster.next) == 1
    return cluster


def start_counting(cluster):
    """Returns the future of a run that is under way, and never ends by itself."""
    before = cluster.session.run(cluster.count)
    future = ThreadPoolExecutor().submit(cluster.session.run, cluster.endless)
    while cluster.session.run(cluster.count) < before + 2:
        assert not future.done(), future.result()
    return future


def test_a_killed_task_is_unavailable_and_serves_again_once_restarted(running):
    for task, name in {("worker", 1): "worker/replica:0/task:1", ("ps", 0): "ps/"}.items():
        counting = start_counting(running)
        running.tasks[task].kill()
        with pytest.raises(tf.errors.UnavailableError, match=f"/job:{name}.* does not answer"):
            counting.result(STATED_SECONDS)
        with pytest.raises(tf.errors.UnavailableError, match=running.spec[task[0]][task[1]]):
            within_the_stated_time(lambda: running.session.run(running.next))
        running.start(*task).line()
    with pytest.raises(tf.errors.FailedPreconditionError, match="has no value"):
        running.session.run(running.next)
    running.session.run(running.count.initializer)
    assert running.session.run(running.next) == 1


def test_a_frozen_task_is_unavailable_within_the_stated_time(running):
    idle = v1.Session(running.target("worker", 0), running.session.graph)
    idle.run(running.next)
    counting = start_counting(running)
    running.tasks["ps", 0].freeze()
    later = ThreadPoolExecutor().submit(idle.run, running.next)
    with pytest.raises(tf.errors.UnavailableError, match="/job:ps/"):
        counting.result(STATED_SECONDS)
    with pytest.raises(tf.errors.UnavailableError, match="/job:ps/"):
        later.result(1 + STATED_SECONDS / 10)
    running.tasks["ps", 0].thaw()
    assert idle.run(running.next) > 1


def test_a_busy_interpreter_is_not_taken_for_dead(spawn):
    spec = {"worker": free_addresses(1)}
    server = spawn(
        "import ctypes, json\n"
        "server = tf.distribute.Server(json.loads(sys.argv[1]))\n"
        "with tf.Graph().as_default(): tf.compat.v1.Session(server.target).run(tf.square(2))\n"
        "print(); ctypes.PyDLL(None).sleep(int(sys.argv[2])); server.join()",  # It keeps the GIL.
        json.dumps(spec),
        transport.PING_SECONDS + transport.SILENCE_SECONDS + 1,
    )
    server.line()
    with pytest.MonkeyPatch.context() as patch, tf.Graph().as_default():
        patch.setenv("TF_CLUSTER_START_SECONDS", "0")
        assert v1.Session(f"grpc://{spec['worker'][0]}").run(tf.square(3)) == 9


def test_a_task_that_never_starts_is_unavailable(monkeypatch):
    target = f"grpc://{free_addresses(1)[0]}"
    monkeypatch.setenv("TF_CLUSTER_START_SECONDS", "0.2")
    with pytest.raises(tf.errors.UnavailableError, match="does not answer"):
        within_the_stated_time(lambda: v1.Session(target))
    monkeypatch.setenv("TF_CLUSTER_START_SECONDS", "soon")
    with pytest.raises(tf.errors.InvalidArgumentError, match="must be a number"):
        v1.Session(target)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_remote_work_ends_with_its_client(spawn, number):
    cluster = Cluster(spawn, ps=1)
    build = (
        "count = tf.Variable(0, name='count')\n"
        "loop = tf.while_loop(lambda n: n >= 0, lambda _: [count.assign_add(1) * 0], [0])\n"
    )
    client = spawn(
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"tf.compat.v1.disable_eager_execution()\n{build}"
        "session = tf.compat.v1.Session(sys.argv[1]); session.run(count.initializer); print()\n"
        "try: session.run(loop)\n"
        "except KeyboardInterrupt: sys.exit(130)",
        cluster.target("ps", 0),
    )
    client.line()
    with tf.Graph().as_default():
        read = functools.partial(
            v1.Session(cluster.target("ps", 0)).run, tf.Variable(0, name="count")
        )
    while read() == 0:
        pass
    client.send_signal(number)
    assert client.wait() == (130 if number == signal.SIGINT else -number)
    for _ in range(100):
        before = read()
        threading.Event().wait(0.1)
        if read() == before:
            return
    pytest.fail("the loop is still running")


def test_with_tls_only_signed_clients_get_in(spawn, authority, monkeypatch):
    files = environment(authority.issue("task"))
    cluster = Cluster(functools.partial(spawn, env=files), worker=2)
    with tf.Graph().as_default():
        with tf.device(B):
            square = tf.square(v1.placeholder_with_default(3, []))
        target = cluster.target("worker", 0)
        assert v1.Session(target, tls=authority.issue("client")).run(square + 1) == 10
        monkeypatch.setenv("TF_CLUSTER_START_SECONDS", "0")
        with pytest.raises(tf.errors.UnavailableError, match="TLS"):
            v1.Session(target)
