"""Models that only the original can save: those of TensorFlow 1, and those of Keras.

As a program there, it saves each in FOLDER, and pickles its inputs and what it gives for them:
old_saved_models.py FOLDER
"""

from __future__ import annotations

import importlib
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

v1: Any = tf.compat.v1
TEXTS = np.array([b"the cat sat", b"", b"A dog, the end!"], object)


def numbers(*shape: int) -> Any:
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def variable(name: str, *shape: int, **options: Any) -> Any:
    return v1.get_variable(name, shape, use_resource=False, **options)


def references(folder: Path) -> Any:
    """Reference variables, of which one is partitioned, beside nodes that only train."""
    x = v1.placeholder(tf.float32, [None, 200])
    w = variable("w", 200, 2, partitioner=v1.fixed_size_partitioner(3))
    y = tf.nn.relu(tf.matmul(x, w) + variable("b", 2))
    v1.train.AdamOptimizer().minimize(tf.reduce_sum(y))
    v1.summary.histogram("y", y)
    return x, y, [numbers(3, 200)]


def branches(folder: Path) -> Any:
    x, w = v1.placeholder(tf.float32, [None]), variable("w", 1)
    total = tf.reduce_sum(x)
    with tf.control_dependencies([tf.Assert(total < 100, [x])]):
        inner = tf.identity(x)
    is_positive = total > 0
    y, z = tf.cond(
        is_positive,
        lambda: (tf.cond(total > 5, lambda: inner * w, lambda: inner + 1), tf.constant(1.0)),
        lambda: (tf.gather(inner, [5]), total),  # The index is out of range in the other cases.
    )
    again = tf.cond(is_positive, lambda: y + z, lambda: y - z)
    return x, again, [[1.0, 2.0], [9.0], [-1.0] * 6]


def loops(folder: Path) -> Any:
    x, w = v1.placeholder(tf.float32, [None, 3]), variable("w", 3, 3)

    def step(state: Any, row: Any) -> Any:
        mixed = tf.tanh(tf.linalg.matvec(w, state) + row)
        doubled = tf.while_loop(lambda v: tf.norm(v) < 3, lambda v: [v * 2], [mixed + 0.1])[0]
        return tf.cond(row[0] > 0, lambda: doubled, lambda: mixed)

    states = tf.scan(step, x, tf.zeros([3]))
    grown = tf.while_loop(
        lambda i, _: i < 3,
        lambda i, items: (i + 1, items.write(i, states[:1] * tf.cast(i, tf.float32))),
        (0, tf.TensorArray(tf.float32, 0, dynamic_size=True)),
    )[1]
    y = tf.concat([tf.map_fn(tf.math.cumsum, states), grown.concat()], 0)
    return x, y, [numbers(5, 3), numbers(1, 3)]


def text(folder: Path) -> Any:
    """A table from a file, and the lookup of sparse embeddings."""
    (folder / "words.txt").write_text("the\ncat\ndog\n")
    words = tf.lookup.TextFileInitializer(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    table = v1.lookup.StaticVocabularyTable(words, 2)
    x = v1.placeholder(tf.string, [None])
    ids = table.lookup(v1.string_split(x))
    return x, v1.nn.safe_embedding_lookup_sparse([variable("w", 5, 2)], ids), [TEXTS]


def parsed(folder: Path) -> Any:
    x = v1.placeholder(tf.string, [None])
    found = tf.raw_ops.ParseExample(
        serialized=x,
        names=[],
        sparse_keys=["tags"],
        dense_keys=["age"],
        dense_defaults=[[0.5]],
        sparse_types=[tf.int64],
        dense_shapes=[[1]],
    )
    y = found.dense_values[0] * tf.cast(tf.reduce_sum(found.sparse_values[0]), tf.float32)
    full = {"age": {"float_list": {"value": [3]}}, "tags": {"int64_list": {"value": [4, 5]}}}
    record = tf.train.Example(features={"feature": full}).SerializeToString()
    return x, y, [[record, b""]]


GRAPHS = {maker.__name__: maker for maker in (branches, loops, parsed, references, text)}
KERAS_MODELS = ("keras_images", "keras_sequences", "keras_text")


def save_graph(name: str, folder: Path) -> Any:
    with tf.Graph().as_default(), v1.Session() as session:
        x, y, inputs = GRAPHS[name](folder)
        session.run([v1.global_variables_initializer(), v1.tables_initializer()])
        v1.saved_model.simple_save(
            session, str(folder / name), {"x": x}, {"y": y}, v1.tables_initializer()
        )
        return [(value, {"y": session.run(y, {x: value})}) for value in inputs]


def _keras_layers(name: str, layers: Any) -> tuple[list[Any], Any]:
    if name == "keras_images":
        stack = [layers.Conv2D(4, 3, activation="swish"), layers.BatchNormalization()]
        return [*stack, layers.SeparableConv2D(3, 2), layers.MaxPool2D()], numbers(2, 8, 8, 3)
    if name == "keras_sequences":
        stack = [layers.Bidirectional(layers.LSTM(4, return_sequences=True)), layers.Dropout(0.5)]
        return [*stack, layers.LayerNormalization(), layers.GRU(3)], numbers(2, 5, 3)
    words = layers.TextVectorization(ngrams=2, output_sequence_length=6)
    words.adapt(TEXTS)
    return [words, layers.Embedding(30, 3), layers.GlobalAveragePooling1D()], TEXTS


def save_keras(name: str, folder: Path) -> Any:
    keras = importlib.import_module("keras")
    stack, x = _keras_layers(name, keras.layers)
    given = tf.constant(x)
    model = keras.Sequential([keras.Input(x.shape[1:], dtype=given.dtype.name), *stack])
    model.export(str(folder / name), verbose=False)
    return [(x, {"output_0": model(given).numpy()})]


if __name__ == "__main__":
    into = Path(sys.argv[1])
    answers = {name: save_keras(name, into) for name in KERAS_MODELS}
    v1.disable_control_flow_v2()
    answers |= {name: save_graph(name, into) for name in GRAPHS}
    (into / "answer.pickle").write_bytes(pickle.dumps(answers))
