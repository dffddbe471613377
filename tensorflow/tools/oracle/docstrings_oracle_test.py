"""The examples in the original's docstrings, for the names that we export, work here too.

They are read from its installed package. A statement that fails there too is left out.
"""

import collections
import json
import os
import subprocess
import sys
from pathlib import Path

import examples_runner
import pytest
from asking import ask_original, public_names
from examples_runner import ABSENT, REFUSED, RIGHT, WRONG
from original import original_python, run_original

import tensorflow as tf

# Where an example shows a wrong value going unnoticed, the error that we raise in its place.
# The count includes the statements after it that would have shown the value.
ERRORS_INSTEAD = {
    "tf.Tensor.set_shape": ("is not compatible with the expected shape", 2),
    "tf.add": ("must be int8", 1),
    "tf.subtract": ("does not fit in int8", 1),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each name, what happens here to the statements of its docstring."""
    names_by_text = {}
    for name, text in ask_original("docstring", public_names()).items():
        if text and ">>>" in text:
            names_by_text.setdefault(text, name)
    folder = tmp_path_factory.mktemp("docstrings")
    asked, here, there = (folder / f"{x}.json" for x in ("asked", "here", "there"))
    asked.write_text(json.dumps({name: text for text, name in names_by_text.items()}))
    run_original(examples_runner.__file__, asked, there)
    # In a new process, since examples change settings. It must find the same `tensorflow`.
    # Some use tf.keras, so the original's packages come last, with the Keras that it has too.
    where = "import importlib.util; print(importlib.util.find_spec('keras').origin)"
    keras = Path(subprocess.check_output([original_python(), "-c", where], text=True).strip())
    paths = os.pathsep.join([str(Path(tf.__file__).parents[1]), *sys.path, str(keras.parents[1])])
    command = [sys.executable, examples_runner.__file__, asked, here]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, check=True)
    ours, theirs = json.loads(here.read_text()), json.loads(there.read_text())
    return {
        name: [a for a, b in zip(ours[name], theirs[name], strict=True) if b["verdict"] == RIGHT]
        for name in ours
    }


def report(outcomes, verdict):
    return "\n".join(
        f"{name}\n{x['source']}stated: {x['stated']:.300}\n   got: {x['got']:.300}"
        for name, statements in outcomes.items()
        for x in statements
        if x["verdict"] == verdict
    )


def test_each_gives_its_result_or_names_what_is_missing(outcomes):
    differing = {name for name in outcomes if any(x["verdict"] == WRONG for x in outcomes[name])}
    assert differing == set(ERRORS_INSTEAD), report(outcomes, WRONG)
    for name, (error, count) in ERRORS_INSTEAD.items():
        got = [x["got"] for x in outcomes[name] if x["verdict"] == WRONG]
        assert error in got[0]
        assert len(got) == count


def test_nearly_all_docstrings_give_every_result(outcomes):
    """One statement that needs a missing name, or differs on purpose, counts against its whole docstring."""
    counts = collections.Counter(x["verdict"] for found in outcomes.values() for x in found)
    judged = [name for name, found in outcomes.items() if found]
    flawed = [name for name in judged if any(x["verdict"] != RIGHT for x in outcomes[name])]
    whole = len(judged) - len(flawed)
    print(f"Statements: {dict(counts)}. Docstrings with no flaw: {whole} of {len(judged)}.")
    assert whole >= 0.97 * len(judged), "\n".join(report(outcomes, x) for x in (ABSENT, REFUSED))


@pytest.mark.parametrize(
    ("example", "verdict"),
    [
        (">>> tf.add(1.0, 2.0)\n<tf.Tensor: ... numpy=3.0>", RIGHT),
        (">>> tf.add(1.0, 2.0)\n<tf.Tensor: ... numpy=3.1>", WRONG),
        (">>> tf.add(1, 2).numpy()\n4", WRONG),
        (">>> tf.add(1, 2)\nTraceback (most recent call last):\nValueError: ...", WRONG),
        (">>> tf.reshape([1], [2])", WRONG),
        (">>> tf.no_such_name", ABSENT),
        (">>> tf.sin(1j)", REFUSED),
    ],
)
def test_the_runner_tells_the_verdicts_apart(example, verdict, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [x["verdict"] for x in examples_runner.run("tf.add", example)] == [verdict]
