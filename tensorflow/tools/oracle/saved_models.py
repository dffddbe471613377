"""Models of many kinds, which either library saves and loads.

As a program, it saves them all in FOLDER/theirs, loads those in FOLDER/ours, and pickles what they
give: saved_models.py FOLDER
"""

from __future__ import annotations

import collections
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

Pair = collections.namedtuple("Pair", ["low", "high"])
TEXTS = ["The cat, the hat!", "", "a Dog  ate é", "the"]
TEXT_SPEC = tf.TensorSpec([None], tf.string, "text")

# A model, and a function that uses a loaded copy of it.
Made = tuple[Any, Callable[[Any], Any]]


def numbers(*shape: int) -> Any:
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def module(*shapes: tuple[int, ...]) -> Any:
    made: Any = tf.Module()
    made.weights = [tf.Variable(numbers(*shape) / 2) for shape in shapes]
    return made


def served(made: Any, function: Any, spec: Any, *examples: Any) -> Made:
    """It gets one function, which is its signature too."""
    made.serve = tf.function(function, input_signature=[spec])

    def use(loaded: Any) -> Any:
        signature = loaded.signatures["serving_default"]
        (name,) = signature.structured_input_signature[1]
        return name, [(loaded.serve(x), signature(tf.constant(x))) for x in examples]

    return made, use


def dense() -> Made:
    made = module((4, 8), (8,), (8, 3))

    def serve(x: Any) -> Any:
        w, b, out = made.weights
        doubled = tf.custom_gradient(lambda y: (y * 2, lambda grad: grad))(x)
        noise = 1e-9 * tf.random.uniform([])
        return {"chances": tf.nn.softmax(tf.nn.relu(x @ w + b) @ out), "input": doubled + noise}

    return served(made, serve, tf.TensorSpec([None, 4]), numbers(5, 4), numbers(1, 4))


def convolutional() -> Made:
    made = module((3, 3, 2, 4), (3, 3, 4, 1))

    def serve(images: Any) -> Any:
        x = tf.nn.conv2d(tf.image.resize(images, [8, 8]), made.weights[0], 1, "SAME")
        x = tf.nn.depthwise_conv2d(tf.nn.relu6(x), made.weights[1], [1] * 4, "VALID")
        return tf.reduce_mean(tf.nn.max_pool2d(x, 2, 2, "SAME"), [1, 2])

    return served(made, serve, tf.TensorSpec([None, None, None, 2]), numbers(2, 11, 9, 2))


def volumes() -> Made:
    made = module((2, 3, 2, 2, 4))

    def serve(x: Any) -> Any:
        y = tf.nn.conv3d(x, made.weights[0], [1, 2, 1, 1, 1], "SAME")
        return tf.nn.avg_pool3d(y, 2, 1, "SAME"), tf.nn.max_pool3d(y, 2, 2, "VALID")

    return served(made, serve, tf.TensorSpec([None, 5, 4, 4, 2]), numbers(2, 5, 4, 4, 2))


def recurrent() -> Made:
    made = module((3, 4), (4, 4))

    def serve(steps: Any) -> Any:
        state, states = tf.zeros([1, 4]), tf.TensorArray(tf.float32, tf.shape(steps)[0])
        for i in tf.range(tf.shape(steps)[0]):
            state = tf.tanh(steps[i][None] @ made.weights[0] + state @ made.weights[1])
            if tf.reduce_sum(state) > 0:
                state /= 2
            states = states.write(i, state[0])
        return states.stack()

    return served(made, serve, tf.TensorSpec([None, 3]), numbers(6, 3), numbers(1, 3))


def attention() -> Made:
    made = module((10, 4), (4, 4))

    def serve(ids: Any) -> Any:
        x = tf.nn.embedding_lookup(made.weights[0], ids)
        scores = tf.nn.softmax(tf.einsum("bid,de,bje->bij", x, made.weights[1], x))
        return tf.nn.gelu(scores @ x)

    return served(made, serve, tf.TensorSpec([None, None], tf.int32), [[1, 9, 3], [0, 0, 2]])


def spectrogram() -> Made:
    def serve(audio: Any) -> Any:
        power = tf.abs(tf.signal.stft(audio, 50, 20)) ** 2
        return tf.math.log(power @ tf.signal.linear_to_mel_weight_matrix(6, 33) + 1)

    return served(module(), serve, tf.TensorSpec([None, None]), numbers(2, 300))


