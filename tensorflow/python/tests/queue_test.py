"""tf.queue.FIFOQueue between threads, and in graphs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import tensorflow as tf


def test_a_batch_larger_than_the_queue_passes_in_order():
    queue = tf.queue.FIFOQueue(2, tf.int32, shapes=[()])
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(queue.enqueue_many, tf.range(50))
        assert tf.function(lambda: queue.dequeue_many(50))().numpy().tolist() == list(range(50))
        written.result()


def test_closing_wakes_a_reader_and_loses_nothing():
    queue = tf.queue.FIFOQueue(5, tf.int32, shapes=[()])
    queue.enqueue(7)
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(queue.dequeue_many, 2)
        queue.close()
        with pytest.raises(tf.errors.OutOfRangeError):
            read.result()
    assert int(queue.dequeue()) == 7


def test_closing_can_cancel_a_writer_that_waits():
    queue = tf.queue.FIFOQueue(1, tf.int32)
    queue.enqueue(1)
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(queue.enqueue, 2)
        queue.close(cancel_pending_enqueues=True)
        with pytest.raises(tf.errors.CancelledError):
            written.result()
    assert int(queue.size()) == 1


def test_a_session_runs_only_what_is_fetched():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        queue = tf.queue.FIFOQueue(5, tf.float32)
        put, take, close = queue.enqueue(1.5), queue.dequeue(), queue.close()
        session.run(put)
        assert session.run(take) == 1.5
        session.run(close)
        with pytest.raises(tf.errors.OutOfRangeError):
            session.run(take)
