"""Ops and their gradients on edge values give the original's results, but for edges/known.py."""

import collections
import functools
import pickle
from pathlib import Path

import pytest
from edges import evaluation, judging, known, vocabulary
from original import run_original

from tensorflow.python import commands

PROGRAM = """
import pathlib, pickle, sys
sys.path.insert(0, sys.argv[1])
import numpy as np, tensorflow as tf
from edges import evaluation, witnesses
file = pathlib.Path(sys.argv[2])
given = pickle.loads(file.read_bytes())
file.write_bytes(pickle.dumps(eval(sys.argv[3])))
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Evaluates an expression of `given` in the original."""
    file = tmp_path_factory.mktemp("edges") / "exchange.pickle"

    def evaluate(expression, given=None):
        file.write_bytes(pickle.dumps(given))
        run_original("-c", PROGRAM, Path(__file__).parent, file, expression)
        return pickle.loads(file.read_bytes())

    return evaluate


@pytest.fixture(scope="module")
def judged(original):
    """For each group, its differences, each with its rule."""
    theirs = original("[evaluation.outcomes(group) for group in evaluation.GROUPS]")
    assert all(len(group) > 300 for group in theirs)
    theirs = {case: outcome for group in theirs for case, outcome in group.items()}
    ours = {case: evaluation.outcome(case) for case in theirs}
    found = collections.defaultdict(list)
    for d, rule in judging.judge(
        ours, theirs, functools.partial(original, "witnesses.testify(given)")
    ):
        found[d.case.group].append((d, rule))
    print(f"{len(theirs)} cases")
    return found


@pytest.mark.parametrize("group", evaluation.GROUPS)
def test_each_difference_has_a_proven_reason(judged, group):
    unknown = {(d.case, d.part): d for d, rule in judged[group] if rule is None}
    if unknown:
        lines = [f"{len(unknown)} cases differ:", *map(str, list(unknown.values())[:60])]
        pytest.fail("\n".join(lines), pytrace=False)


def test_no_reason_is_out_of_date(judged):
    used = {rule.reason for group in judged.values() for _, rule in group if rule}
    assert [
        rule.reason for rule in known.RULES if rule.reason not in used and not rule.by_chance
    ] == []


def test_each_demonstration_holds_there_and_not_here(original):
    claims = [rule.demonstration for rule in known.RULES if rule.demonstration]
    assert original("[bool(eval(claim)) for claim in given]", claims) == [True] * len(claims)
    assert not any(eval(claim, dict(vocabulary.NAMES)) for claim in claims)


def test_each_op_with_a_gradient_has_run(judged):
    unused = set(commands.ops_with_gradient()) - set(commands.ops_run())
    assert {op for op in unused if not op.startswith("_")} == set()


def test_a_wrong_gradient_would_be_found_although_rules_with_witnesses_are_about_it(original):
    case = evaluation.Case("elements", "m.sqrt(x)", "float16", "")
    right, wrong = evaluation.outcome(case), evaluation.outcome(case)
    wrong["gradient"][0].items[2] = 7.0
    ask = functools.partial(original, "witnesses.testify(given)")
    ((difference, rule),) = judging.judge({case: wrong}, {case: right}, ask)
    assert (difference.part, difference.at, rule) == ("gradient", (2,), None)
    assert any(rule.witness and rule.is_about(difference) for rule in known.RULES)