def detector() -> Made:
    def serve(rows: Any) -> Any:
        boxes = tf.concat([rows[:, :2], rows[:, :2] + 2], 1)
        return tf.gather(boxes, tf.image.non_max_suppression(boxes, rows[:, 2], 9, 0.3))

    return served(module(), serve, tf.TensorSpec([None, 3]), numbers(30, 3))


def vocabulary() -> Made:
    made = module((6, 2))
    with tempfile.NamedTemporaryFile("w", suffix=".txt", delete=False) as file:
        file.write("the\ncat\ndog\n")
    index = tf.lookup.TextFileIndex
    words = tf.lookup.TextFileInitializer(
        file.name, tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
    )
    made.table = tf.lookup.StaticVocabularyTable(words, 3)
    made.scratch = file.name  # It is removed after the save.

    def serve(text: Any) -> Any:
        clean = tf.strings.regex_replace(tf.strings.lower(text), r"[[:punct:]]+", " ")
        ids = made.table.lookup(tf.strings.split(clean))
        return tf.gather(
            made.weights[0], ids.to_tensor(-1) + 1 - tf.cast(ids.to_tensor() > 4, tf.int64)
        )

    return served(made, serve, TEXT_SPEC, TEXTS)


def hashed_ngrams() -> Made:
    made = module((16, 3))
    names = tf.lookup.KeyValueTensorInitializer(np.arange(2), ["no", "yes"])
    made.labels = tf.lookup.StaticHashTable(names, "unsure")

    def serve(text: Any) -> Any:
        grams = tf.strings.ngrams(tf.strings.bytes_split(text), [1, 3], pad_values="_")
        ids = tf.strings.to_hash_bucket_fast(grams, 16)
        scores = tf.sparse.segment_mean(made.weights[0], ids.values, ids.value_rowids())
        return scores, made.labels.lookup(tf.argmax(scores, 1))

    return served(made, serve, TEXT_SPEC, TEXTS)


def examples() -> Made:
    made = module((5, 2))
    features = {
        "age": tf.io.FixedLenFeature([], tf.float32, 0.5),
        "tags": tf.io.VarLenFeature(tf.string),
    }

    def serve(records: Any) -> Any:
        parsed = tf.io.parse_example(records, features)
        tags, _ = tf.sparse.fill_empty_rows(parsed["tags"], "none")
        ids = tf.strings.to_hash_bucket_strong(tags.values, 5, [1, 2])
        return (
            tf.sparse.segment_sqrt_n(made.weights[0], ids, tags.indices[:, 0])
            * parsed["age"][:, None]
        )

    return served(made, serve, tf.TensorSpec([None], tf.string), records())


def records() -> list[bytes]:
    full = {"age": {"float_list": {"value": [3]}}, "tags": {"bytes_list": {"value": [b"a", b"bc"]}}}
    return [tf.train.Example(features={"feature": x}).SerializeToString() for x in (full, {})]


def stateful() -> Made:
    made = module()
    made.calls = tf.Variable(0, trainable=False)
    made.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    made.seen.insert(tf.constant(["the"]), tf.constant([5], tf.int64))

    def serve(text: Any) -> Any:
        made.seen.insert(text, made.seen.lookup(text) + 1)
        return made.seen.lookup(text), made.calls.assign_add(1) + 0

    return served(made, serve, TEXT_SPEC, TEXTS, TEXTS[2:])


