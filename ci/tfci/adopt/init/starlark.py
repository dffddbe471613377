"""Writes Starlark as buildifier would lay it out."""

from __future__ import annotations

import json
from typing import NamedTuple


class Call(NamedTuple):
    function: str
    arguments: dict[str, object]
    """The key "" is a positional argument. Empty values are left out."""


def glob(patterns: list[str], *, exclude: list[str] | None = None, **more: object) -> Call:
    return Call("glob", {"": sorted(patterns), "exclude": sorted(exclude or []), **more})


def _rank(key: str) -> tuple[int, str]:
    order = {"": -9, "name": -8, "size": -7, "srcs": -6, "out": -5, "hdrs": -4}
    return (order | {"deps": 1, "alwayslink": 2}).get(key, 0), key


def label_order(label: str) -> tuple[int, list[str]]:
    return " :/@".find(label[0]) if label[0] in ":/@" else 0, label.replace(":", ".").split(".")


def render(value: object, indent: str = "") -> str:
    inner = indent + "    "
    if isinstance(value, Call):
        given = {key: value.arguments[key] for key in sorted(value.arguments, key=_rank)}
        given = {key: item for key, item in given.items() if item}
        if list(given) == [""]:
            return f"{value.function}({render(given[''], indent)})"
        items = [(f"{key} = " if key else "") + render(v, inner) for key, v in given.items()]
        opening, closing = f"{value.function}(", ")"
    elif isinstance(value, dict):
        items = [f"{render(key)}: {render(item)}" for key, item in value.items()]
        opening, closing = "{", "}"
    elif isinstance(value, list):
        items, opening, closing = [render(item, inner) for item in value], "[", "]"
    else:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
    if len(items) < 2 and not isinstance(value, Call):
        return opening + "".join(items) + closing
    return opening + "\n" + "".join(f"{inner}{item},\n" for item in items) + indent + closing
