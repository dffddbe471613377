"""Makes and freezes Keras models with the original TensorFlow: keras_models.py FOLDER [MODEL...]

MODEL.pb is a GraphDef from "input:0", of any batch size, to "logits:0" and "middle:0". MODEL.npz
holds an input and what the original computes from it. All weights come from a fixed seed.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2


def mlp(widths: tuple[int, int, int] = (784, 512, 256)) -> tuple[Any, Any]:
    x = keras.Input(widths[:1])
    middle = keras.layers.Dense(widths[1], activation="relu")(x)
    hidden = keras.layers.Dense(widths[2], activation="relu")(middle)
    return keras.Model(x, keras.layers.Dense(10)(hidden)), middle


def small_mlp() -> tuple[Any, Any]:
    """The same ops, in a file that is small enough to keep: see tools/selective."""
    return mlp((4, 8, 8))


def mobilenet_v2() -> tuple[Any, Any]:
    model = keras.applications.MobileNetV2(weights=None, classifier_activation=None)
    return model, model.get_layer("block_8_add").output


def resnet50() -> tuple[Any, Any]:
    model = keras.applications.ResNet50(weights=None, classifier_activation=None)
    return model, model.get_layer("conv3_block4_out").output


def transformer() -> tuple[Any, Any]:
    """An encoder block with a classifier on top."""
    x = keras.Input((128, 256))
    attention = keras.layers.MultiHeadAttention(num_heads=4, key_dim=64)(x, x)
    middle = keras.layers.LayerNormalization()(x + attention)
    hidden = keras.layers.Dense(256)(keras.layers.Dense(1024, activation="gelu")(middle))
    encoded = keras.layers.LayerNormalization()(middle + hidden)
    logits = keras.layers.Dense(10)(keras.layers.GlobalAveragePooling1D()(encoded))
    return keras.Model(x, logits), middle


MODELS: dict[str, Callable[[], tuple[Any, Any]]] = {
    make.__name__: make for make in (mlp, small_mlp, mobilenet_v2, resnet50, transformer)
}


def _examples(random: np.random.Generator, count: int, shape: tuple[int, ...]) -> Any:
    """Noise around a level of each example's own, which averaging over positions does not erase."""
    level = random.normal(size=(count, *[1] * (len(shape) - 1), shape[-1]))
    return (random.normal(size=(count, *shape)) + level).astype(np.float32)


def _scale(model: Any, random: np.random.Generator) -> None:
    """As Keras initializes them, a deep model's activations fade to nothing, whatever the input."""
    ranges = {"bias": (-0.2, 0.2), "gamma": (0.5, 1.2), "beta": (0.3, 1.0)}
    for weight in model.weights:
        if weight.name in ranges:
            weight.assign(random.uniform(*ranges[weight.name], weight.shape))
    norms = [layer for layer in model.layers if isinstance(layer, keras.layers.BatchNormalization)]
    for layer in norms:
        layer.momentum = 0.0  # One batch then sets the statistics.
    if norms:
        model(_examples(random, 4, model.input_shape[1:]), training=True)


def freeze(name: str, folder: Path) -> None:
    keras.utils.set_random_seed(1)
    random = np.random.default_rng(1)
    model, middle = MODELS[name]()
    _scale(model, random)
    both = keras.Model(model.input, [model.output, middle])

    def infer(x: Any) -> Any:
        logits, middle = both(x, training=False)
        return tf.identity(logits, name="logits"), tf.identity(middle, name="middle")

    spec = tf.TensorSpec(model.input_shape, name="input")
    frozen = convert_variables_to_constants_v2(tf.function(infer).get_concrete_function(spec))
    x = _examples(random, 2, model.input_shape[1:])
    logits, middle = infer(tf.constant(x))
    (folder / f"{name}.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    np.savez(folder / f"{name}.npz", input=x, logits=logits.numpy(), middle=middle.numpy())


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for model_name in sys.argv[2:] or MODELS:
        freeze(model_name, Path(sys.argv[1]))
