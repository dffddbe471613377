"""Interrupts, timeouts and statistics."""

import itertools
import json
import signal
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.client import timeline

v1 = tf.compat.v1


def endless():
    return tf.while_loop(lambda x: x >= 0, lambda x: [x * 1.0], [tf.constant(1.0)])


@pytest.mark.parametrize("loops", [1, 3])
def test_ctrl_c_ends_a_run_during_which_other_threads_have_the_gil(loops):
    function = tf.function(lambda: [endless() for _ in range(loops)]).get_concrete_function()
    main = threading.main_thread().ident
    timer = threading.Timer(0.2, signal.pthread_kill, [main, signal.SIGUSR1])
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            function()
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)
    assert tf.function(lambda: tf.constant(1) + 1)() == 2


def test_a_timeout_or_closing_the_session_ends_a_run():
    with tf.Graph().as_default(), v1.Session() as session:
        loop = endless()
        with pytest.raises(tf.errors.DeadlineExceededError, match="20 ms"):
            session.run(loop, options=v1.RunOptions(timeout_in_ms=20))
        started = threading.Event()
        with tf.control_dependencies(
            [tf.numpy_function(lambda: started.set() or True, [], tf.bool)]
        ):
            loop = endless()
        closer = threading.Thread(target=lambda: started.wait() and session.close())
        closer.start()
        with pytest.raises(tf.errors.CancelledError):
            session.run(loop)
        closer.join()


def test_run_metadata_has_statistics_the_graph_and_a_timeline():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [200, 200], name="x")
        result = tf.multiply(tf.matmul(x, x, name="product"), tf.sin(x, name="wave"), name="result")
        tf.exp(x, name="unused")
        metadata = v1.RunMetadata()
        options = v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE, output_partition_graphs=True)
        session.run(result, {x: np.ones([200, 200])}, options, metadata)

    stats = {
        node.node_name: node
        for device in metadata.step_stats.dev_stats
        for node in device.node_stats
    }
    assert stats.keys() == {"product", "wave", "result"}
    for name in "product", "wave":
        assert (
            stats[name].all_start_nanos + stats[name].all_end_rel_nanos
            <= stats["result"].all_start_nanos
        )
    assert [dim.size for dim in stats["result"].output[0].tensor_description.shape.dim] == [
        200,
        200,
    ]
    executed = {node.name for graph in metadata.partition_graphs for node in graph.node}
    assert stats.keys() <= executed
    assert "unused" not in executed

    for node, thread in zip(stats.values(), itertools.count()):
        node.thread_id = thread  # Arrows join nodes of different threads.
    events = json.loads(timeline.Timeline(metadata.step_stats).generate_chrome_trace_format())[
        "traceEvents"
    ]
    assert {event["args"]["name"]: event["name"] for event in events if event["ph"] == "X"} == {
        "product": "MatMul",
        "wave": "Sin",
        "result": "Mul",
    }
    assert sorted(event["name"] for event in events if event["ph"] == "t") == ["product", "wave"]
