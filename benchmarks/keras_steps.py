"""Steps of `fit` and `predict` in Keras 3, beside the original TensorFlow with oneDNN on.

A call is one pass over a few batches, so it includes Keras's own work for each step and each pass.
Both Pythons need Keras.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import peer

TARGET = 1
STEPS = 16
BATCH = 32
WORDS = 5000


def dense(layers: Any, x: Any) -> Any:
    x = layers.Dropout(0.2)(layers.Dense(256, "relu")(x))
    return layers.Dense(128, "relu")(x)


def convolutional(layers: Any, x: Any) -> Any:
    for filters in 32, 64:
        x = layers.MaxPooling2D()(layers.Conv2D(filters, 3, activation="relu")(x))
    return layers.Flatten()(x)


def separable(layers: Any, x: Any) -> Any:
    x = layers.Conv2D(32, 3, strides=2)(x)
    for _ in range(2):
        x = layers.SeparableConv2D(64, 3, padding="same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization()(x))
    return layers.GlobalAveragePooling2D()(x)


def recurrent(layers: Any, x: Any) -> Any:
    return layers.LSTM(64)(x)


def embedding(layers: Any, x: Any) -> Any:
    return layers.GlobalAveragePooling1D()(layers.Embedding(WORDS, 64)(x))


def attention(layers: Any, x: Any) -> Any:
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(4, 16)(x, x))
    x = layers.LayerNormalization()(x + layers.Dense(64)(layers.Dense(256, "gelu")(x)))
    return layers.GlobalAveragePooling1D()(x)


# Each network, and the shape of one example.
NETWORKS = {
    dense: (784,),
    convolutional: (28, 28, 1),
    separable: (32, 32, 3),
    recurrent: (40, 32),
    embedding: (100,),
    attention: (64, 64),
}


def examples(network: Any, count: int) -> Any:
    import numpy as np

    random, shape = np.random.default_rng(0), (count, *NETWORKS[network])
    if network is embedding:
        return random.integers(0, WORDS, shape, np.int32)
    return random.standard_normal(shape, np.float32)


def model_of(network: Any) -> Any:
    import keras

    keras.utils.set_random_seed(0)
    given = keras.Input(NETWORKS[network], dtype=examples(network, 1).dtype.name)
    return keras.Model(given, keras.layers.Dense(10, "softmax")(network(keras.layers, given)))


def _set_up(network: Any, method: str) -> Callable[[], object]:
    import tensorflow as tf

    model, x = model_of(network), examples(network, STEPS * BATCH)
    model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    data = tf.data.Dataset.from_tensor_slices((x, [i % 10 for i in range(len(x))])).batch(BATCH)
    options = {"shuffle": False} if method == "fit" else {}
    return functools.partial(getattr(model, method), data.cache(), verbose=0, **options)


WORKLOADS = [
    peer.Workload(
        functools.partial(_set_up, network, method),
        TARGET,
        f"{network.__name__}, {STEPS} steps of {method}",
    )
    for network in NETWORKS
    for method in ("fit", "predict")
]

if __name__ == "__main__":
    sys.exit(peer.main(WORKLOADS))
