"""Loads the models that keras_training.py has left in a folder.

    keras_loading.py FOLDER [MODEL...]

It pickles their predictions as `results.pickle`, in the current folder. The exports of the models
that are named are left out.
"""

from __future__ import annotations

import pickle
import sys
from pathlib import Path
from typing import Any

import keras
import keras_training

import tensorflow as tf


def predictions(name: str, folder: Path) -> dict[str, Any]:
    task = keras_training.TASKS[name]()
    x = keras_training.examples(task)[0][: keras_training.PREDICTED]
    rebuilt = keras_training.build(task)
    tf.train.Checkpoint(model=rebuilt).read(str(folder / name)).expect_partial()
    found = {
        "load_model": keras.saving.load_model(folder / f"{name}.keras").predict(x, verbose=0),
        "checkpoint": rebuilt.predict(x, verbose=0),
    }
    if name not in sys.argv[2:]:
        exported = tf.saved_model.load(str(folder / f"{name}_exported"))
        signature = exported.signatures["serving_default"]
        found["export"] = exported.serve(x).numpy()
        found["signature"] = signature(x=tf.constant(x))["output_0"].numpy()
    return found


if __name__ == "__main__":
    results = {name: predictions(name, Path(sys.argv[1])) for name in keras_training.TASKS}
    Path("results.pickle").write_bytes(pickle.dumps(results))
