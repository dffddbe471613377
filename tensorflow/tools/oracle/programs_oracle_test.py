"""Random programs with control flow and state give the same under `tf.function` as in the original.

Python itself, run on plain integers, is the third party. It decides where the original raises, and
where the original is silently wrong: its AutoGraph misses a write through an alias or a call, and
some writes to a `global` or `nonlocal` variable.
"""

import collections
import json
import re

import pytest
import random_programs
from original import run_original

import tensorflow as tf

COUNT = 2000
# An error names the line, or is Python's own for a variable that a path leaves without a value.
NAMES_THE_CAUSE = re.compile(r'program_\d+\.py", line \d+: |^(Name|UnboundLocal)Error: ')

SAME, REFUSED, AS_PYTHON = "as the original", "refused by both", "as Python, unlike the original"


def verdict(ours, theirs, python):
    """Each is a list of numbers, or the text of an error. Returns None for a fault."""
    if isinstance(ours, str):
        may_refuse = isinstance(theirs, str) or theirs != python
        return REFUSED if may_refuse and NAMES_THE_CAUSE.search(ours) else None
    if ours != python:
        return None
    return SAME if ours == theirs else AS_PYTHON


def test_no_silent_difference(tmp_path):
    printed = run_original(random_programs.__file__, tmp_path, "0", str(COUNT)).splitlines()
    assert len(printed) == COUNT
    counts, faults = collections.Counter(), []
    for seed, line in enumerate(printed):
        path = random_programs.write(tmp_path, seed)
        sides = (
            random_programs.run_traced(path, tf),
            json.loads(line),
            random_programs.run_in_python(path),
        )
        for pair, *outcomes in zip(random_programs.INPUTS, *sides, strict=True):
            counts[found := verdict(*outcomes)] += 1
            if found is None:
                faults.append(
                    "{} on {}\n   ours: {}\n theirs: {}\n Python: {}".format(path, pair, *outcomes)
                )
    print(dict(counts))
    assert not faults, "\n".join([f"{len(faults)} runs differ:", *faults[:20]])
    assert counts[SAME] > 0.6 * counts.total(), "Too few programs run to tell much."


@pytest.mark.parametrize(
    "outcomes",
    [
        ([1], [2], [2]),
        ([1], "ValueError", [2]),
        ([1], "ValueError", "NameError"),
        ('ValueError: File "program_1.py", line 3: a loop', [2], [2]),
        ("KeyError: 'x'", "ValueError", [2]),
    ],
)
def test_a_wrong_value_a_needless_error_and_an_error_with_no_line_are_faults(outcomes):
    assert verdict(*outcomes) is None
