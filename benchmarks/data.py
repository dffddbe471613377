"""TFRecord, parse and batch beside the original; and memory at ten times the data."""

from __future__ import annotations

import atexit
import functools
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peer

_SHARDS, _RECORDS, _BATCH = 4, 2048, 128
_MEMORY_COPIES = 8  # Of each shard's records, at 1x: 65,536 records in all, of 700 bytes.


def write_shards(folder: Path, copies: int = 1) -> list[str]:
    """Examples with a label, 64 floats, 32 token numbers and 256 bytes of text."""
    import numpy as np

    import tensorflow as tf

    random = np.random.default_rng(0)

    def example() -> bytes:
        lists = {
            "label": {"int64_list": {"value": random.integers(0, 10, 1)}},
            "values": {"float_list": {"value": random.standard_normal(64)}},
            "tokens": {"int64_list": {"value": random.integers(0, 30_000, 32)}},
            "text": {"bytes_list": {"value": [random.bytes(256)]}},
        }
        return bytes(tf.train.Example(features={"feature": lists}).SerializeToString())

    paths = [folder / f"{copies}-{shard}.tfrecord" for shard in range(_SHARDS)]
    for path in paths:
        records = [example() for _ in range(_RECORDS)]
        with tf.io.TFRecordWriter(str(path)) as writer:
            for record in records * copies:
                writer.write(record)
    return list(map(str, paths))


def pipeline(paths: list[str], *, batches_first: bool, tuned: bool) -> Any:
    import tensorflow as tf

    features = {
        "label": tf.io.FixedLenFeature([], tf.int64),
        "values": tf.io.FixedLenFeature([64], tf.float32),
        "tokens": tf.io.FixedLenFeature([32], tf.int64),
        "text": tf.io.FixedLenFeature([], tf.string),
    }
    calls = tf.data.AUTOTUNE if tuned else None
    data: Any = tf.data.TFRecordDataset(paths, num_parallel_reads=calls)
    if batches_first:
        data = data.batch(_BATCH).map(lambda x: tf.io.parse_example(x, features), calls)
    else:
        data = data.map(lambda x: tf.io.parse_single_example(x, features), calls).batch(_BATCH)
    return data.prefetch(calls) if tuned else data


def consume(data: Any, records: int) -> None:
    count = sum(len(batch["label"]) for batch in data)
    assert count == records, count


@functools.cache
def _paths() -> list[str]:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return write_shards(Path(folder))


def _one_pass(*, batches_first: bool, tuned: bool) -> Callable[[], object]:
    data = pipeline(_paths(), batches_first=batches_first, tuned=tuned)
    return lambda: consume(data, _SHARDS * _RECORDS)


def _memory(ours: peer.Side, _: peer.Side) -> bool:
    # The files are written by other processes, since a child starts with its parent's peak.
    script = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).resolve().parent)!r}); import data\n"
    )
    write = "data.write_shards(data.Path(sys.argv[1]), int(sys.argv[2]))"
    read = (
        "paths = sorted(data.Path(sys.argv[1]).glob(sys.argv[2] + '-*'))\n"
        "whole = data.pipeline(paths, batches_first={}, tuned=True)\n"
        f"data.consume(whole, int(sys.argv[2]) * {_SHARDS * _RECORDS})"
    )
    with tempfile.TemporaryDirectory() as folder:
        sizes = [(folder, str(_MEMORY_COPIES * factor)) for factor in (1, 10)]
        for size in sizes:
            peer.run_process(ours, "-c", script + write, *size)
        met = [
            peer.memory_is_flat(
                f"memory, {order}, AUTOTUNE",
                ours,
                *(("-c", script + read.format(batches_first), *size) for size in sizes),
            )
            for batches_first, order in _ORDERS
        ]
    return all(met)


_ORDERS = (False, "parse, batch"), (True, "batch, parse")

WORKLOADS = [
    peer.Workload(
        functools.partial(_one_pass, batches_first=batches_first, tuned=tuned),
        1.0,
        f"TFRecord, {order}" + ", AUTOTUNE" * tuned,
    )
    for batches_first, order in _ORDERS
    for tuned in (False, True)
]

if __name__ == "__main__":
    sys.exit(peer.main(WORKLOADS, _memory))
