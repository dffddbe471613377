"""SavedModels go both ways between this library and the original TensorFlow."""

import pickle
from pathlib import Path

import numpy as np
import old_saved_models
import pytest
import saved_models
from original import run_original

import tensorflow as tf


def assert_same(got, wanted):
    assert not isinstance(got, str) or got == wanted, got
    tf.nest.assert_same_structure(got, wanted)
    for value, other in zip(tf.nest.flatten(got), tf.nest.flatten(wanted), strict=True):
        value, other = np.asarray(value), np.asarray(other)
        assert (value.dtype, value.shape) == (other.dtype, other.shape)
        if other.dtype.kind == "f":
            np.testing.assert_allclose(value, other, rtol=0, atol=1e-4 * abs(other).max())
        else:
            assert value.tolist() == other.tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def theirs(folder):
    for name in saved_models.MODELS:
        saved_models.save(name, folder / "ours" / name)
        loaded = tf.saved_model.load(folder / "ours" / name)
        tf.saved_model.save(loaded, folder / "saved_again" / name)
    run_original(saved_models.__file__, folder)
    return pickle.loads((folder / "answer.pickle").read_bytes())


@pytest.mark.parametrize("side", ["theirs", "ours", "saved_again"])
@pytest.mark.parametrize("name", saved_models.MODELS)
def test_a_model_runs_here(name, side, theirs, folder):
    assert_same(saved_models.results(name, folder / side / name), theirs["theirs"][name])


@pytest.mark.parametrize("side", ["ours", "saved_again"])
@pytest.mark.parametrize("name", saved_models.MODELS)
def test_our_model_runs_there(name, side, theirs):
    assert_same(theirs[side][name], theirs["theirs"][name])


@pytest.mark.parametrize("name", saved_models.SESSION_INPUTS)
def test_our_model_runs_there_in_a_session(name, theirs):
    assert isinstance(theirs["theirs in a session"][name], dict)
    assert_same(theirs["ours in a session"][name], theirs["theirs in a session"][name])


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old_models")
    run_original(old_saved_models.__file__, folder)
    (folder / "words.txt").unlink()
    return folder, pickle.loads((folder / "answer.pickle").read_bytes())


@pytest.mark.parametrize("name", [*old_saved_models.GRAPHS, *old_saved_models.KERAS_MODELS])
def test_a_model_of_tensorflow_1_or_of_keras_runs_here(name, old):
    folder, answers = old
    signature = tf.saved_model.load(folder / name).signatures["serving_default"]
    for x, wanted in answers[name]:
        assert_same(saved_models.plain(signature(tf.constant(x))), wanted)


# For each wheel on PyPI: where its model lies, and an input.
PUBLISHED = {
    "basic-pitch==0.4.0": (
        "basic_pitch/saved_models/icassp_2022/nmp",
        # It takes the logarithm of a spectrum. In the empty bands of a pure tone, that is rounding.
        np.random.default_rng(0).uniform(-1, 1, (2, 43844, 1)).astype(np.float32),
    ),
    "guesslang==2.2.1": (
        "guesslang/data/model",
        ["def f(x):\n    return x + 1\n", "", "#include <stdio.h>\nint main() {}", "SELECT é"],
    ),
}
IN_SESSION = """import pickle, runpy, sys
folder, x = pickle.load(open(sys.argv[2], "rb"))
pickle.dump(runpy.run_path(sys.argv[1])["in_session"](folder, x), open(sys.argv[2], "wb"))"""


@pytest.mark.parametrize("wheel", PUBLISHED)
def test_a_published_model_runs_here(wheel, tmp_path):
    path, x = PUBLISHED[wheel]
    packages = run_original("-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    folder = Path(packages.strip(), path)
    assert folder.is_dir(), f"Run: $TF_ORACLE_PYTHON -m pip install --no-deps {wheel}"
    file = tmp_path / "exchange.pickle"
    file.write_bytes(pickle.dumps((folder, x)))
    run_original("-c", IN_SESSION, saved_models.__file__, file)
    signature = tf.saved_model.load(folder).signatures["serving_default"]
    assert_same(saved_models.plain(signature(tf.constant(x))), pickle.loads(file.read_bytes()))
