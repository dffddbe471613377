"""Keras 3, unchanged, gives the same results on this framework as on the original.

Both sides run in the original's Python, which has Keras, so that must be of this Python's version.
"""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from keras_cases import CASES, MISSING
from original import original_python

import harness
import tensorflow as tf

HERE = Path(__file__).parent
MODELS = [
    "dense",
    "dense_eagerly",
    "convolutional",
    "convolutional_1d",
    "recurrent",
    "masked_recurrent",
    "embedding",
    "attention",
    "steps_per_execution",
]
WHICH = "import tensorflow as tf; print(hasattr(tf.distribute, 'TLS'))"


class Side:
    """Runs programs with Keras, on the original or, if `package` is given, on that."""

    def __init__(self, folder, package=None):
        self.folder = folder
        paths = folder / "paths"
        paths.mkdir()
        if package is not None:
            (paths / "tensorflow").symlink_to(package)
        self._environ = os.environ | {
            "KERAS_BACKEND": "tensorflow",
            "KERAS_HOME": str(folder),
            "PYTHONPATH": os.pathsep.join([str(paths), str(HERE)]),
            "TF_ENABLE_ONEDNN_OPTS": "0",
        }

    def run(self, *arguments):
        command = [original_python(), *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self._environ, capture_output=True, errors="replace"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def results(self, program, *arguments):
        self.run(HERE / program, *arguments)
        return pickle.loads((self.folder / "results.pickle").read_bytes())


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    ours = Side(tmp_path_factory.mktemp("ours"), Path(tf.__file__).absolute().parent)
    theirs = Side(tmp_path_factory.mktemp("theirs"))
    assert [side.run("-c", WHICH).strip() for side in (ours, theirs)] == ["True", "False"]
    return ours, theirs


@pytest.fixture(scope="module")
def trained(sides):
    found = [side.results("keras_training.py", side.folder) for side in sides]
    for results in found:
        assert list(results) == MODELS
    return found


@pytest.mark.parametrize("name", MODELS)
def test_a_model_follows_the_same_loss_for_20_steps(trained, name):
    ours, theirs = (results[name] for results in trained)
    for result in ours, theirs:
        assert isinstance(result, dict), result
    # Keras reports once for the three steps of an execution.
    assert len(theirs["losses"]) == (7 if name == "steps_per_execution" else 20)
    assert np.mean(theirs["later losses"]) < np.mean(theirs["losses"])
    for key, expected in theirs.items():
        np.testing.assert_allclose(ours[key], expected, rtol=1e-4, atol=1e-5, err_msg=key)


def test_each_side_loads_the_models_of_the_other(sides, trained):
    for side, other, expected in zip(sides, sides[::-1], trained[::-1], strict=True):
        # The original runs a convolution with groups only under XLA, which our export does not ask for.
        no_export = [] if side is sides[0] else ["convolutional_1d"]
        loaded = side.results("keras_loading.py", other.folder, *no_export)
        assert list(loaded) == MODELS
        for name, predictions in loaded.items():
            for way, found in predictions.items():
                np.testing.assert_allclose(
                    found, expected[name]["predictions"], atol=1e-5, err_msg=f"{name}, {way}"
                )


def test_each_part_gives_the_same_result_or_names_what_is_missing(sides):
    ours, theirs = (side.results("keras_parts.py", "results.pickle") for side in sides)
    assert set(MISSING) <= set(CASES)
    problems = []
    for case in CASES:
        if harness.is_error(theirs[case]):
            fits = False
        elif case in MISSING:
            fits = harness.is_error(ours[case]) and MISSING[case] in ours[case][2]
        else:
            fits = harness.same(ours[case], theirs[case], 5)
        if not fits:
            problems.append((case, ours[case], theirs[case]))
    if problems:
        pytest.fail(harness.report(problems), pytrace=False)
