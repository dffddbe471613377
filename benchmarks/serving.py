"""Serves SavedModels beside the original: two published ones, and its exports of six Keras networks.

The original's environment must have Keras, and: pip install --no-deps basic-pitch==0.4.0 guesslang==2.2.1
"""

from __future__ import annotations

import functools
import os
import statistics
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from typing import Any

import keras_steps
import peer

PUBLISHED = {
    "basic-pitch": "basic_pitch/saved_models/icassp_2022/nmp",
    "guesslang": "guesslang/data/model",
}
EXPORTED = {network.__name__: network for network in keras_steps.NETWORKS}
MODELS = [*PUBLISHED, *EXPORTED]
_FOLDER = "SERVING_MODELS"  # The variable in which each process finds the models.


def gather() -> None:
    """The original runs this, to put each model into the folder under its name."""
    for name, path in PUBLISHED.items():
        os.symlink(f"{sysconfig.get_path('purelib')}/{path}", f"{os.environ[_FOLDER]}/{name}")
    for name, network in EXPORTED.items():
        keras_steps.model_of(network).export(f"{os.environ[_FOLDER]}/{name}", verbose=False)


def _input_of(model: str) -> Any:
    import numpy as np

    if model in EXPORTED:
        return keras_steps.examples(EXPORTED[model], 1)
    if model == "guesslang":
        return ["def add(x, y):\n    return x + y\n" * 30]
    return np.random.default_rng(0).uniform(-1, 1, (1, 43844, 1)).astype(np.float32)


def serve(model: str) -> Callable[[], object]:
    import tensorflow as tf

    folder, x = f"{os.environ[_FOLDER]}/{model}", _input_of(model)
    v1: Any = tf.compat.v1
    if model == "basic-pitch" and hasattr(v1, "saved_model"):
        # The original opens this one only with its loader for sessions.
        session = v1.Session(graph=tf.Graph())
        described = v1.saved_model.load(session, ["serve"], folder).signature_def["serving_default"]
        fetches = [output.name for output in described.outputs.values()]
        return lambda: session.run(fetches, {described.inputs["input_2"].name: x})
    loaded, given = tf.saved_model.load(folder), tf.constant(x)
    return lambda: loaded.signatures["serving_default"](given)


def first_results(ours: peer.Side, theirs: peer.Side) -> bool:
    """From the start of a process to its end, with one result in between."""
    met = []
    for model in MODELS:
        arguments = os.path.abspath(__file__), "--once", model
        turns = [[peer.run_process(side, *arguments) for side in (ours, theirs)] for _ in range(3)]
        sides = list(zip(*turns, strict=True))
        mine, other = (statistics.median(run.seconds for run in runs) for runs in sides)
        met.append(peer.show(f"{model}, first result", mine, other, "s", 10))
        mine, other = (statistics.median(run.peak_megabytes for run in runs) for runs in sides)
        met.append(peer.show(f"{model}, peak memory", mine, other, "MB", 5))
    return all(met)


def main() -> int:
    if sys.argv[1:2] == ["--once"]:
        serve(sys.argv[2])()
        return 0
    if sys.argv[1:] == ["--gather"]:
        gather()
        return 0
    workloads = [peer.Workload(functools.partial(serve, name), 1, name) for name in MODELS]
    with tempfile.TemporaryDirectory() as folder:
        if _FOLDER not in os.environ:
            os.environ[_FOLDER] = folder
            peer.run_process(peer.sides()[1], os.path.abspath(__file__), "--gather")
        return peer.main(workloads, first_results)


if __name__ == "__main__":
    sys.exit(main())
