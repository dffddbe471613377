"""Compares this framework with the original TensorFlow.

TF_ORACLE_PYTHON names the Python of a venv that has `tensorflow-cpu` 2.22 and scikit-learn.
"""

import os
import pickle
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest

CASES_FILE = Path(__file__).with_name("cases.py")
EXAMPLE = Path(__file__).parents[3] / "examples" / "train_digits.py"
cases = runpy.run_path(str(CASES_FILE))


def run_oracle(*arguments):
    python = os.environ.get("TF_ORACLE_PYTHON")
    if not python:
        pytest.fail("Set TF_ORACLE_PYTHON to a Python that has tensorflow-cpu.", pytrace=False)
    result = subprocess.run([python, "-I", *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    file = tmp_path_factory.mktemp("oracle") / "outcomes.pickle"
    run_oracle(CASES_FILE, file)
    version, outcomes = pickle.loads(file.read_bytes())
    assert version.startswith("2."), f"TF_ORACLE_PYTHON has tensorflow {version}, not the original"
    return outcomes


def assert_same(ours, theirs):
    assert type(ours) is type(theirs), (ours, theirs)
    if not isinstance(theirs, list):
        assert ours == theirs
    elif theirs[:1] == ["tensor"]:
        assert ours[:3] == theirs[:3]
        tolerance = {"float32": 2e-5, "float64": 1e-11}.get(theirs[1], 0)
        np.testing.assert_allclose(ours[3], theirs[3], rtol=tolerance, atol=tolerance)
    else:
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)


@pytest.mark.parametrize("case", cases["CASES"])
def test_same_outcome(case, oracle):
    assert_same(cases["outcome"](case), oracle[case])


def test_the_comparison_notices_values_types_shapes_and_errors(oracle):
    for wrong in "f + 1e-3", "tf.cast(f, tf.float64)", "tf.reshape(f, [-1])", "f + d":
        with pytest.raises(AssertionError):
            assert_same(cases["outcome"](wrong), oracle["tf.identity(f)"])


def test_the_example_follows_the_same_loss_curve(capsys):
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    ours, theirs = (
        [float(number) for number in re.findall(r"\d\.\d+", output)]
        for output in (capsys.readouterr().out, run_oracle(EXAMPLE))
    )
    assert theirs[-1] >= 0.95
    assert ours == pytest.approx(theirs, abs=0.005)
