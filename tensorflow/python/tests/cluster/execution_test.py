"""Graphs, functions and eager ops over several servers, which share this process."""

import os
import threading

import numpy as np
import pytest
from cluster_support import free_addresses, wait_until
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorflow.core.rpc import worker_pb2 as messages

import tensorflow as tf
from tensorflow.python import commands
from tensorflow.python.distribute.network import SERVICE
from tensorflow.python.rpc.client import Client

v1 = tf.compat.v1
PS, A, B = "/job:ps/task:0", "/job:worker/task:0", "/job:worker/task:1"


@pytest.fixture(scope="module")
def cluster():
    spec = {"ps": free_addresses(1), "worker": free_addresses(2)}
    servers = [
        tf.distribute.Server(spec, *task) for task in (("ps", 0), ("worker", 0), ("worker", 1))
    ]
    workers = [server._worker for server in servers]
    tf.config.experimental_connect_to_cluster(tf.train.ClusterSpec(spec))
    return type("Cluster", (), {"spec": spec, "workers": workers, "target": servers[1].target})


@pytest.fixture
def graph(cluster):
    v1.Session.reset(cluster.target)
    with tf.Graph().as_default() as graph:
        yield graph


def holdings(cluster):
    return sum(commands.end_leases(worker, 600) for worker in cluster.workers)


def test_a_graph_is_cut_by_device_and_joined_by_send_and_receive(cluster, graph):
    x = v1.placeholder(tf.float32, [None, 2])
    with tf.device(PS):
        weights = tf.Variable([[1.0], [2.0]])
    with tf.device(B):
        y = tf.matmul(x, weights)
    z = tf.nn.relu(y)
    session, metadata = v1.Session(cluster.target), v1.RunMetadata()
    session.run(weights.initializer)
    options = v1.RunOptions(output_partition_graphs=True)
    assert session.run(z, {x: [[3, 4], [0, -1]]}, options, metadata).tolist() == [[11], [0]]
    parts = [" ".join(node.op for node in part.node) for part in metadata.partition_graphs]
    assert sorted(parts) == [
        "VarHandleOp ReadVariableOp _Send",
        "_Recv Relu _Send",  # On the target.
        "_Recv _Recv MatMul _Send",
        "_Recv _Send _Recv _Send",  # The client feeds and fetches.
    ]


def test_sessions_share_variables_by_name_until_a_reset(cluster, graph):
    def counter():
        with tf.Graph().as_default(), tf.device(PS):
            count = tf.Variable(0, name="count")
            return v1.Session(cluster.target), count, count.assign_add(1, read_value=False)

    first, count, _ = counter()
    first.run(count.initializer)
    first.close()

    def add():
        session, _, step = counter()
        for _ in range(25):
            session.run(step)

    threads = [threading.Thread(target=add) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    last, count, _ = counter()
    assert last.run(count) == 100
    v1.Session.reset(cluster.target)
    with pytest.raises(tf.errors.FailedPreconditionError, match="on /job:ps/replica:0/task:0"):
        last.run(count)


def test_a_setter_takes_turns_among_the_parameter_servers(cluster, graph):
    setter = v1.train.replica_device_setter(ps_tasks=2, worker_device=B)
    with v1.device(setter):
        variables = [tf.Variable(1.0) for _ in range(3)]
        with tf.device(A):
            variables.append(tf.Variable(1.0))
        total = variables[0] + variables[2]
    assert [v.device for v in variables] == [PS, "/job:ps/task:1", PS, A]
    assert total.device == B
    assert v1.train.replica_device_setter(cluster={"worker": ["a:1"]}) is None
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"unknown device /job:ps/task:1"):
        v1.Session(cluster.target).run(v1.global_variables_initializer())


OPS = [tf.add, tf.subtract, tf.maximum, lambda a, b: tf.tanh(a) * b, lambda a, _: tf.identity(a)]
KINDS = st.sampled_from([*OPS, "read", "write", "constant", "branch", "loop"])
DEVICES = st.sampled_from([PS, A, B, "/job:worker", "/job:localhost", None])
STEPS = st.lists(st.tuples(KINDS, DEVICES, st.integers(0, 99), st.integers(0, 99)), max_size=14)


