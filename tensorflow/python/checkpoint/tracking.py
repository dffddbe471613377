"""The objects that a checkpoint follows, and the names of the edges between them."""

from __future__ import annotations

import types
from collections.abc import Mapping
from typing import Any

from tensorflow.python.checkpoint import containers
from tensorflow.python.framework.trackable import PENDING, UNTRACKED, Saveable, Trackable, Tracked
from tensorflow.python.ops.variables import Variable, unwrapped


def is_trackable(value: object) -> bool:
    return isinstance(value, (Variable, Tracked, list, tuple, Mapping))


def has_state(value: object) -> bool:
    return isinstance(value, (Variable, Saveable))


def attributes(value: object) -> dict[str, Any]:
    left_out = {PENDING, *vars(value).get(UNTRACKED, ())}
    found = {name: item for name, item in vars(value).items() if name not in left_out}
    for kind in type(value).__mro__:
        if vars(kind).get("__slots__"):
            slots = [n for n, x in vars(kind).items() if isinstance(x, types.MemberDescriptorType)]
            found |= {name: getattr(value, name) for name in slots if hasattr(value, name)}
    return found


def held(value: Any) -> dict[str, Any]:
    """The children as the object holds them, which may be through stand-ins."""
    value = containers.original(value)
    items: list[tuple[Any, Any]] = []
    if isinstance(value, Trackable):
        items = list(attributes(value).items())
    elif isinstance(value, Mapping):
        items = list(value.items())
    elif isinstance(value, (list, tuple)):
        # A named tuple has each item under both names, so that a plain one can take its place.
        items = list(zip(getattr(value, "_fields", ()), value, strict=False))
        items += [(str(i), item) for i, item in enumerate(value)]
    return {name: unwrapped(item) for name, item in items if is_trackable(item)}


def children(value: Any) -> dict[str, Any]:
    found = {name: containers.original(item) for name, item in held(value).items()}
    for name in [name for name in found if not isinstance(name, str)]:
        if _leads_to_state(found.pop(name)):
            raise ValueError(
                f"A dictionary holds variables under the key {name!r}. Use strings as keys."
            )
    return found


def _leads_to_state(start: Any) -> bool:
    found, seen = [start], {id(start)}
    for value in found:
        for child in held(value).values():
            if id(child) not in seen:
                seen.add(id(child))
                found.append(child)
    return any(map(has_state, found))


def paths(root: Any) -> list[tuple[tuple[str, ...], Any]]:
    """Each object once, breadth first, with the shortest path to it."""
    found: list[tuple[tuple[str, ...], Any]] = [((), root)]
    seen = {id(root)}
    for path, value in found:
        for name, child in children(value).items():
            if id(child) not in seen:
                seen.add(id(child))
                found.append(((*path, name), child))
    return found
