"""Finds the public names. As a program, it prints docs/framework/api.md."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import tensorflow as tf

_INTRODUCTION = """# Supported API

Each name has TensorFlow's signature; [the framework's page](README.md) lists the differences. An
object with several names is described under the first, and `tf.compat.v1` does not repeat those that
it shares with `tf`. This page is generated:
`bazel run //tensorflow/tools/docs:public_api > docs/framework/api.md`.
"""
_LISTED_APART = ("raw_ops",)


def modules(module: ModuleType = tf, path: str = "tf") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each public module's path, and its members other than modules."""
    names = dir(module) if module is tf else getattr(module, "__all__", ())
    members = {name: getattr(module, name) for name in sorted(names) if not name.startswith("_")}
    inner = {name: members.pop(name) for name in list(members) if inspect.ismodule(members[name])}
    yield path, members
    # tf.compat offers the others again, so it comes last and adds only modules of its own.
    for name in sorted(inner, key=lambda name: name == "compat"):
        if name not in _LISTED_APART and inner[name].__name__ == f"{module.__name__}.{name}":
            yield from modules(inner[name], f"{path}.{name}")


def _summary(value: Any) -> str:
    text = (inspect.getdoc(value) or "") if callable(value) else ""
    return " ".join(text.partition("\n\n")[0].split()).replace("|", "\\|")


def _methods(value: Any) -> list[str]:
    bases = [
        base for base in getattr(value, "__mro__", ()) if base.__module__.startswith("tensorflow")
    ]
    is_plain_class = (
        inspect.isclass(value)
        and not hasattr(value, "DESCRIPTOR")
        and not issubclass(value, Exception)
    )
    return (
        sorted({name for base in bases for name in vars(base) if not name.startswith("_")})
        if is_plain_class
        else []
    )


def names() -> list[str]:
    """The path of each public name, and of each member of the classes among them."""
    found = []
    for path, members in modules():
        for name, value in members.items():
            found += [f"{path}.{name}", *(f"{path}.{name}.{x}" for x in _methods(value))]
    return found


def _is_v2_again(path: str, name: str, value: Any) -> bool:
    namesake: Any = tf
    for part in [*path.split(".")[3:], name]:
        namesake = getattr(namesake, part, None)
    return path.startswith("tf.compat.v1") and namesake is value


def _listing(words: list[str]) -> str:
    return textwrap.fill(", ".join(f"`{word}`" for word in words), 100)


def page() -> str:
    parts, seen = [_INTRODUCTION], set()
    for path, members in modules():
        rows, others = [], []
        for name, value in members.items():
            if id(value) in seen or not _summary(value):
                others += [] if _is_v2_again(path, name, value) else [name]
                continue
            seen.add(id(value))
            methods = ", ".join(f"`{method}`" for method in _methods(value))
            rows.append(f"| `{name}` | {_summary(value)}{methods and f' Members: {methods}.'} |")
        if rows or others:
            parts.append(f"## `{path}`\n")
        if rows:
            parts.append("\n".join(["| Name | Description |", "|---|---|", *rows, ""]))
        if others:
            parts.append(f"{'Also:' if rows else 'Names:'}\n{_listing(others)}\n")
    ops = _listing(dir(tf.raw_ops))
    parts.append(
        f"## `tf.raw_ops`\n\nThe runtime's ops, which a GraphDef and the C API may use too:\n\n{ops}\n"
    )
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
