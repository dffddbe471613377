"""Evaluates Keras's ops, layers, losses, metrics and optimizers: keras_parts.py OUTPUT

It pickles the outcome of each expression on whichever `tensorflow` it finds.
"""

from __future__ import annotations

import functools
import pickle
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import keras
import keras_workflows
import numpy as np
from keras_cases import CASES

import harness
import tensorflow as tf


def numbers(*shape: int) -> Any:
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def _dense(gradients: list[Any]) -> list[Any]:
    return [None if g is None else tf.convert_to_tensor(g) for g in gradients]


def layer(made: Any, *inputs: Any, **options: Any) -> Any:
    """A layer's results and gradients in training, traced for batches of any size."""
    given = [tf.constant(x) for x in inputs]
    symbolic = [keras.Input(x.shape[1:], dtype=x.dtype.name) for x in given]
    model = keras.Model(symbolic, made(symbolic if len(given) > 1 else symbolic[0], **options))
    for weight in model.trainable_weights:
        weight.assign(numbers(*weight.shape) / 2)

    def step(*tensors: Any) -> Any:
        sources = [x for x in tensors if x.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            results = tf.nest.flatten(model(list(tensors), training=True))
            total = sum(tf.reduce_sum(tf.sin(tf.cast(y, tf.float32))) for y in results)
        return results, _dense(tape.gradient(total, sources + model.trainable_weights))

    specs = [tf.TensorSpec([None, *x.shape[1:]], x.dtype) for x in given]
    return tf.function(step, input_signature=specs)(*given)


def measure(metric: Any, *arguments: Any) -> Any:
    """A metric's result after an eager update and a traced one."""
    metric.update_state(*arguments)
    tf.function(metric.update_state)(*map(tf.constant, arguments))
    return metric.result()


def descend(optimizer: Any) -> Any:
    """A matrix and a table after some traced steps. The table's gradient has a row twice."""
    weights = [
        keras.Variable(numbers(3, 2), name="matrix"),
        keras.Variable(numbers(5, 3), name="t"),
    ]
    optimizer.build(weights)

    @tf.function
    def step() -> None:
        with tf.GradientTape() as tape:
            rows = keras.ops.take(weights[1], [1, 3, 1], axis=0)
            loss = tf.reduce_sum(tf.sin(tf.matmul(rows, weights[0])) * numbers(3, 2))
        optimizer.apply(tape.gradient(loss, weights), weights)

    for _ in range(4):
        step()
    return [weight.numpy() for weight in weights]


def _names() -> dict[str, Any]:
    x, y = numbers(4, 3), numbers(2, 6).reshape(4, 3)
    labels = np.array([0, 2, 1, 2], np.int32)
    arrays = {
        "x": x,
        "y": y,
        "p": np.exp(x) / np.exp(x).sum(1, keepdims=True),
        "square": x.T @ x + np.eye(3, dtype=np.float32),
        "labels": labels,
        "hot": np.eye(3, dtype=np.float32)[labels],
        "words": np.array([[1, 2, 0], [3, 3, 4]], np.int32),
        "series": numbers(2, 6, 4),
        "images": numbers(2, 6, 6, 3),
    }
    modules = {"tf": tf, "np": np, "keras": keras, "ops": keras.ops, "L": keras.layers}
    return globals() | modules | arrays | {"workflows": keras_workflows}


def _evaluate(case: str, names: dict[str, Any]) -> Any:
    keras.utils.clear_session(free_memory=False)
    keras.utils.set_random_seed(1)
    return eval(case, names)


def main(output: Path, only: str = "") -> None:
    warnings.simplefilter("ignore")
    keras.config.disable_traceback_filtering()
    with tempfile.TemporaryDirectory() as folder:
        names = _names() | {"folder": Path(folder)}
        results = {
            case: harness.outcome(functools.partial(_evaluate, case, names))
            for case in CASES
            if only in case
        }
    output.write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
