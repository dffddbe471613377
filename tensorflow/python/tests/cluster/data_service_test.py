"""The tf.data service as programs use it."""

import collections
import gc
import itertools
import threading

import numpy as np
import pytest
from cluster_support import wait_until
from data_service_support import Cluster, ints, service, start_worker, take

import tensorflow as tf

Dataset = tf.data.Dataset
MODES = ["parallel_epochs", "distributed_epoch"]
Pair = collections.namedtuple("Pair", "left right")
FOUR = Dataset.range(4)
unique = (f"job {number}" for number in itertools.count())


@pytest.fixture(scope="module")
def one():
    cluster = Cluster(1)
    yield cluster
    cluster.close()


@pytest.fixture(scope="module")
def three():
    cluster = Cluster(3)
    yield cluster
    cluster.close()


def consumers(cluster, dataset, count, mode="parallel_epochs", **options):
    options |= {"job_name": next(unique), "num_consumers": count}
    return [iter(cluster.read(dataset, mode, consumer_index=i, **options)) for i in range(count)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "dataset",
    [
        Dataset.range(0),
        Dataset.range(0).repeat(),
        Dataset.range(1000),
        FOUR.repeat(2).repeat(2),
        FOUR.take(2).repeat(2),
        FOUR.cache().repeat(2),
        FOUR.enumerate(5),
        FOUR.concatenate(Dataset.range(7, 9)).repeat(2),
        Dataset.zip(FOUR, FOUR, Dataset.counter(9)),
        FOUR.flat_map(lambda x: FOUR.map(lambda y: x * y)),
        FOUR.interleave(Dataset.range, 2, num_parallel_calls=2).prefetch(2),
        FOUR.map(lambda x: tf.cond(x > 1, lambda: x, lambda: -x), 2).padded_batch(3),
        Dataset.range(20).shuffle(8, 1, reshuffle_each_iteration=False).filter(lambda x: x > 2),
        Dataset.from_tensors({"a": np.eye(2, dtype="f2"), "b": Pair(b"\xff\0", [True])}).repeat(3),
        tf.data.experimental.from_list([[1], [2, 3], np.zeros(0, "i4")]),
    ],
)
def test_one_worker_gives_what_the_dataset_does(one, dataset, mode):
    theirs = one.read(dataset, mode)
    assert theirs.element_spec == dataset.element_spec
    np.testing.assert_equal(list(theirs.as_numpy_iterator()), list(dataset.as_numpy_iterator()))


def test_each_worker_makes_a_pass_of_parallel_epochs(three):
    dataset = three.read(Dataset.range(50), service.ShardingPolicy.OFF)
    assert sorted(ints(dataset)) == sorted(ints(dataset)) == sorted(3 * list(range(50)))


@pytest.mark.parametrize("limit", [None, 1, 7])
def test_workers_share_each_repetition_of_a_distributed_epoch(three, limit):
    dataset = Dataset.range(20).concatenate(Dataset.range(20, 30)).repeat(3)
    found = ints(three.read(dataset, max_outstanding_requests=limit))
    assert sorted(found) == sorted(3 * list(range(30)))


def test_zipped_sources_stay_in_step_and_each_worker_enumerates_for_itself(three):
    doubled = Dataset.range(700).map(lambda x: 2 * x, 2).prefetch(50)
    zipped = Dataset.zip(Dataset.range(600), Dataset.zip(doubled, Dataset.counter(5)))
    pairs = list(three.read(zipped.repeat(2).enumerate()).as_numpy_iterator())
    assert sorted(pair for _, pair in pairs) == sorted(
        2 * [(x, (2 * x, x + 5)) for x in range(600)]
    )
    counts = collections.Counter(ints(number for number, _ in pairs))
    assert all(counts[number] >= counts[number + 1] for number in range(60))


@pytest.mark.parametrize(
    "other",
    [FOUR.skip(1), FOUR.shuffle(4), FOUR.batch(2), FOUR.map(abs, 2, deterministic=False)],
)
def test_a_zip_that_would_pair_other_elements_is_refused(one, other):
    with pytest.raises(tf.errors.UnimplementedError, match="would pair the wrong elements"):
        list(one.read(Dataset.zip(FOUR, other)))


