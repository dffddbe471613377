"""Makes a module of `tf.compat.v1` from a table of its names.

No name is taken from TensorFlow 2 unless a table lists it, since many a function there has other
parameters or another meaning than its namesake in TensorFlow 1.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any


def offer(
    module: str, sources: Mapping[str, str], submodules: str = ""
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """Returns the `__all__`, `__getattr__` and `__dir__` of a module.

    `sources` has the names that come from each other module. "old=new" offers its `new` as `old`.
    Nothing is imported before its first use, as protocol buffers take a while.
    """
    places: dict[str, tuple[str, str]] = {}
    for source, entries in sources.items():
        for entry in entries.split():
            name, _, there = entry.partition("=")
            places[name] = source, there or name
    names = sorted([*places, *submodules.split()])

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(_refusal(module, name))
        if name not in places:
            return importlib.import_module(f"{module}.{name}")
        source, there = places[name]
        value = getattr(importlib.import_module(source), there)
        setattr(sys.modules[module], name, value)  # The next use finds it at once.
        return value

    return names, find, lambda: list(names)


def _refusal(module: str, name: str) -> str:
    path = f"{module}.{name}".replace("tensorflow", "tf", 1)
    namesake: Any = sys.modules["tensorflow"]
    parts = path.split(".")[3:]
    for part in parts:
        namesake = getattr(namesake, part, None)
    if namesake is None:
        return f"{path} is not supported."
    return f"{path} is not supported. TensorFlow 2's tf.{'.'.join(parts)} is, but may differ."