def program(steps, x, variables, place):
    values = [x]
    for kind, device, i, j in steps:
        a, b, v = values[i % len(values)], values[j % len(values)], variables[i % len(variables)]
        with place(device):
            if kind == "read":
                values.append(v.read_value())
            elif kind == "write":
                v.assign_add(b / 4)
            elif kind == "constant":
                values.append(tf.constant([i / 50, j / 50]))
            elif kind == "branch":
                values.append(tf.cond(a[0] > b[1], lambda: a * v, lambda: a - b))  # noqa: B023
            elif kind == "loop":

                def body(n, y, v=v, b=b, other=(PS, A, B)[j % 3]):
                    with place(other):
                        return n + 1, tf.sin(y * v) + b

                values.append(tf.while_loop(lambda n, _: n < 2, body, [0, a])[1])
            else:
                values.append(kind(a, b))
    return values


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(STEPS, st.sampled_from(["eager", "function", "tape in function", "function in tape"]))
def test_any_placement_gives_what_one_process_does(cluster, steps, mode):
    def outcome(place):
        variables = []
        for number, device in enumerate([PS, B, None]):
            with place(device):
                variables.append(tf.Variable([0.5, -0.25 * number]))

        def forward(x):
            return program(steps, x, variables, place)

        taped = tf.function(forward) if mode == "function in tape" else forward

        def both(x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                values = taped(x)
            zero = tf.UnconnectedGradients.ZERO
            return values + tape.gradient(values[-1], [x, *variables], unconnected_gradients=zero)

        run = {"function": tf.function(forward), "tape in function": tf.function(both)}
        results = [run.get(mode, both)(tf.constant([1.0, 2.0])) for _ in range(2)]
        return np.array([*results[0], *results[1], *(v.numpy() for v in variables)])

    np.testing.assert_allclose(outcome(tf.device), outcome(lambda _: tf.device(None)), 1e-5, 1e-6)


def test_a_session_runs_loops_and_gradients_that_span_tasks(cluster, graph):
    with tf.device(PS):
        v = tf.Variable(2.0)
    with tf.device(B):
        power = tf.while_loop(lambda n, _: n < 3, lambda n, y: (n + 1, y * v), [0, 1.0])[1]
        step = v1.train.GradientDescentOptimizer(0.125).minimize(power)
    session = v1.Session(cluster.target)
    session.run(v.initializer)
    assert session.run([power, step]) == [8, None]
    assert session.run(v) == 0.5
    assert session.run(power * 2, {power: 7}) == 14


def test_every_type_passes(cluster):
    values = [tf.cast([[1, 0]], t) for t in (tf.bfloat16, tf.half, tf.uint64, tf.int8, tf.bool)]
    for value in [*values, tf.constant([b"\0\xff", b""]), tf.zeros([0, 3]), tf.range(2_000_000)]:
        with tf.device(A):
            copy = tf.identity(value)
        assert copy.dtype == value.dtype
        np.testing.assert_array_equal(copy.numpy(), value.numpy(), strict=True)


def test_a_variable_lives_on_its_task_until_it_is_dropped(cluster, tmp_path):
    wait_until(lambda: holdings(cluster) == 0)
    with tf.device(PS):
        v = tf.Variable(tf.ones([3]))
    assert v.device == "/job:ps/replica:0/task:0/device:CPU:0"
    assert v.device in [device.name for device in tf.config.list_logical_devices()]
    v[1].assign(5.0)
    path = tf.train.Checkpoint(v=v).save(tmp_path / "remote")
    v.assign([0, 0, 0])
    tf.train.Checkpoint(v=v).restore(path)
    assert v.numpy().tolist() == [1, 5, 1]
    wait_until(lambda: holdings(cluster) == 1)
    del v
    wait_until(lambda: holdings(cluster) == 0)


def test_a_silent_client_loses_its_variables_and_is_told_so(cluster):
    with tf.device(PS):
        v = tf.Variable(1.0)
    read = tf.function(v.read_value)
    assert read() == 1
    assert commands.end_leases(cluster.workers[0], 0) == 0
    with pytest.raises(tf.errors.AbortedError, match="is gone"):
        read()


def test_python_and_iterators_stay_with_the_client(cluster):
    calls = []
    with tf.device(A):
        iterator = iter(tf.data.Dataset.range(6).map(lambda x: x * 2).prefetch(1))

        @tf.function
        def total():
            result = tf.constant(0, tf.int64)
            for _ in tf.range(3):
                tf.py_function(lambda x: calls.append(int(x)), [result], [])
                result += next(iterator)
            return result + tf.data.Dataset.range(3).map(tf.square).reduce(result * 0, tf.add)

        assert [int(total()), int(total())] == [11, 29]
    assert calls == [0, 0, 2, 0, 6, 14]


def test_seeded_random_numbers_are_those_of_one_process(cluster):
    def draws(device):
        tf.random.set_seed(3)
        traced = tf.function(lambda: tf.random.normal([2]))
        with tf.device(device):
            return np.array([tf.random.uniform([2]), tf.random.uniform([2]), traced(), traced()])

    np.testing.assert_array_equal(draws(B), draws(None))


def test_an_error_names_its_task_and_leaves_the_cluster_working(cluster):
    @tf.function
    def pick(index):
        with tf.device(A):
            picked = tf.gather([1.0, 2.0], index)
        with tf.device(B):
            return picked + 1

    with pytest.raises(tf.errors.InvalidArgumentError, match="on /job:worker/replica:0/task:0: "):
        pick(tf.constant(5))
    assert pick(tf.constant(1)) == 3
    wait_until(lambda: not any(map(commands.running_steps, cluster.workers)))
    unknown = pytest.raises(tf.errors.InvalidArgumentError, match="the tasks of the cluster are")
    with unknown, tf.device("/job:worker/task:2"):
        tf.square(1.0)


@pytest.mark.parametrize("ending", ["timeout", "close"])
def test_an_endless_remote_loop_ends_with_its_run(cluster, graph, ending):
    with tf.device(B):
        endless = tf.while_loop(lambda x: x >= 0, lambda x: [x * 1.0], [1.0])
    session = v1.Session(cluster.target)
    if ending == "timeout":
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(endless, options=v1.RunOptions(timeout_in_ms=100))
    else:

        def close():
            wait_until(lambda: commands.running_steps(cluster.workers[2]))
            session.close()

        threading.Thread(target=close).start()
        with pytest.raises(tf.errors.CancelledError):
            session.run(endless)
    wait_until(lambda: not any(map(commands.running_steps, cluster.workers)))


def test_what_is_wrong_or_unsupported_is_named(cluster, graph):
    x = v1.placeholder(tf.float32, name="x")
    with tf.device(B):
        y = x + 1
    session = v1.Session(cluster.target)
    with pytest.raises(
        tf.errors.InvalidArgumentError, match="must feed a value for placeholder 'x'"
    ):
        session.run(y)
    with pytest.raises(tf.errors.UnimplementedError, match="trace_level"):
        session.run(y, {x: 1}, v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE))
    with pytest.raises(tf.errors.InvalidArgumentError, match="give the session a target"):
        v1.Session().run(y, {x: 1})
    filtered = v1.Session(cluster.target, config=v1.ConfigProto(device_filters=["/job:ps", A]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="unknown device"):
        filtered.run(y, {x: 1})
    with pytest.raises(NotImplementedError, match="isolate_session_state"):
        v1.Session(cluster.target, config=v1.ConfigProto(isolate_session_state=True))
    with pytest.raises(tf.errors.NotFoundError, match="grpc://HOST:PORT"):
        v1.Session(cluster.spec["ps"][0])
    with pytest.raises(ValueError, match="explicit `job_name`"):
        tf.distribute.Server(cluster.spec)
    with pytest.raises(NotImplementedError, match="'mpi'"):
        tf.distribute.Server(cluster.spec, "ps", protocol="mpi")
    with pytest.raises(tf.errors.UnknownError, match="Cannot listen"):
        tf.distribute.Server(cluster.spec, "ps")


def test_a_server_at_another_tasks_address_is_found_out(cluster, graph):
    own = free_addresses(1)
    confused = tf.distribute.Server({"ps": cluster.spec["worker"], "worker": own}, "worker")
    with tf.device(PS):
        one = tf.square(1)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"is /job:worker/.*same ClusterSpec"):
        v1.Session(confused.target).run(one)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_damaged_part_never_hurts_a_server(cluster, changes):
    if not hasattr(cluster, "part"):
        with tf.Graph().as_default():
            with tf.device(B):
                y = tf.square(tf.random.uniform([2]))
            metadata, options = v1.RunMetadata(), v1.RunOptions(output_partition_graphs=True)
            v1.Session(cluster.target).run(y, None, options, metadata)
        cluster.part = metadata.partition_graphs[-1].SerializeToString(deterministic=True)
        cluster.client = Client(cluster.spec["worker"][1], SERVICE)
    damaged = bytearray(cluster.part)
    for position, byte in changes:
        damaged[position % len(damaged)] = byte
    request = messages.PartRequest(
        coordinator="/job:localhost/replica:0/task:0",
        step=os.urandom(16),
        holding=os.urandom(16),
        graph=bytes(damaged),
        optimizer_options=[1] * 10,
    )
    try:
        cluster.client.call("RunPart", request, 5)
    except tf.errors.OpError as error:
        assert not isinstance(error, tf.errors.UnavailableError | tf.errors.InternalError)  # noqa: PT017
    cluster.client.call("Renew", messages.Renewal(is_leaving=True))


def test_cluster_specs():
    spec = tf.train.ClusterSpec({"ps": ("a:1",), "worker": {2: "c:3", 0: "b:2"}})
    assert spec.as_dict() == {"ps": ["a:1"], "worker": {0: "b:2", 2: "c:3"}}
    assert spec.job_tasks("worker") == ["b:2", None, "c:3"]
    assert spec == tf.train.ClusterSpec(spec.as_cluster_def()) != tf.train.ClusterSpec({})
    with pytest.raises(ValueError, match="no task 1"):
        spec.task_address("worker", 1)
    with pytest.raises(TypeError, match="list or a dict"):
        tf.train.ClusterSpec({"ps": "a:1"})
    with pytest.raises(ValueError, match="cannot name a job"):
        tf.distribute.Server({"a/b": ["localhost:0"]})