@pytest.mark.parametrize(
    ("mode", "epochs"),
    [("distributed_epoch", 1), ("distributed_epoch", -1), ("parallel_epochs", 1)],
)
def test_an_epoch_that_loses_a_worker_never_just_ends_short(mode, epochs):
    cluster = Cluster(2)
    # Each worker numbers its own elements, so the second 0 shows that both have begun.
    dataset = Dataset.range(10**6).repeat(epochs).enumerate().map(lambda number, _: number)
    iterator = iter(cluster.read(dataset, mode))
    take(filter(lambda number: number == 0, iterator), 2)
    cluster.workers[0].stop()
    with pytest.raises(tf.errors.DataLossError, match=r"lost its worker.*ignore_errors"):
        collections.deque(iterator, 0)
    assert len(take(iterator, 10)) == 10  # It goes on with the other worker.
    cluster.close()


def test_what_cannot_be_split_is_named(one, tmp_path):
    with pytest.raises(tf.errors.UnimplementedError, match="filename"):
        list(one.read(FOUR.cache(str(tmp_path / "cache"))))
    lines = tf.raw_ops.TextLineDataset(filenames="name", compression_type="", buffer_size=0)
    with pytest.raises(tf.errors.UnimplementedError, match="TextLineDataset cannot be split"):
        list(one.read(Dataset(lines, tf.TensorSpec([], tf.string))))


def test_sparse_tensors(one):
    example = tf.train.Example()
    example.features.feature["a"].int64_list.value.extend([7, 8])
    dataset = Dataset.from_tensors(example.SerializeToString()).map(
        lambda x: tf.io.parse_single_example(x, {"a": tf.io.VarLenFeature(tf.int64)})
    )
    (found,) = one.read(dataset)
    assert ints(found["a"].values) == [7, 8]


def test_cardinality(one):
    assert one.read(FOUR).cardinality() == tf.data.UNKNOWN_CARDINALITY
    assert one.read(FOUR.repeat()).cardinality() == tf.data.INFINITE_CARDINALITY


@pytest.mark.parametrize("compression", [None, "AUTO", "SNAPPY"])
def test_large_elements(one, compression):
    rows = np.stack([np.zeros(1 << 20, "f4"), np.random.default_rng(0).random(1 << 20, "f4")])
    found = one.read(Dataset.from_tensor_slices(rows), compression=compression)
    np.testing.assert_array_equal(list(found), rows)


def test_a_variable_travels_with_its_present_value(one):
    offset = tf.Variable(10, dtype=tf.int64)
    dataset = one.read(FOUR.map(lambda x: x + offset))
    offset.assign(0)
    assert ints(dataset) == [10, 11, 12, 13]


def test_further_stages_and_functions(one):
    def total(dataset):
        return dataset.reduce(np.int64(0), lambda a, b: a + b)

    assert ints(one.read(FOUR).map(lambda x: x + 1).prefetch(2).repeat(2)) == 2 * [1, 2, 3, 4]
    assert tf.function(total)(one.read(FOUR)) == 6
    step, iterator = tf.function(next), iter(one.read(FOUR))
    assert ints([step(iterator), step(iterator)]) == [0, 1]
    made_inside = tf.function(lambda n: total(one.read(Dataset.range(n))))
    assert ints(made_inside(tf.constant(n, tf.int64)) for n in (4, 5)) == [6, 10]
    by_id = tf.function(
        lambda name: total(service.from_dataset_id(MODES[0], one.target, name, FOUR.element_spec))
    )
    assert by_id(service.register_dataset(one.target, FOUR)) == 6
    with tf.Graph().as_default(), pytest.raises(NotImplementedError, match="cannot read"):
        one.read(Dataset.range(5))


def test_registered_datasets(one):
    dataset = FOUR.map(lambda x: {"pair": Pair(x, ("text", tf.zeros([x, 2])))})
    name = service.register_dataset(one.target, dataset)
    found = service.from_dataset_id("distributed_epoch", one.target, name)
    assert found.element_spec == dataset.element_spec
    assert ints(element["pair"].left for element in found) == [0, 1, 2, 3]

    for _ in range(2):
        assert service.register_dataset(one.target, FOUR, dataset_id="mine") == b"mine"
    with pytest.raises(tf.errors.InvalidArgumentError, match="another structure"):
        service.register_dataset(one.target, dataset, dataset_id="mine")
    with pytest.raises(tf.errors.FailedPreconditionError, match="element_spec"):
        list(service.from_dataset_id(MODES[0], one.target, "mine", tf.TensorSpec([], tf.int32)))
    with pytest.raises(tf.errors.NotFoundError, match="no dataset 'other'"):
        service.from_dataset_id(MODES[0], one.target, "other", FOUR.element_spec)


