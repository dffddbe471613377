"""Ops and their gradients on edge values give the original's results, but for edges/known.py."""

import collections
import pickle
from pathlib import Path

import pytest
from edges import comparison, evaluation, known
from original import run_original

from tensorflow.python import commands

# These only pass on or move what other ops have computed. cases/ compares them.
NOT_ON_EDGES = """Case If PartitionedCall PlaceholderWithDefault StatefulPartitionedCall
TensorListConcatV2 TensorListGather TensorListResize TensorListScatterIntoExistingList
TensorListSplit"""

PROGRAM = """
import os, sys
sys.path.insert(0, sys.argv[1])
from edges import evaluation
for group in evaluation.GROUPS:
    evaluation.save_original(os.path.join(sys.argv[2], group), group)
"""


@pytest.fixture(scope="module")
def differences(tmp_path_factory):
    """Those of each group."""
    folder = tmp_path_factory.mktemp("edges")
    run_original("-c", PROGRAM, Path(__file__).parent, folder)
    found = collections.defaultdict(list)
    for group in evaluation.GROUPS:
        expected = pickle.loads((folder / group).read_bytes())
        assert len(expected) > 300
        for case, theirs in expected.items():
            (ours,) = evaluation.outcomes(case, is_original=False)
            found[group] += comparison.differences(case, ours, theirs)
    return found


@pytest.mark.parametrize("group", evaluation.GROUPS)
def test_each_difference_has_a_known_reason(differences, group):
    unknown = {(d.case, d.part): d for d in differences[group] if known.reason(d) is None}
    if unknown:
        lines = [f"{len(unknown)} cases differ:", *map(str, list(unknown.values())[:60])]
        pytest.fail("\n".join(lines), pytrace=False)


def test_no_reason_is_out_of_date(differences):
    used = {known.reason(d) for group in differences.values() for d in group}
    assert [rule.reason for rule in known.RULES if rule.reason not in used] == []


def test_each_op_with_a_gradient_has_run(differences):
    unused = set(commands.ops_with_gradient()) - set(commands.ops_run())
    assert {op for op in unused if not op.startswith("_")} <= set(NOT_ON_EDGES.split())


def test_a_wrong_gradient_would_be_found():
    case = evaluation.Case("elements", "m.sqrt(x)", "float32", "")
    (right,), (wrong,) = (evaluation.outcomes(case, is_original=False) for _ in range(2))
    wrong["untaken"][0].items[0] = float("nan")
    (difference,) = comparison.differences(case, wrong, [right])
    assert (difference.part, known.reason(difference)) == ("untaken", None)
