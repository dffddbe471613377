"""Compares the outcomes of the cases with those in the original TensorFlow."""

import os
import pickle
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from original import run_original

import harness
import tensorflow as tf
from tensorflow.python import commands

EXAMPLES = Path(__file__).parents[3] / "examples"

# The C program in c/tour compares the first, and cluster_oracle_test.py the others.
OTHERWISE_COMPARED = "SymbolicGradient _Recv _Send"
# The original's gradient functions of these give None, but for EagerPyFunc, whose gradient is
# attached in Python here.
NO_GRADIENT_FLOWS = "ArgMax ArgMin Ceil EagerPyFunc Floor FloorDiv Rint Round TruncateDiv"
# To take the gradient of one of these is an error that names it.
GRADIENT_IS_MISSING = (
    "ImageProjectiveTransformV3 RaggedGather RaggedTensorToSparse RaggedTensorToTensor"
)


@pytest.fixture(scope="module")
def expected(tmp_path_factory, request):
    """One process serves all the areas that were selected."""
    selected = (getattr(item, "callspec", None) for item in request.session.items)
    areas = {
        spec.params["name"]
        for spec in selected
        if spec and spec.params.get("name") in harness.AREAS
    }
    file = tmp_path_factory.mktemp("oracle") / "outcomes.pickle"
    run_original(harness.__file__, file, *areas)
    return pickle.loads(file.read_bytes())


@pytest.mark.parametrize("name", harness.AREAS)
def test_same_outcomes(name, expected):
    area = harness.Area(name)
    problems = []
    for (case, order), ours in area.outcomes().items():
        theirs = expected[name][case, order]
        if order == 2 and harness.is_error(theirs):
            continue  # The original has no second gradient to compare with.
        agree = harness.same(ours, theirs, area.tolerance(case) * 4**order)
        if agree == (order == 0 and case in area.differences):
            problems.append(
                (f"{case}  # order {order}" + " is listed as a difference" * agree, ours, theirs)
            )
    if problems:
        pytest.fail(harness.report(problems), pytrace=False)


def test_the_cases_run_every_op():
    """In a new process, as other tests run ops too."""
    program = (
        "import harness; from tensorflow.python import commands\n"
        "for name in harness.AREAS: harness.Area(name).outcomes()\n"
        "print('\\n', *commands.ops_run())"
    )
    paths = [str(harness.CASES.parent), str(Path(tf.__file__).parents[1]), *sys.path]
    environ = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=environ, cwd=os.sep, text=True
    )
    unused = set(dir(tf.raw_ops)) - set(output.splitlines()[-1].split())
    assert " ".join(sorted(unused)) == OTHERWISE_COMPARED


def test_each_op_that_has_a_gradient_there_has_one_here():
    program = (
        "import sys; from tensorflow.python.framework import ops; import tensorflow\n"
        "known = ops._gradient_registry\n"
        "print(*(op for op in sys.argv[1:] if op in known.list() and known.lookup(op)))"
    )
    theirs = set(run_original("-c", program, *dir(tf.raw_ops)).split())
    assert "MatMul" in theirs
    lacking = theirs - set(commands.ops_with_gradient())
    assert lacking == {*NO_GRADIENT_FLOWS.split(), *GRADIENT_IS_MISSING.split()}


def losses(example, capsys):
    """The numbers that it prints here, and on the original."""
    runpy.run_path(str(EXAMPLES / example), run_name="__main__")
    outputs = capsys.readouterr().out, run_original(EXAMPLES / example)
    return ([float(number) for number in re.findall(r"\d\.\d+", output)] for output in outputs)


def test_the_digits_example_follows_the_same_loss_curve(capsys):
    ours, theirs = losses("train_digits.py", capsys)
    assert theirs[-1] >= 0.95
    assert ours == pytest.approx(theirs, abs=0.005)


@pytest.mark.parametrize("example", ["convnet.py", "transformer.py"])
def test_a_network_follows_the_same_loss_curve(example, capsys):
    ours, theirs = losses(example, capsys)
    assert theirs[-1] < 0.7 * theirs[0]
    assert ours == pytest.approx(theirs, rel=1e-3)
