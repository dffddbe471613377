"""Each public name is the original's, and its parameters have the same places and defaults."""

import inspect
import json
import runpy
import subprocess
import sys
from pathlib import Path

from original import run_original

import tensorflow as tf

HERE = Path(__file__).parent
# The original has these too, on a subclass and in a private module.
REACHED_OTHERWISE = {"tf.Variable.is_initialized", "tf.errors.InaccessibleTensorError"}
# The original lacks these.
OUR_OWN = {"tf.distribute.TLS"}
# They take a size, as Python's files do.
TAKES_MORE = {"tf.io.gfile.GFile.readline", "tf.io.gfile.GFile.readlines"}

# Prints the positional parameters of each name in a file: "?" if unknown, null if it is missing.
DESCRIBE = """
import functools, inspect, json, sys
import tensorflow as tf

def describe(path):
    try:
        value = functools.reduce(getattr, path.split(".")[1:], tf)
    except AttributeError:
        return None
    if not inspect.isfunction(value):
        return "?"
    parameters = inspect.signature(value).parameters.values()
    plain = (bool, int, float, str, type(None))
    show = lambda p: repr(p.default) if isinstance(p.default, plain) else p.default is not p.empty
    return [[p.name, show(p)] for p in parameters if p.kind < p.KEYWORD_ONLY]

print(json.dumps({path: describe(path) for path in json.load(open(sys.argv[1]))}))
"""


def public_names():
    modules = runpy.run_path(str(HERE.parent / "docs" / "public_api.py"))["modules"]
    for path, members in modules():
        for name, value in members.items():
            if path.startswith("tf.compat") and getattr(tf, name, None) is value:
                continue
            yield f"{path}.{name}"
            if inspect.isclass(value):
                yield from (
                    f"{path}.{name}.{m}"
                    for m, f in vars(value).items()
                    if m[0] != "_" and inspect.isfunction(f)
                )


def test_names_and_parameters(tmp_path):
    file = tmp_path / "names.json"
    file.write_text(json.dumps(list(public_names())))
    theirs = json.loads(run_original("-c", DESCRIBE, file))
    ours = json.loads(subprocess.check_output([sys.executable, "-c", DESCRIBE, file], cwd=tmp_path))
    assert len(ours) > 300
    assert {name for name in ours if theirs[name] is None} == REACHED_OTHERWISE | OUR_OWN
    # Leaving the last ones out is allowed: passing one is then a TypeError that names it.
    problems = [
        f"{name}\n   ours: {mine}\n theirs: {theirs[name]}"
        for name, mine in ours.items()
        if type(mine) is type(theirs[name]) is list
        and mine != theirs[name][: len(mine)]
        and name not in TAKES_MORE
    ]
    assert not problems, "\n".join(problems)
