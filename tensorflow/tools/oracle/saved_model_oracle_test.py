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


def chord():
    """Two seconds of three plucked notes, as a WAV file would hold them."""
    times, sound = np.arange(43844) / 22050, 0
    for start, pitch in (0, 220), (0.5, 277.2), (1, 329.6):
        harmonics = sum(np.sin(2 * np.pi * pitch * k * times) / k**1.5 for k in range(1, 12))
        sound += harmonics * np.exp(2 * (start - times)) * (times >= start)
    return np.round(sound * 8000) / 32768


BASIC_PITCH = "basic-pitch==0.4.0", "basic_pitch/saved_models/icassp_2022/nmp"
GUESSLANG = "guesslang==2.2.1", "guesslang/data/model"
# For each case: a wheel on PyPI, where its model lies, and an input.
PUBLISHED = {
    "noise": (*BASIC_PITCH, np.float32(np.random.default_rng(0).uniform(-1, 1, (1, 43844, 1)))),
    "music": (*BASIC_PITCH, np.float32(chord())[None, :, None]),
    "code": (
        *GUESSLANG,
        ["def f(x):\n    return x + 1\n", "", "#include <stdio.h>\nint main() {}", "SELECT é"],
    ),
}
# basic-pitch takes the logarithm of a spectrum, whose quiet bands hold mostly rounding errors. For
# music, the original's own results with and without oneDNN differ by 1e-3.
IN_SESSION = """import os, pickle, runpy, sys
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
folder, x = pickle.load(open(sys.argv[2], "rb"))
pickle.dump(runpy.run_path(sys.argv[1])["in_session"](folder, x), open(sys.argv[2], "wb"))"""


@pytest.mark.parametrize("case", PUBLISHED)
def test_a_published_model_runs_here(case, tmp_path):
    wheel, path, x = PUBLISHED[case]
    packages = run_original("-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    folder = Path(packages.strip(), path)
    assert folder.is_dir(), f"Run: $TF_ORACLE_PYTHON -m pip install --no-deps {wheel}"
    file = tmp_path / "exchange.pickle"
    file.write_bytes(pickle.dumps((folder, x)))
    run_original("-c", IN_SESSION, saved_models.__file__, file)
    signature = tf.saved_model.load(folder).signatures["serving_default"]
    assert_same(saved_models.plain(signature(tf.constant(x))), pickle.loads(file.read_bytes()))
