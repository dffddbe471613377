"""Frozen Keras models in a Session: inference, and the time from process start to a first result.

The original makes the models. TF_MODELS_DIR names a folder in which they are kept for the next run.
"""

from __future__ import annotations

import functools
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peer

_MAKER = Path(__file__).resolve().parents[1] / "tensorflow/tools/oracle/keras_models.py"
_BATCHES = {"mlp": (1, 128), "mobilenet_v2": (1, 8), "resnet50": (1,), "transformer": (1, 8)}

# Both a function to time, and the whole of a process.
_PROGRAM = """
import numpy as np
import tensorflow as tf

with open(f"{model}.pb", "rb") as file:
    graph_def = tf.compat.v1.GraphDef.FromString(file.read())
with tf.Graph().as_default() as graph:
    tf.import_graph_def(graph_def, name="")
session = tf.compat.v1.Session(graph=graph)
feeds = {"input:0": np.load(f"{model}.npz")["input"][:1].repeat(batch, axis=0)}
session.run("logits:0", feeds)
"""


def _program(name: str, batch: int) -> str:
    return f"model, batch = {str(Path(os.environ['TF_MODELS_DIR'], name))!r}, {batch}{_PROGRAM}"


def _inference(name: str, batch: int) -> Callable[[], object]:
    names: dict[str, Any] = {}
    exec(_program(name, batch), names)
    return functools.partial(names["session"].run, "logits:0", names["feeds"])


def _first_results(ours: peer.Side, theirs: peer.Side) -> bool:
    met = []
    for name in _BATCHES:
        # The time that a process takes to end does not count.
        program = _program(name, 1) + "import os; os._exit(0)"
        rounds = [
            [peer.run_process(side, "-c", program).seconds for side in (ours, theirs)]
            for _ in range(3)
        ]
        mine, other = (statistics.median(times) for times in zip(*rounds, strict=True))
        met.append(peer.show(f"{name}, start to first result", mine, other, "s", 5))
    return all(met)


WORKLOADS = [
    peer.Workload(functools.partial(_inference, name, batch), 0.8, f"{name}, batch {batch}")
    for name, batches in _BATCHES.items()
    for batch in batches
]


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("TF_MODELS_DIR") or scratch).resolve()
        os.environ["TF_MODELS_DIR"] = str(folder)
        absent = [name for name in _BATCHES if not (folder / f"{name}.npz").exists()]
        if absent and not {"-h", "--help"} & set(sys.argv):
            peer.run_process(peer.sides()[1], "-I", str(_MAKER), str(folder), *absent)
        return peer.main(WORKLOADS, _first_results)


if __name__ == "__main__":
    sys.exit(main())
