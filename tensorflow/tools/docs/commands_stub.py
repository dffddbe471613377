"""Prints tensorflow/python/commands.pyi, from the C++ signatures of the runtime's commands."""

from __future__ import annotations

import re

from tensorflow.python import commands

_HEADER = '''"""The types of the runtime's commands. Do not edit: after changing a command, run

bazel run //tensorflow/tools/docs:commands_stub > tensorflow/python/commands.pyi
"""

# ruff: noqa: E501
# fmt: off

from collections.abc import Callable, Sequence
from typing import Any, type_check_only

from tensorflow.python._native import Value
'''
_IMPORTED = {"Any", "Callable", "None", "Sequence", "Value"}


def _signature(command: str) -> str:
    names, types, result = commands.describe_command(command)
    pairs = zip(re.findall(r"\w+", names), types, strict=True)
    parameters = [f"{name}: {kind}" for name, kind in pairs]
    if parameters:
        parameters.append("/")
    return f"def {command}({', '.join(parameters)}) -> {result}: ...\n"


def stub() -> str:
    functions = "".join(map(_signature, sorted(commands.command_names())))
    # The objects of the runtime are capsules, so their classes exist only for mypy.
    objects = sorted(set(re.findall(r"\b[A-Z]\w+", functions)) - _IMPORTED)
    classes = "".join(f"@type_check_only\nclass {name}: ...\n" for name in objects)
    return f"{_HEADER}\n{classes}\n{functions}"


if __name__ == "__main__":
    print(stub(), end="")
