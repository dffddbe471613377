"""Runs programs on the original TensorFlow.

TF_ORACLE_PYTHON names the Python of a venv that has `tensorflow-cpu` 2.22 and scikit-learn, and
the models that saved_model_oracle_test.py names.
"""

from __future__ import annotations

import functools
import os
import subprocess
from pathlib import Path

import pytest


@functools.cache
def original_python() -> str:
    """`tf.__version__` is the same on both sides, so the distribution's name tells them apart."""
    python = os.environ.get("TF_ORACLE_PYTHON")
    if not python:
        pytest.fail("Set TF_ORACLE_PYTHON to a Python that has tensorflow-cpu.", pytrace=False)
    program = "import importlib.metadata as m; print(m.version('tensorflow-cpu'))"
    found = subprocess.run([python, "-I", "-c", program], capture_output=True, check=False)
    if not found.stdout.startswith(b"2."):
        pytest.fail(f"TF_ORACLE_PYTHON is {python}, which has no tensorflow-cpu.", pytrace=False)
    return python


def run_original(*arguments: str | Path) -> str:
    """Runs that Python, and returns what it prints."""
    python = original_python()
    # oneDNN, which only some CPUs get, would change what the original does with NaN and bad shapes.
    environ = os.environ | {"TF_ENABLE_ONEDNN_OPTS": "0"}
    result = subprocess.run(
        [python, "-I", *arguments], env=environ, capture_output=True, errors="replace", check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
