"""Import, a small eager op and training steps beside the original; and memory over many steps."""

from __future__ import annotations

import itertools
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peer

_STEPS = 100_000
_MOST_GROWTH_MEGABYTES = 1.0


def small_eager_op() -> Callable[[], object]:
    import tensorflow as tf

    x, y = tf.ones([4, 4]), tf.ones([4, 4])
    return lambda: x + y


def _training_step(batch: int, widths: list[int], *, traced: bool) -> Callable[[], object]:
    import numpy as np

    import tensorflow as tf

    random = np.random.default_rng(0)
    x = tf.constant(random.standard_normal((batch, widths[0]), np.float32))
    labels = tf.constant(random.integers(0, widths[-1], batch))
    layers = [
        (
            tf.Variable(random.standard_normal((m, n), np.float32) * m**-0.5),
            tf.Variable(tf.zeros([n])),
        )
        for m, n in itertools.pairwise(widths)
    ]
    variables = [variable for layer in layers for variable in layer]

    def step(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            for i, (weights, bias) in enumerate(layers):
                x = (tf.nn.relu(x) if i else x) @ weights + bias
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, x))
        # A small rate keeps the gradients from vanishing into subnormal numbers.
        for variable, gradient in zip(variables, tape.gradient(loss, variables), strict=True):
            variable.assign_sub(1e-5 * gradient)
        return loss

    run: Callable[..., Any] = tf.function(step) if traced else step
    return lambda: run(x, labels).numpy()


def _embedding_step(*, traced: bool) -> Callable[[], object]:
    """Looks up 64 texts of 32 words in a table of 100,000 rows, and trains those rows."""
    import numpy as np

    import tensorflow as tf

    random = np.random.default_rng(0)
    table = tf.Variable(random.standard_normal((100_000, 128), np.float32))
    weights = tf.Variable(random.standard_normal((128, 10), np.float32) * 0.1)
    batches = itertools.cycle(
        [tf.constant(random.integers(0, 100_000, (64, 32))) for _ in range(50)]
    )
    labels = tf.constant(random.integers(0, 10, 64))

    def step(words: Any) -> Any:
        with tf.GradientTape() as tape:
            logits = tf.reduce_mean(tf.nn.embedding_lookup(table, words), 1) @ weights
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        rows, by_weights = tape.gradient(loss, [table, weights])
        table.scatter_sub(tf.IndexedSlices(1e-3 * rows.values, rows.indices))
        weights.assign_sub(1e-3 * by_weights)
        return loss

    run: Callable[..., Any] = tf.function(step) if traced else step
    return lambda: run(next(batches)).numpy()


def _import(ours: peer.Side, theirs: peer.Side) -> bool:
    # The first round compiles the bytecode and fills the page cache.
    rounds = [
        [peer.run_process(side, "-c", "import tensorflow") for side in (ours, theirs)]
        for _ in range(6)
    ]
    met = []
    for field, unit, target in ("seconds", "s", 15), ("peak_megabytes", "MB", 5):
        mine, other = (
            statistics.median(getattr(row[i], field) for row in rounds[1:]) for i in (0, 1)
        )
        met.append(peer.show("import, whole process", mine, other, unit, target))
    return all(met)


def _resident_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


def _memory_is_flat(*, traced: bool) -> bool:
    step = _training_step(32, [64, 32, 10], traced=traced)
    sizes = []
    for count in 1000, _STEPS:
        for _ in range(count):
            step()
        sizes.append(_resident_megabytes())
    is_flat = sizes[1] - sizes[0] <= _MOST_GROWTH_MEGABYTES
    kind, verdict = "traced" if traced else "eager", "ok" if is_flat else "MISSED"
    print(f"memory over {_STEPS:,} {kind} steps: {sizes[0]:.1f} MB to {sizes[1]:.1f} MB  {verdict}")
    return is_flat


def _processes(ours: peer.Side, theirs: peer.Side) -> bool:
    return all([_import(ours, theirs), _memory_is_flat(traced=True), _memory_is_flat(traced=False)])


WORKLOADS = [
    peer.Workload(small_eager_op, 5, "small eager op"),
    peer.Workload(
        lambda: _training_step(64, [64, 128, 10], traced=False), 1.5, "MLP 64-128-10, eager"
    ),
    peer.Workload(
        lambda: _training_step(64, [64, 128, 10], traced=True), 1.5, "MLP 64-128-10, traced"
    ),
    peer.Workload(
        lambda: _training_step(128, [784, 256, 128, 10], traced=False),
        1.5,
        "MLP 784-256-128-10, eager",
    ),
    peer.Workload(
        lambda: _training_step(128, [784, 256, 128, 10], traced=True),
        1.5,
        "MLP 784-256-128-10, traced",
    ),
    peer.Workload(lambda: _embedding_step(traced=False), 1, "embedding 100,000 x 128, eager"),
    peer.Workload(lambda: _embedding_step(traced=True), 1, "embedding 100,000 x 128, traced"),
]

if __name__ == "__main__":
    sys.exit(peer.main(WORKLOADS, _processes))
