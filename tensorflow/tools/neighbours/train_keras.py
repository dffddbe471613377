"""Trains, logs, saves and loads a model with Keras, and prints the results. KERAS_BACKEND says on what."""

from __future__ import annotations

import enum
import json
from typing import Any

import keras
import numpy as np
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray


class Side(enum.Enum):
    LEFT = "left"


def logged(folder: str) -> dict[str, Any]:
    """The dashboard of each tag in the logs, and the losses."""
    events = EventAccumulator(folder, size_guidance={"tensors": 0}).Reload()
    tags = events.Tags()["tensors"]
    return {
        "dashboards": sorted({events.SummaryMetadata(tag).plugin_data.plugin_name for tag in tags}),
        "losses": [
            [event.step, round(make_ndarray(event.tensor_proto).item(), 5)]
            for event in events.Tensors("epoch_loss")
        ],
    }


def main() -> None:
    keras.utils.set_random_seed(1)
    x = np.eye(4, dtype="float32")
    layers = [keras.Input([4]), keras.layers.Rescaling(2.0), keras.layers.Dense(2)]
    model = keras.Sequential(layers)
    model.compile("sgd", "mse")
    callbacks = [
        keras.callbacks.TensorBoard("logs", histogram_freq=1, write_images=True, update_freq=1),
        keras.callbacks.ModelCheckpoint("best.weights.h5", save_weights_only=True),
    ]
    data = x, x[:, :2]
    model.fit(*data, epochs=2, validation_data=data, callbacks=callbacks, verbose=0)
    model.save("model.keras")
    loaded = keras.saving.load_model("model.keras")
    rebuilt = keras.models.model_from_json(model.to_json())
    rebuilt.load_weights("best.weights.h5")
    # The encoder for the older format asks `tensorflow` about each value that JSON cannot hold.
    older_format = keras.src.legacy.saving.json_utils.Encoder()
    seen = {
        "backend": keras.backend.backend(),
        "predictions": [round(float(m.predict(x, verbose=0).sum()), 5) for m in (loaded, rebuilt)],
        "encoded": older_format.encode([Side.LEFT, b"bytes"]),
        "logs": logged("logs/train"),
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
