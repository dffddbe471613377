"""The tf.data service over real processes, which are killed, frozen and restarted."""

import collections
import contextlib
import signal

import pytest
from data_service_support import Cluster, free_port, ints, service, start_worker, take

import tensorflow as tf

Dataset = tf.data.Dataset
SERVICE = "service = tf.data.experimental.service\n"
DISPATCHER = f"""{SERVICE}
config = service.DispatcherConfig(int(sys.argv[1]), work_dir=sys.argv[2], fault_tolerant_mode=True)
server = service.DispatchServer(config)
print("ready")
server.join()
"""
WORKER = f"""{SERVICE}
server = service.WorkerServer(service.WorkerConfig(sys.argv[1], port=int(sys.argv[2])))
print("ready")
server.join()
"""
# What a lost worker takes with it: indices, its buffer and a reply.
MOST_LOST = 256 + 513 + 256


def ready(process):
    assert process.line() == "ready"
    return process


def reading(target, dataset, mode="distributed_epoch", **options):
    return iter(dataset.apply(service.distribute(mode, target, **options)))


def past_losses(reader):
    while True:
        with contextlib.suppress(tf.errors.DataLossError):
            yield next(reader)


def despite_a_loss(reader):
    """Returns the rest of a pass that raises once for a lost worker."""
    found = []
    with pytest.raises(tf.errors.DataLossError, match="lost its worker"):
        found.extend(map(int, reader))
    return found + ints(reader)


def round_robin(target):
    """Yields the steps of two consumers."""
    options = {"job_name": "steps", "num_consumers": 2}
    readers = [reading(target, Dataset.counter(), consumer_index=i, **options) for i in (0, 1)]
    readers = map(past_losses, readers)
    return map(ints, zip(*readers, strict=True))


def assert_no_duplicate(elements):
    assert len(set(elements)) == len(elements)


def test_exactly_once_over_three_workers_while_the_dispatcher_is_killed(spawn, tmp_path):
    port, work_dir = free_port(), tmp_path / "work dir"
    target = f"grpc://localhost:{port}"
    dispatcher = spawn(DISPATCHER, port, work_dir)
    for worker in [spawn(WORKER, target, 0) for _ in range(3)]:
        ready(worker)
    ready(dispatcher)
    for number in range(30):
        with tf.io.TFRecordWriter(str(tmp_path / f"{number}.tfrecord")) as writer:
            for record in range(100):
                writer.write(b"%d" % (100 * number + record))
    records = tf.data.TFRecordDataset(sorted(map(str, tmp_path.glob("*.tfrecord"))))

    # With one request at a time, all workers have their turn. Each numbers its own elements.
    numbered = list(reading(target, Dataset.range(60).enumerate(), max_outstanding_requests=1))
    assert sorted(ints(x for _, x in numbered)) == list(range(60))
    assert ints(number for number, _ in numbered).count(0) == 3

    datasets = [Dataset.range(3000), records.map(lambda x: tf.strings.to_number(x, tf.int64))]
    readers = [reading(target, dataset) for dataset in datasets]
    found, steps, stepped = [[], []], round_robin(target), []
    for _ in range(2):
        stepped += [next(steps) for _ in range(20)]
        for reader, elements in zip(readers, found, strict=True):
            elements += take(reader, 500)
        dispatcher.kill()
        dispatcher = spawn(DISPATCHER, port, work_dir)
    for reader, elements in zip(readers, found, strict=True):
        assert sorted(elements + ints(reader)) == list(range(3000))
    stepped += [next(steps) for _ in range(50)]
    assert_no_duplicate([x for step in stepped for x in step])


@pytest.mark.parametrize("fate", ["killed", "frozen", "restarted"])
def test_a_lost_worker_is_reported_and_causes_no_hang_or_duplicate(spawn, fate, caplog):
    with contextlib.closing(Cluster(0, worker_timeout_ms=1000)) as cluster:
        port, target = free_port(), cluster.target
        victim = ready(spawn(WORKER, target, port))
        split, steps = reading(target, Dataset.range(2000)), round_robin(target)
        found, stepped = take(split, 300), [next(steps) for _ in range(10)]
        cluster.workers.append(start_worker(target))
        parallel = reading(target, Dataset.range(40), "parallel_epochs", max_outstanding_requests=1)
        copies = take(parallel, 10)

        victim.freeze() if fate == "frozen" else victim.kill()
        if fate == "restarted":
            cluster.workers.append(start_worker(target, port=port))
        stepped += [next(steps) for _ in range(20)]  # By now the victim has been given up.
        if fate == "frozen":
            victim.thaw()
        stepped += [next(steps) for _ in range(50)]
        found += despite_a_loss(split)
        copies += despite_a_loss(parallel)

    assert_no_duplicate(found)
    assert len(found) >= 2000 - MOST_LOST
    assert_no_duplicate([x for step in stepped for x in step])
    assert set(copies) == set(range(40))
    assert len(copies) < 80  # No worker has taken up the victim's pass.
    assert max(collections.Counter(copies).values()) <= 2
    assert f"lost its worker at localhost:{port}" in caplog.text


@pytest.mark.parametrize("successor", ["same port", "other port", None])
def test_the_only_worker_is_lost(spawn, successor):
    with contextlib.closing(Cluster(0, worker_timeout_ms=1000 if successor else 500)) as cluster:
        port, target = free_port(), cluster.target
        victim = ready(spawn(WORKER, target, port))
        split, steps = reading(target, Dataset.range(2000)), round_robin(target)
        parallel = reading(target, Dataset.range(2000), "parallel_epochs")
        found, copies, stepped = take(split, 100), take(parallel, 100), next(steps)
        victim.kill() if successor else victim.freeze()
        if successor:
            own_port = port if successor == "same port" else 0
            cluster.workers.append(start_worker(target, port=own_port))
            found += despite_a_loss(split)
            stepped += [x for _ in range(20) for x in next(steps)]
            assert len(found) >= 2000 - MOST_LOST
        else:
            for reader in (past_losses(split), steps):
                with pytest.raises(tf.errors.UnavailableError, match="no other came in"):
                    list(reader)
        with pytest.raises(tf.errors.UnavailableError, match="would repeat elements"):
            copies.extend(map(int, past_losses(parallel)))
    assert_no_duplicate(found)
    assert_no_duplicate(stepped)
    assert copies == list(range(len(copies)))


def test_ctrl_c_ends_a_wait_and_a_program_may_end_in_the_middle_of_a_pass(spawn):
    program = f"""{SERVICE}
dispatcher = service.DispatchServer()
dataset = tf.data.Dataset.counter().apply(service.distribute("parallel_epochs", dispatcher.target))
iterator = iter(dataset.ignore_errors())
try:
    threading.Timer(0.2, print, ["waiting"]).start()
    next(iterator)
except KeyboardInterrupt:
    worker = service.WorkerServer(service.WorkerConfig(dispatcher.target))
    print(int(next(iterator)))
"""
    process = spawn("import signal; signal.signal(2, signal.default_int_handler)\n" + program)
    assert process.line() == "waiting"
    process.send_signal(signal.SIGINT)
    assert process.line() == "0"
    assert process.wait() == 0
