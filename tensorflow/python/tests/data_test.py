"""What pipelines do besides giving elements: threads, laziness, interrupts and limits."""

import itertools
import os
import queue
import signal
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tensorflow as tf

Dataset = tf.data.Dataset
PATIENCE = 20 * int(os.environ.get("EMULATION_SLOWDOWN", 1))


def numbers(dataset):
    return [element.tolist() for element in dataset.as_numpy_iterator()]


def in_python(function):
    return lambda x: tf.numpy_function(function, [x], tf.int64)


def interleaved(lists, cycle_length, block_length):
    waiting, cycle, out = [iter(items) for items in lists], [None] * cycle_length, []
    while waiting or any(cycle):
        for i in range(cycle_length):
            cycle[i] = cycle[i] or (waiting.pop(0) if waiting else None)
            block = list(itertools.islice(cycle[i] or (), block_length))
            out += block
            cycle[i] = cycle[i] if len(block) == block_length else None
    return out


@given(
    st.lists(st.integers(0, 5), min_size=1),
    st.integers(1, 5),
    st.integers(1, 3),
    st.sampled_from([None, 1, 3, -1]),
)
def test_interleave_has_one_order_on_any_number_of_threads(lengths, cycle, block, calls):
    dataset = Dataset.from_tensor_slices(np.int64(lengths)).enumerate()
    dataset = dataset.interleave(
        lambda i, n: Dataset.range(10 * i, 10 * i + n), cycle, block, calls
    )
    lists = [range(10 * i, 10 * i + n) for i, n in enumerate(lengths)]
    assert numbers(dataset) == interleaved(lists, cycle, block)


@pytest.mark.parametrize(
    "parallel",
    [
        lambda d, f: d.map(f, 3),
        lambda d, f: d.interleave(lambda x: Dataset.from_tensors(x).map(f), 3, 1, 3),
    ],
)
def test_parallel_calls_overlap_and_keep_the_order(parallel):
    barrier = threading.Barrier(3, timeout=PATIENCE)
    assert numbers(parallel(Dataset.range(9), in_python(lambda x: x + 0 * barrier.wait()))) == [
        *range(9)
    ]


def test_without_determinism_a_slow_element_is_overtaken():
    release = threading.Event()
    slow_at_first = in_python(lambda x: x + 0 * (x > 0 or release.wait(PATIENCE)))
    iterator = Dataset.range(4).map(slow_at_first, 2, deterministic=False).as_numpy_iterator()
    first = next(iterator)
    release.set()
    assert (first, sorted(iterator)) == (1, [0, 2, 3])


def test_prefetch_works_ahead_within_its_limit_and_stops_with_its_iterator():
    made = queue.Queue()

    def generate():
        try:
            for i in itertools.count():
                made.put(i)
                yield i
        finally:
            made.put("closed")

    iterator = iter(Dataset.from_generator(generate, tf.int64).prefetch(2))
    assert next(iterator) == 0
    assert [made.get(timeout=PATIENCE) for _ in range(3)] == [0, 1, 2]
    del iterator
    assert made.get(timeout=PATIENCE) == "closed"


def test_a_function_is_traced_once_and_sees_variables_change():
    factor, traces = tf.Variable(np.int64(2)), []
    dataset = Dataset.range(3).map(lambda x: traces.append(x) or x * factor)
    assert numbers(dataset) == [0, 2, 4]
    factor.assign(3)
    assert (numbers(dataset), len(traces)) == ([0, 3, 6], 1)


def test_only_a_whole_pass_fills_the_cache():
    passes = []
    dataset = Dataset.from_generator(lambda: passes.append(1) or range(3), tf.int64).cache()
    assert [numbers(d) for d in (dataset.take(1), dataset, dataset)] == [[0], [0, 1, 2], [0, 1, 2]]
    assert len(passes) == 2


def test_shuffle_without_a_seed_differs_from_pass_to_pass():
    dataset = Dataset.range(50).shuffle(50)
    first = numbers(dataset)
    assert sorted(first) == [*range(50)]
    assert first not in (numbers(dataset), numbers(Dataset.range(50).shuffle(50)))


@pytest.mark.parametrize("stage", [lambda d: d, lambda d: d.prefetch(1), Dataset.ignore_errors])
def test_ctrl_c_ends_the_wait_for_an_element(stage):
    iterator = iter(stage(Dataset.counter().filter(lambda x: x < 0)))
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            next(iterator)
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)


def test_too_long_a_pipeline_is_refused():
    dataset = Dataset.range(3)
    for _ in range(1000):
        dataset = dataset.skip(0)
    assert numbers(dataset) == [0, 1, 2]
    with pytest.raises(tf.errors.InvalidArgumentError, match="1000 stages"):
        dataset.skip(0)


def test_a_python_loop_in_a_trace_names_the_fix():
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError, match=r"Dataset\.reduce"):
        tf.function(lambda: [-x for x in Dataset.range(3)], autograph=False)()


def test_a_traced_loop_over_an_iterator_goes_on_where_the_last_one_stopped():
    @tf.function
    def sum_until(iterator, limit):
        total = tf.constant(0, tf.int64)
        for x in iterator:
            total += x
            if total > limit:
                break
        return total

    iterator = iter(tf.data.Dataset.range(6))
    assert [int(sum_until(iterator, limit)) for limit in (2, 100, 100)] == [3, 12, 0]
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not have a value"):
        iterator.get_next_as_optional().get_value()


def test_an_element_may_be_a_dataset_but_cannot_be_batched():
    nested = tf.data.Dataset.range(4).map(lambda n: tf.data.Dataset.range(n))
    assert list(nested.flat_map(lambda inner: inner).as_numpy_iterator()) == [0, 0, 1, 0, 1, 2]
    with pytest.raises(NotImplementedError, match="DatasetSpec"):
        nested.batch(2)


@given(st.integers(0, 9), *[st.integers(1, 4)] * 3, st.booleans())
def test_windows_are_slices(count, size, shift, stride, drop_remainder):
    slices = [list(range(count))[start::stride][:size] for start in range(0, count, shift)]
    expected = [items for items in slices if len(items) == size or not drop_remainder]
    windows = tf.data.Dataset.range(count).window(size, shift, stride, drop_remainder)
    assert [list(window.as_numpy_iterator()) for window in windows] == expected
    assert len(windows) == len(expected)


def test_a_window_has_a_dataset_for_each_component():
    pairs = tf.data.Dataset.from_tensor_slices({"x": [1, 2, 3], "y": ["a", "b", "c"]})
    batches = pairs.window(2).flat_map(lambda parts: tf.data.Dataset.zip(parts).batch(2))
    assert [x["y"].tolist() for x in batches.as_numpy_iterator()] == [[b"a", b"b"], [b"c"]]
