"""Runs the examples in the framework's docstrings, with `tf` and `np` imported."""

from __future__ import annotations

import argparse
import difflib
import doctest
import importlib
import pkgutil
import sys

import numpy as np

import tensorflow as tf

_PREFIXES = ("tensorflow.python.", "tensorflow.", "")


def _modules() -> list[str]:
    found = pkgutil.walk_packages(tf.__path__, "tensorflow.")
    return ["tensorflow", *(module.name for module in found)]


def _select(modules: list[str], wanted: str) -> list[str]:
    """The module called `wanted`, and all modules inside it."""
    for prefix in _PREFIXES:
        if prefix + wanted in modules:
            return [name for name in modules if f"{name}.".startswith(f"{prefix}{wanted}.")]
    short = [name.removeprefix(_PREFIXES[0]).removeprefix(_PREFIXES[1]) for name in modules]
    hint = "".join(f" Did you mean {x}?" for x in difflib.get_close_matches(wanted, short, n=1))
    raise LookupError(f"there is no module {wanted!r} in tensorflow.python.{hint}")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tf_doctest", description=__doc__)
    parser.add_argument(
        "--module",
        action="append",
        help="a module or package such as ops.array_ops, or several with commas (default: all)",
    )
    wanted = ",".join(parser.parse_args(arguments).module or ["tensorflow"]).split(",")
    modules = _modules()
    try:
        selections = {name: _select(modules, name) for name in wanted}
    except LookupError as error:
        parser.error(str(error))

    status = 0
    for name, selection in selections.items():
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
        for module in map(importlib.import_module, selection):
            for test in doctest.DocTestFinder().find(module, globs={"tf": tf, "np": np}):
                runner.run(test)
        if runner.tries == 0:
            print(f"error: {name} has no examples, so nothing was tested.", file=sys.stderr)
        else:
            print(f"{name}: {runner.tries} examples, {runner.failures} failed")
        if runner.tries == 0 or runner.failures:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