def trainable() -> Made:
    made = module((3, 2))
    scale = tf.constant([1.0, 2.0])  # It is captured.
    made.loss = tf.function(lambda x: tf.reduce_sum(tf.tanh(x @ made.weights[0]) * scale))
    made.loss.get_concrete_function(tf.TensorSpec([None, 3]))

    def use(loaded: Any) -> Any:
        @tf.function
        def step(x: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = loaded.loss(x)
            loaded.weights[0].assign_sub(0.1 * tape.gradient(loss, loaded.weights[0]))
            return loss

        with tf.GradientTape() as tape:
            first = loaded.loss(numbers(4, 3))
        return tape.gradient(first, loaded.weights), [step(numbers(4, 3)) for _ in range(3)]

    return made, use


class _Structured(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        self.parts = {"inner": module((2,)), "both": (tf.Variable(1), [tf.Variable("a")])}

    @tf.function
    def __call__(self, x: Any, training: bool = False, *, mode: str = "add") -> Any:
        y = x["a"] + x["b"][0] if mode == "add" else x["a"] * x["b"][0]
        return Pair(y, [None, y * self.parts["inner"].weights[0] if training else -y])


def structured() -> Made:
    made = _Structured()
    x = {"a": tf.constant([1.0, 2.0]), "b": [tf.constant(3.0)]}
    made(x), made(x, True), made(x, mode="multiply")

    def use(loaded: Any) -> Any:
        results = [loaded(x), loaded(x, training=True), loaded(x, False, mode="multiply")]
        both = loaded.parts["both"]
        return results, results[0].low, both[0], both[1][0], list(loaded.signatures)

    return made, use


def composite() -> Made:
    made = module()
    made.rows = tf.function(
        lambda rows: (rows * 2, tf.reduce_sum(rows, 1)),
        input_signature=[tf.RaggedTensorSpec([None, None], tf.float32)],
    )
    made.sparse = tf.function(
        lambda x: tf.sparse.reshape(x, [-1]),
        input_signature=[tf.SparseTensorSpec([None, 2], tf.float32)],
    )

    def use(loaded: Any) -> Any:
        rows, sums = loaded.rows(tf.ragged.constant([[1.0, 2.0], [], [3.0]]))
        flat = loaded.sparse(tf.sparse.from_dense([[0.0, 1.0], [2.0, 0.0]]))
        return rows.to_list(), sums, tf.sparse.to_dense(flat)

    return made, use


def with_asset() -> Made:
    made = module()
    with tempfile.NamedTemporaryFile("w", suffix=" é.txt", delete=False) as file:
        file.write("Hello, ")
    made.greeting, made.scratch = tf.saved_model.Asset(file.name), file.name
    return served(made, lambda text: tf.io.read_file(made.greeting) + text, TEXT_SPEC, TEXTS)


_MAKERS = [attention, composite, convolutional, dense, detector, examples, hashed_ngrams, recurrent]
_MAKERS += [spectrogram, stateful, structured, trainable, vocabulary, volumes, with_asset]
MODELS = {maker.__name__: maker for maker in _MAKERS}


def plain(value: Any) -> Any:
    return tf.nest.map_structure(lambda x: x.numpy() if hasattr(x, "numpy") else x, _bare(value))


def _bare(value: Any) -> Any:
    """With no named tuples, which could not be unpickled."""
    if isinstance(value, (list, tuple)):
        return [_bare(item) for item in value]
    return {key: _bare(value[key]) for key in value} if isinstance(value, dict) else value


def save(name: str, folder: Path) -> None:
    made, _ = MODELS[name]()
    tf.saved_model.save(made, str(folder))
    if hasattr(made, "scratch"):
        Path(made.scratch).unlink()


def results(name: str, folder: Path) -> Any:
    made, use = MODELS[name]()
    if hasattr(made, "scratch"):
        Path(made.scratch).unlink()
    return plain(use(tf.saved_model.load(str(folder))))


def in_session(folder: Path, x: Any) -> Any:
    """What the signature gives by the original's loader for TensorFlow 1, as a server runs it."""
    v1: Any = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(folder)).signature_def[
            "serving_default"
        ]
        (given,) = signature.inputs.values()
        return session.run({key: x.name for key, x in signature.outputs.items()}, {given.name: x})


SESSION_INPUTS = {
    "dense": numbers(5, 4),
    "stateful": TEXTS,
    "vocabulary": TEXTS,
    "with_asset": TEXTS,
}


def _attempt(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def answer(folder: Path) -> dict[str, Any]:
    for name in MODELS:
        save(name, folder / "theirs" / name)
    found: dict[str, Any] = {}
    for side in "theirs", "ours", "saved_again":
        found[side] = {name: _attempt(results, name, folder / side / name) for name in MODELS}
        found[f"{side} in a session"] = {
            name: _attempt(in_session, folder / side / name, x)
            for name, x in SESSION_INPUTS.items()
        }
    return found


if __name__ == "__main__":
    Path(sys.argv[1], "answer.pickle").write_bytes(pickle.dumps(answer(Path(sys.argv[1]))))
