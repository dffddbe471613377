"""Packages that use any `tensorflow` that they find do the same with our wheel as with none."""

import json
import subprocess

import pytest

from harness import Drivers, clean_environ, locked_prefix
from support import REPO

pytestmark = pytest.mark.slow

PROGRAMS = REPO / "tensorflow" / "tools" / "neighbours"
# Without `tensorflow`, Keras writes its logs through tensorboardX.
PACKAGES = ["tensorboard==2.22.0", "keras==3.16.0", "jax==0.10.2", "tensorboardX"]


def install(python, *packages):
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *packages], check=True)


def output_of(python, program, folder):
    done = subprocess.run(
        [python, PROGRAMS / program],
        cwd=folder,
        env=clean_environ(KERAS_BACKEND="jax", KERAS_HOME=folder),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def wheel():
    tree = Drivers(REPO)
    tree.tfci("wheel.sh").expect(0)
    (built,) = tree.output.glob("*cp311*.whl")
    return built


@pytest.fixture(scope="module")
def outputs(wheel, tmp_path_factory):
    """What each program prints before our wheel is installed, and after."""
    venv = tmp_path_factory.mktemp("venv")
    subprocess.run([locked_prefix("py311") / "bin" / "python3", "-m", "venv", venv], check=True)
    python = venv / "bin" / "python"
    found = {path.name: [] for path in PROGRAMS.glob("*.py")}
    for packages, has_tensorflow in (PACKAGES, False), ([wheel], True):
        install(python, *packages)
        imported = subprocess.run(
            [python, "-c", "import tensorflow"], cwd=venv, capture_output=True
        )
        assert (imported.returncode == 0) == has_tensorflow
        for program, printed in found.items():
            printed.append(output_of(python, program, tmp_path_factory.mktemp("run")))
    return found


def test_tensorboard_serves_logs_that_grow(outputs):
    alone, beside = outputs["serve_tensorboard.py"]
    assert beside == alone
    assert beside["later"] == [[1, 0.5], [2, 0.25]]
    assert beside["embeddings"][0]["tensorShape"] == [3, 2]


def test_keras_on_jax_trains_logs_saves_and_loads(outputs):
    alone, beside = outputs["train_keras.py"]
    assert beside == alone
    assert beside["backend"] == "jax"
    assert beside["logs"]["dashboards"] == ["graph_keras_model", "histograms", "images", "scalars"]
