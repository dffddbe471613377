"""Trains Keras models of each kind on whichever `tensorflow` it finds: keras_training.py FOLDER

It leaves the saved models and `results.pickle` there. Weights and data come from NumPy, so both
implementations start from the same numbers.
"""

from __future__ import annotations

import dataclasses
import pickle
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, optimizers

import tensorflow as tf

STEPS = 20
BATCH = 8
CLASSES = 3
WORDS = 11
LENGTH = 6
PREDICTED = 37  # So many examples, of which the last batch is short.


@dataclasses.dataclass
class Task:
    """A classifier, which maps inputs of that shape to features."""

    shape: tuple[int, ...]
    features: Callable[[Any], Any]
    optimizer: Any = "adam"
    are_words: bool = False
    options: dict[str, Any] = dataclasses.field(default_factory=dict)  # For compile().


def chain(*parts: Any) -> Callable[[Any], Any]:
    def apply(x: Any) -> Any:
        for part in parts:
            x = part(x)
        return x

    return apply


def dense(**options: Any) -> Task:
    hidden = layers.Dense(16, "relu", kernel_regularizer="l2")
    features = chain(hidden, layers.BatchNormalization(), layers.Dropout(0.25, seed=1))
    return Task((5,), features, options=options)


def convolutional() -> Task:
    features = chain(
        layers.Conv2D(4, 3, padding="same", activation="relu"),
        layers.MaxPooling2D(),
        layers.DepthwiseConv2D(3, padding="same", use_bias=False),
        layers.BatchNormalization(),
        layers.SeparableConv2D(4, 2, activation="swish"),
        layers.Conv2DTranspose(4, 2, strides=2),
        layers.AveragePooling2D(2),
        layers.Flatten(),
    )
    return Task((8, 8, 2), features, optimizers.SGD(0.02, momentum=0.9))


def convolutional_1d() -> Task:
    features = chain(
        layers.Conv1D(4, 2, padding="causal", dilation_rate=2, activation="tanh"),
        layers.Conv1D(4, 2, groups=2),
        layers.GlobalMaxPooling1D(),
    )
    return Task((LENGTH, 3), features, "rmsprop")


def recurrent() -> Task:
    features = chain(
        layers.LSTM(5, return_sequences=True, dropout=0.2, recurrent_dropout=0.2, seed=2),
        layers.GRU(4, return_sequences=True),
        layers.SimpleRNN(4),
    )
    return Task((LENGTH, 3), features, optimizers.Adam(0.01, clipnorm=0.5))


def masked_recurrent() -> Task:
    words = layers.Embedding(WORDS, 4, mask_zero=True)
    features = chain(words, layers.Bidirectional(layers.LSTM(4)))
    return Task((LENGTH,), features, optimizers.Adam(0.01), are_words=True)


def embedding() -> Task:
    features = chain(layers.Embedding(WORDS, 4), layers.GlobalAveragePooling1D())
    return Task((LENGTH,), features, optimizers.Adagrad(0.1), are_words=True)


def attention() -> Task:
    def features(words: Any) -> Any:
        x = layers.Embedding(WORDS, 8, mask_zero=True)(words)
        # The keys' bias has no gradient, and Adam would blow the rounding errors in it up.
        heads = layers.MultiHeadAttention(2, 4, dropout=0.1, use_bias=False, seed=3)
        x = layers.LayerNormalization()(layers.Add()([x, heads(x, x, use_causal_mask=True)]))
        hidden = layers.Dense(8)(layers.Dense(16, "gelu")(x))
        return layers.GlobalAveragePooling1D()(layers.Add()([x, hidden]))

    return Task((LENGTH,), features, optimizers.AdamW(0.01), are_words=True)


TASKS: dict[str, Callable[[], Task]] = {
    "dense": dense,
    "dense_eagerly": lambda: dense(run_eagerly=True),
    "convolutional": convolutional,
    "convolutional_1d": convolutional_1d,
    "recurrent": recurrent,
    "masked_recurrent": masked_recurrent,
    "embedding": embedding,
    "attention": attention,
    "steps_per_execution": lambda: dense(steps_per_execution=3),
}


def examples(task: Task) -> tuple[Any, Any]:
    random, count = np.random.default_rng(0), STEPS * BATCH
    if task.are_words:
        words = random.integers(1, WORDS, (count, LENGTH), np.int32)
        words[np.arange(LENGTH) >= random.integers(2, LENGTH + 1, (count, 1))] = 0
        return words, words[:, 0] % CLASSES
    x = random.normal(size=(count, *task.shape)).astype(np.float32)
    return x, x.reshape(count, -1)[:, :CLASSES].argmax(1)


def build(task: Task) -> Any:
    x = keras.Input(task.shape, dtype="int32" if task.are_words else "float32", name="x")
    model = keras.Model(x, layers.Dense(CLASSES, "softmax")(task.features(x)))
    random = np.random.default_rng(1)
    for weight in model.trainable_weights:
        weight.assign(random.normal(0, 0.4, weight.shape))
    loss = "sparse_categorical_crossentropy"
    model.compile(task.optimizer, loss, metrics=["accuracy"], **task.options)
    return model


def fit(model: Any, *data: Any, **options: Any) -> list[float]:
    """Returns the loss of each step. Keras reports the mean so far, so the metrics are reset."""
    losses = []

    def note(_: int, logs: dict[str, float]) -> None:
        losses.append(logs["loss"])
        model.reset_metrics()

    class Recorder(keras.callbacks.Callback):  # type: ignore[misc]
        on_train_batch_end = staticmethod(note)

    model.fit(*data, callbacks=[Recorder()], shuffle=False, verbose=0, **options)
    return losses


def train(name: str, folder: Path) -> dict[str, Any]:
    task = TASKS[name]()
    x, y = examples(task)
    model = build(task)
    results = {"losses": fit(model, x, y, batch_size=BATCH)}
    results["evaluation"] = model.evaluate(x, y, verbose=0)
    results["predictions"] = model.predict(x[:PREDICTED], verbose=0)
    model.save(folder / f"{name}.keras")
    tf.train.Checkpoint(model=model).write(str(folder / name))
    model.export(folder / f"{name}_exported", verbose=False)
    # The loaded model has the optimizer's state, and goes on from there with tf.data.
    loaded = keras.saving.load_model(folder / f"{name}.keras")
    batches = tf.data.Dataset.from_tensor_slices((x, y)).shuffle(50, seed=4).batch(BATCH)
    results["later losses"] = fit(loaded, batches)
    return results


def main(folder: Path, names: list[str]) -> None:
    results: dict[str, Any] = {}
    for name in names:
        keras.utils.clear_session()
        keras.utils.set_random_seed(1)
        try:
            results[name] = train(name, folder)
        except Exception:  # The other models still tell something.
            results[name] = traceback.format_exc()
    (folder / "results.pickle").write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    keras.config.disable_traceback_filtering()
    main(Path(sys.argv[1]), sys.argv[2:] or list(TASKS))