def test_an_error_keeps_its_class_and_stands_for_one_element(one, tmp_path):
    iterator = iter(one.read(FOUR.map(lambda x: 6 // (x - 1))))
    assert next(iterator) == -6
    with pytest.raises(tf.errors.InvalidArgumentError, match="zero"):
        next(iterator)
    assert ints(iterator) == [6, 3]
    missing = Dataset.from_tensors(str(tmp_path / "missing")).map(tf.io.read_file)
    with pytest.raises(tf.errors.NotFoundError, match="missing"):
        list(one.read(missing))
    assert not list(one.read(missing).ignore_errors())


@pytest.mark.parametrize(("mode", "copies"), [("parallel_epochs", 3), ("distributed_epoch", 1)])
def test_readers_share_each_pass_of_a_named_job(three, mode, copies):
    name = next(unique)
    datasets = [three.read(Dataset.range(200), mode, job_name=name) for _ in range(3)]
    for _ in range(2):
        a, b = map(iter, datasets[:2])
        found = take(a, 40) + take(b, 40) + ints(a) + ints(b)
        assert sorted(found) == sorted(copies * list(range(200)))
    assert not list(datasets[2])  # The others have finished its first pass.
    with pytest.raises(tf.errors.InvalidArgumentError, match="another `processing_mode`"):
        list(three.read(FOUR, next(m for m in MODES if m != mode), job_name=name))


@pytest.mark.parametrize("limit", [None, 1])
def test_round_robin_steps_go_to_the_workers_in_turn(three, limit):
    readers = consumers(three, Dataset.counter(), 2, max_outstanding_requests=limit)
    for step in range(70):
        assert ints(map(next, readers)) == [step // 3 * 2, step // 3 * 2 + 1]


def test_round_robin_consumers_may_drift_apart(one):
    a, b = consumers(one, Dataset.counter(), 2, "distributed_epoch")
    ahead = []
    thread = threading.Thread(target=lambda: ahead.extend(take(a, 100)), daemon=True)
    thread.start()
    assert take(b, 100) == list(range(1, 200, 2))
    thread.join()
    assert ahead == list(range(0, 200, 2))


def test_round_robin_refuses_an_end_and_a_second_reader_of_an_index(one):
    for dataset in (FOUR, FOUR.filter(lambda x: x > 0)):
        with pytest.raises(tf.errors.FailedPreconditionError, match=r"repeat\(\)"):
            list(consumers(one, dataset, 1)[0])
    options = {"job_name": next(unique), "consumer_index": 0, "num_consumers": 2}
    next(iter(one.read(FOUR.repeat(), **options)))
    with pytest.raises(tf.errors.FailedPreconditionError, match="consumer 0"):
        next(iter(one.read(FOUR.repeat(), **options)))


def test_a_reader_waits_for_the_first_worker():
    cluster = Cluster(0)
    timer = threading.Timer(0.2, lambda: cluster.workers.append(start_worker(cluster.target)))
    timer.start()
    assert ints(cluster.read(FOUR)) == [0, 1, 2, 3]
    timer.join()
    cluster.close()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("round_robin", [False, True])
def test_a_late_worker_takes_part(mode, round_robin):
    cluster = Cluster(1)
    # Each worker numbers its own elements. The first is many repetitions ahead of the second.
    dataset = Dataset.range(5).repeat().enumerate().map(lambda number, _: number)
    if round_robin:
        steps = map(ints, zip(*consumers(cluster, dataset, 2, mode), strict=True))
    else:
        steps = ([int(x)] for x in cluster.read(dataset.filter(lambda x: x >= 0), mode))
    list(itertools.islice(steps, 30))
    cluster.workers.append(start_worker(cluster.target))
    for step in steps:
        assert step == list(range(step[0], step[0] + len(step)))
        if step[0] == 0:
            break
    cluster.close()


def test_dropping_an_iterator_ends_its_job_and_threads():
    def threads():
        return {thread for thread in threading.enumerate() if thread.name == "tf-data-service"}

    cluster = Cluster(2)
    before = threads()
    iterator = iter(cluster.read(Dataset.counter()).prefetch(1))
    take(iterator, 100)
    assert threads() - before
    gc.disable()
    try:
        del iterator
        wait_until(lambda: not threads() - before)
    finally:
        gc.enable()
    cluster.close()


def test_a_named_job_is_collected_only_when_it_has_no_reader():
    cluster = Cluster(1, job_gc_check_interval_ms=5, job_gc_timeout_ms=1)
    iterator = iter(cluster.read(Dataset.counter(), job_name="job"))
    assert take(iterator, 5) == list(range(5))
    threading.Event().wait(0.1)
    assert take(iterator, 100) == list(range(5, 105))
    del iterator

    def starts_anew():
        threading.Event().wait(0.1)
        return next(iter(cluster.read(Dataset.counter(), job_name="job"))) == 0

    wait_until(starts_anew)
    cluster.close()


@pytest.mark.parametrize(
    ("dataset", "cause"),
    [
        (Dataset.from_generator(lambda: [1], tf.int32).batch(2), "from_generator"),
        (FOUR.map(lambda x: tf.py_function(abs, [x], tf.int64)), "py_function"),
        (
            FOUR.flat_map(lambda x: FOUR.map(lambda y: tf.py_function(abs, [y], tf.int64))),
            "py_func",
        ),
        (FOUR.flat_map(lambda x: Dataset.from_generator(lambda: [1], tf.int32)), "from_generator"),
        (FOUR.map(lambda x, iterator=iter(FOUR): next(iterator)), "iterator"),  # noqa: B008
    ],
)
def test_what_needs_this_process_is_refused(one, dataset, cause):
    with pytest.raises(tf.errors.FailedPreconditionError, match=cause):
        one.read(dataset)


@pytest.mark.parametrize(
    ("error", "options"),
    [
        (ValueError, {"processing_mode": "epochs"}),
        (NotImplementedError, {"processing_mode": service.ShardingPolicy.FILE}),
        (ValueError, {"service": ""}),
        (NotImplementedError, {"service": "http://localhost:1"}),
        (ValueError, {"job_name": ""}),
        (ValueError, {"consumer_index": 0}),
        (ValueError, {"num_consumers": 1, "consumer_index": 0}),
        (ValueError, {"consumer_index": 2, "num_consumers": 2, "job_name": "a"}),
        (tf.errors.InvalidArgumentError, {"max_outstanding_requests": 0}),
        (NotImplementedError, {"data_transfer_protocol": "local"}),
        (ValueError, {"compression": "ZIP"}),
        (NotImplementedError, {"cross_trainer_cache": object()}),
        (NotImplementedError, {"target_workers": "LOCAL"}),
    ],
)
def test_a_bad_argument_is_named(one, error, options):
    with pytest.raises(error, match=next(iter(options))):
        service.distribute(**{"processing_mode": MODES[0], "service": one.target, **options})


@pytest.mark.parametrize(
    ("error", "field", "value"),
    [
        (NotImplementedError, "protocol", "http"),
        (ValueError, "fault_tolerant_mode", True),
        (NotImplementedError, "worker_addresses", ["localhost"]),
        (NotImplementedError, "worker_max_concurrent_snapshots", 1),
        (ValueError, "worker_timeout_ms", -5),
        (ValueError, "dispatcher_address", ""),
        (NotImplementedError, "data_transfer_address", "localhost:%dts_port%"),
        (ValueError, "heartbeat_interval_ms", "1"),
    ],
)
def test_a_bad_setting_is_named(one, error, field, value):
    server, config = service.DispatchServer, service.DispatcherConfig()
    if field not in config._fields:
        server, config = service.WorkerServer, service.WorkerConfig(one.target)
    with pytest.raises(error, match=field):
        server(config._replace(**{field: value}))


def test_a_server_starts_once_and_stops_when_it_is_dropped():
    dispatcher = service.DispatchServer(start=False)
    dispatcher.start()
    dispatcher.start()
    config = service.DispatcherConfig(port=int(dispatcher.target.rpartition(":")[2]))
    with pytest.raises(tf.errors.UnknownError, match="port is free"):
        service.DispatchServer(config)
    del dispatcher
    dispatcher = service.DispatchServer(config)
    dispatcher.stop()
    dispatcher.join()
    with pytest.raises(tf.errors.FailedPreconditionError, match="stopped"):
        dispatcher.start()
