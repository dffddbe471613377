"""Short programs that use Keras as its guides do. Each returns numbers to compare."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers

import tensorflow as tf

X = np.random.default_rng(0).normal(size=(22, 4)).astype(np.float32)
Y = (X[:, :1] > 0).astype(np.float32)


def _model(*first: Any, optimizer: Any = "adam") -> Any:
    model = keras.Sequential([*first, layers.Dense(3, "tanh"), layers.Dense(1, "sigmoid")])
    model.compile(optimizer, "binary_crossentropy", metrics=["accuracy"])
    return model


def _history(model: Any, *data: Any, epochs: int = 2, **options: Any) -> Any:
    history = model.fit(*data, epochs=epochs, verbose=0, **options).history
    return {key: np.array(values, np.float32) for key, values in history.items()}


def shuffled_and_weighted() -> Any:
    return _history(_model(), X, Y, batch_size=4, validation_split=0.2, class_weight={0: 1, 1: 3})


def several_inputs_and_outputs() -> Any:
    inputs = {"a": keras.Input((4,), name="a"), "b": keras.Input((1,), name="b")}
    joined = layers.Concatenate()([inputs["a"], inputs["b"]])
    model = keras.Model(inputs, {key: layers.Dense(1, name=key)(joined) for key in "cd"})
    model.compile("sgd", {"c": "mse", "d": "mae"}, loss_weights={"c": 2.0, "d": 1.0})
    data = tf.data.Dataset.from_tensor_slices(({"a": X, "b": Y}, {"c": Y, "d": -Y})).batch(5)
    return _history(model, data.repeat(), steps_per_epoch=3), model.predict(data, verbose=0)


def from_a_generator() -> Any:
    return _history(_model(), ((X[i:], Y[i:]) for i in range(6)), steps_per_epoch=3)


class _Batches(keras.utils.PyDataset):  # type: ignore[misc]
    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: int) -> Any:
        return X[index::3], Y[index::3]


def from_a_py_dataset(workers: int) -> Any:
    return _history(_model(), _Batches(workers=workers), shuffle=False)


def from_tensors() -> Any:
    model, x, y = _model(), tf.constant(X), tf.constant(Y)
    history = _history(model, x, y)
    return history, np.float32(model.train_on_batch(x, y)), model.predict_on_batch(x)


class Autoencoder(keras.Model):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.parts = [layers.Dense(2), layers.Dense(4)]
        self.seeds = keras.random.SeedGenerator(1)
        self.error = keras.metrics.Mean(name="error")

    def call(self, x: Any) -> Any:
        code = self.parts[0](x)
        return self.parts[1](code + keras.random.normal(tf.shape(code), seed=self.seeds))

    def train_step(self, x: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(self(x) - x))
        weights = self.trainable_weights
        self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        self.error.update_state(loss)
        return {"error": self.error.result()}


def with_a_step_of_its_own() -> Any:
    model = Autoencoder()
    model.compile("adam")
    return _history(model, X, batch_size=8)


def with_a_loop_of_its_own() -> Any:
    """The model and the optimizer make their variables while the step is traced."""
    optimizer, loss_of = tf.keras.optimizers.Adam(0.1), tf.keras.losses.MeanSquaredError()

    @tf.function
    def step(model: Any, x: Any, y: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = loss_of(y, model(x, training=True))
            if loss > 0.3:
                loss = loss * 2
        weights = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return loss

    model = _model()
    data = tf.data.Dataset.from_tensor_slices((X, Y)).batch(8)
    return [step(model, x, y) for x, y in data], step.experimental_get_tracing_count()


def with_mixed_precision() -> Any:
    keras.mixed_precision.set_global_policy("mixed_float16")
    model = _model()
    return _history(model, X, Y, batch_size=8)["loss"].astype(np.float16)


def with_state_between_batches() -> Any:
    model = _model(keras.Input((4, 1), batch_size=2), layers.LSTM(2, stateful=True))
    return _history(model, X[..., None], Y, batch_size=2, shuffle=False)


def with_adapted_preprocessing() -> Any:
    normalization = layers.Normalization()
    normalization.adapt(tf.data.Dataset.from_tensor_slices(X).batch(5))
    data = tf.data.Dataset.from_tensor_slices((X, Y)).batch(8)
    return _history(_model(), data.map(lambda x, y: (normalization(x), y)))


def with_augmentation() -> Any:
    model = _model(layers.RandomFlip(), layers.RandomRotation(0.2), layers.Flatten())
    return _history(model, X.reshape(-1, 2, 2, 1), Y, batch_size=8)


def with_text() -> Any:
    texts = ["The cat sat.", "A dog, a cat", "the end"]
    vectorization = layers.TextVectorization(output_sequence_length=4)
    vectorization.adapt(texts)
    return vectorization(texts), list(map(str, vectorization.get_vocabulary()))


def with_lookups() -> Any:
    lookup = layers.StringLookup(num_oov_indices=2, output_mode="one_hot")
    lookup.adapt(["a", "b", "b"])
    inverse = layers.StringLookup(vocabulary=["a", "b"], invert=True)
    strict = layers.IntegerLookup(vocabulary=[5, 7], num_oov_indices=0)
    return lookup(["b", "x", "y"]), inverse([2, 0]), strict([7])


def with_an_optional_input() -> Any:
    class Shift(layers.Layer):  # type: ignore[misc]
        def call(self, x: Any, shift: Any = None) -> Any:
            return x if shift is None else x + shift

    inputs = {"x": keras.Input((4,), name="x"), "s": keras.Input((4,), name="s", optional=True)}
    model = keras.Model(inputs, Shift()(inputs["x"], inputs["s"]))
    return model.predict({"x": X, "s": None}, verbose=0)


def with_callbacks(folder: Path) -> Any:
    callbacks = [
        keras.callbacks.BackupAndRestore(folder / "backup"),
        keras.callbacks.EarlyStopping(restore_best_weights=True),
        keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate * 2),
        keras.callbacks.ModelCheckpoint(folder / "best.keras", save_best_only=True),
    ]
    model = _model(keras.Input((4,)))
    return _history(model, X, Y, validation_data=(X, Y), callbacks=callbacks)


def through_the_older_format(folder: Path) -> Any:
    _model(keras.Input((4,))).save(folder / "model.h5")
    return keras.saving.load_model(folder / "model.h5").predict(X, verbose=0)


def through_a_checkpoint(folder: Path) -> Any:
    """One model has its variables when it is restored, and one gets them later."""
    model = _model(keras.Input((4,)))
    _history(model, X, Y)
    path = tf.train.Checkpoint(model=model, optimizer=model.optimizer).save(str(folder / "saved"))
    built, unbuilt = _model(keras.Input((4,))), _model()
    built.optimizer.build(built.trainable_weights)
    tf.train.Checkpoint(model=built, optimizer=built.optimizer).restore(path).expect_partial()
    tf.train.Checkpoint(model=unbuilt).restore(path).expect_partial()
    return _history(built, X, Y, shuffle=False), unbuilt(X)


def through_an_export(folder: Path) -> Any:
    model = _model(keras.Input((4, 1)), layers.GRU(2), layers.BatchNormalization())
    model.export(folder / "exported")
    x = X[..., None]
    served = tf.saved_model.load(str(folder / "exported"))
    return served.serve(x), layers.TFSMLayer(str(folder / "exported"))(x)


def through_a_saved_model(folder: Path) -> Any:
    """Many programs pass the model itself, and do not call `export`."""
    model = _model(keras.Input((4,)))
    _history(model, X, Y)
    tf.saved_model.save(model, str(folder / "whole"))
    return tf.saved_model.load(str(folder / "whole")).signatures["serving_default"](tf.constant(X))


def from_a_folder_of_images(folder: Path) -> Any:
    pixels = np.random.default_rng(0).integers(0, 255, (6, 5, 5, 3), np.uint8)
    for i, image in enumerate(pixels):
        tf.io.write_file(str(folder / "images" / "ab"[i % 2] / f"{i}.png"), tf.io.encode_png(image))
    data = keras.utils.image_dataset_from_directory(
        folder / "images", batch_size=4, image_size=(3, 3), seed=1, verbose=False
    )
    return list(data), data.class_names


def from_a_time_series() -> Any:
    return list(keras.utils.timeseries_dataset_from_array(X, Y, 3, sequence_stride=5))


def with_a_stock_model() -> Any:
    model = keras.applications.MobileNetV3Small((32, 32, 3), weights=None, classes=2)
    model.compile("sgd", "sparse_categorical_crossentropy")
    images = np.random.default_rng(0).uniform(0, 255, (8, 32, 32, 3))
    return _history(model, images, Y[:8], epochs=1)["loss"].astype(np.float16)


def with_variables_as_tensors() -> Any:
    v = keras.Variable(X[:4])
    twice = tf.function(lambda w: w * 2)
    results = [tf.constant(X) @ v, tf.concat([v, X], 0), tf.cast(v, tf.float16), twice(v)]
    v.assign(-X[:4])
    return [*results, twice(v), tf.zeros_like(v), tf.shape(v), tf.add_n([v, v]), tf.norm(v)]
