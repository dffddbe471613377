"""Describes public names, here or in the original TensorFlow.

As a program: signatures.py QUESTION NAMES.json, where the question is `signature`, `definition`
or `docstring`. It prints the answer for each name as JSON, or null if the name is missing.
"""

from __future__ import annotations

import enum
import functools
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf

_MARKS: dict[object, str] = {
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
}


def _default(value: Any) -> str:
    """The same text for values that act the same, such as 1 and 1.0, or a list and a tuple."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_default, value))}]"
    if type(value) in (int, float):
        return f"{value:g}"
    if isinstance(value, (bool, str, bytes, type(None), tf.DType)):
        return repr(value)
    return type(value).__name__


def signature(value: Any) -> str:
    """The parameters of what can be called, with their kinds and defaults. Else a plain value."""
    if inspect.isclass(value) and (issubclass(value, enum.Enum) or hasattr(value, "DESCRIPTOR")):
        return "class"
    if not callable(value):
        is_plain = isinstance(value, (int, str, enum.Enum, tf.DType))
        return _default(value) if is_plain else "attribute"
    parts: list[str] = []
    for parameter in _parameters(value):
        if parameter.kind is parameter.KEYWORD_ONLY and not any(x[0] == "*" for x in parts):
            parts.append("*")
        default = "" if parameter.default is parameter.empty else f"={_default(parameter.default)}"
        parts.append(_MARKS.get(parameter.kind, "") + parameter.name + default)
    return f"({', '.join(parts)})"


def _parameters(value: Any) -> list[inspect.Parameter]:
    if inspect.isclass(value) and hasattr(value, "_variable_call"):
        # The original's metaclass hides that __init__ is not what takes the arguments.
        value = value._variable_call
    elif type(value).__name__ == "_ResourceMetaclass":  # This one hides the parameters of __init__.
        value = value.__init__
    try:
        found = inspect.signature(value).parameters.values()
    except ValueError:  # A class that takes what its built-in base does.
        return []
    return [x for x in found if x.name not in ("self", "cls")]


def definition(value: Any) -> str:
    """The same text for two names of one function, however each is decorated."""
    while hasattr(value, "__wrapped__") or hasattr(value, "_tf_decorator"):
        value = getattr(value, "__wrapped__", None) or value._tf_decorator.decorated_target
    return str(id(value))


def docstring(value: Any) -> str:
    is_documented = callable(value) or isinstance(value, property)
    return (inspect.getdoc(value) or "") if is_documented else ""


def answers(question: Callable[[Any], str], names: list[str]) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for name in names:
        try:
            value = functools.reduce(getattr, name.split(".")[1:], tf)
        except AttributeError:
            found[name] = None
        else:
            found[name] = question(value)
    return found


if __name__ == "__main__":
    asked = {"signature": signature, "definition": definition, "docstring": docstring}[sys.argv[1]]
    print(json.dumps(answers(asked, json.loads(Path(sys.argv[2]).read_text()))))
