"""Finds the rule, if there is one, that accounts for each difference."""

from __future__ import annotations

import functools
from collections.abc import Callable

from edges import comparison, known
from edges.comparison import Difference
from edges.evaluation import Case, Outcome
from edges.known import Rule

Question = tuple[Case, str]  # The name is that of a witness.


def judge(
    ours: dict[Case, Outcome],
    theirs: dict[Case, Outcome],
    ask: Callable[[list[Question]], dict[Question, Outcome]],
) -> list[tuple[Difference, Rule | None]]:
    """`ask` has the original's process call the witnesses."""
    found = [d for case in ours for d in comparison.differences(case, ours[case], theirs[case])]
    candidates = [[rule for rule in known.RULES if rule.is_about(d)] for d in found]
    questions = {
        (d.case, rule.witness)
        for d, rules in zip(found, candidates, strict=True)
        for rule in rules
        if rule.witness and rules[0].witness
    }
    answers = ask(sorted(questions))

    @functools.cache
    def agreement(case: Case, witness: str) -> Callable[[Difference], bool]:
        return comparison.agreement(case, ours[case], answers[case, witness])

    return [
        (d, next((r for r in rules if not r.witness or agreement(d.case, r.witness)(d)), None))
        for d, rules in zip(found, candidates, strict=True)
    ]
