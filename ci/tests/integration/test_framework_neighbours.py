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


def output_of(python, program, folder, backend="jax"):
    done = subprocess.run(
        [python, PROGRAMS / program],
        cwd=folder,
        env=clean_environ(KERAS_BACKEND=backend, KERAS_HOME=folder),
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
    folder = tmp_path_factory.mktemp("run")
    found["as the backend"] = output_of(python, "train_keras.py", folder, "tensorflow")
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


def test_tensorboard_reads_what_keras_logs_with_our_wheel_as_its_backend(outputs):
    seen, (on_jax, _) = outputs["as the backend"], outputs["train_keras.py"]
    assert seen["backend"] == "tensorflow"
    assert seen["logs"]["dashboards"] == on_jax["logs"]["dashboards"]
    (first, before), (second, after) = seen["logs"]["losses"]
    assert (first, second) == (0, 1)
    assert after < before
