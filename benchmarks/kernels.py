"""Times float32 matrix products and convolutions beside the original TensorFlow.

Each runs in a `tf.function`. The weights of a layer are constants, as in a frozen model.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import peer

TARGET = 0.8
# Rows, depth and columns.
PRODUCTS = [(1024, 1024, 1024), (128, 256, 256)]
DENSE = [(1, 2048, 1000), (128, 512, 2048)]
# Batch, side, channels, filter side, stride and filters: layers of ResNet50 and MobileNetV2.
CONVOLUTIONS = [
    (1, 224, 3, 7, 2, 64),
    (1, 56, 64, 3, 1, 64),
    (8, 28, 128, 3, 1, 128),
    (1, 7, 512, 3, 1, 512),
    (1, 14, 1024, 1, 1, 256),
    (1, 112, 16, 1, 1, 96),
]
DEPTHWISE = [(1, 112, 96, 3, 2, 1), (1, 14, 384, 3, 1, 1)]
# These are timed with both gradients, as in training.
TRAINED_DEPTHWISE = [(8, 56, 96, 3, 2, 1), (32, 28, 64, 3, 1, 1), (32, 14, 384, 3, 1, 1)]


def _noise(*shape: int) -> Any:
    import numpy as np

    import tensorflow as tf

    return tf.constant(np.random.default_rng(0).standard_normal(shape, np.float32))


def _timed(compute: Callable[..., Any], *inputs: Any) -> Callable[[], object]:
    import tensorflow as tf

    function = tf.function(compute, autograph=False)
    return lambda: function(*inputs)


def product(constant: bool, m: int, k: int, n: int) -> Callable[[], object]:
    import tensorflow as tf

    a, b = _noise(m, k), _noise(k, n)
    if not constant:
        return _timed(tf.matmul, a, b)
    weights = b.numpy()
    return _timed(lambda x: tf.matmul(x, tf.constant(weights)), a)


def convolution(
    op: str, batch: int, side: int, channels: int, size: int, stride: int, filters: int
) -> Callable[[], object]:
    import tensorflow as tf

    weights, convolve = _noise(size, size, channels, filters).numpy(), getattr(tf.nn, op)
    return _timed(
        lambda x: convolve(x, tf.constant(weights), [1, stride, stride, 1], "SAME"),
        _noise(batch, side, side, channels),
    )


def trained_depthwise(
    batch: int, side: int, channels: int, size: int, stride: int, multiplier: int
) -> Callable[[], object]:
    import tensorflow as tf

    def step(x: Any, weights: Any, seed: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch([x, weights])
            y = tf.nn.depthwise_conv2d(x, weights, [1, stride, stride, 1], "SAME")
        return y, tape.gradient(y, [x, weights], seed)

    x, weights = _noise(batch, side, side, channels), _noise(size, size, channels, multiplier)
    seed = _noise(batch, side // stride, side // stride, channels * multiplier)
    return _timed(step, x, weights, seed)


def workloads() -> list[peer.Workload]:
    products = [
        (functools.partial(product, name == "dense", *sizes), "{} {}x{}x{}".format(name, *sizes))
        for name, table in (("matmul", PRODUCTS), ("dense", DENSE))
        for sizes in table
    ]
    layers = [
        (
            functools.partial(convolution, op, *sizes),
            "{0} {1}x{2}x{2}x{3} {4}x{4}/{5} {6}".format(op.split("_")[0], *sizes),
        )
        for op, table in (("conv2d", CONVOLUTIONS), ("depthwise_conv2d", DEPTHWISE))
        for sizes in table
    ]
    trained = [
        peer.Workload(
            functools.partial(trained_depthwise, *sizes),
            1,
            "depthwise, trained {0}x{1}x{1}x{2} /{4}".format(*sizes),
        )
        for sizes in TRAINED_DEPTHWISE
    ]
    return [peer.Workload(set_up, TARGET, label) for set_up, label in products + layers] + trained


if __name__ == "__main__":
    sys.exit(peer.main(workloads()))
