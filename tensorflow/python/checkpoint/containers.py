"""Stand-ins for lists and dicts that a restore still has items for.

Python's containers tell nobody when they change. So a restore puts a stand-in into the parent,
which passes each call on to the container, and then restores what has appeared in it. Whoever
still holds the container itself sees the same items.
"""

from __future__ import annotations

import collections
import copy
import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework.trackable import PENDING, arrive

# Other subclasses may have methods and attributes that a stand-in knows nothing of.
_KINDS = (list, dict, collections.OrderedDict, collections.defaultdict)
_CHANGING = [
    "__setitem__",
    "__delitem__",
    "__iadd__",
    "__imul__",
    "__ior__",
    "append",
    "clear",
    "extend",
    "insert",
    "move_to_end",
    "pop",
    "popitem",
    "remove",
    "reverse",
    "setdefault",
    "sort",
    "update",
]
_READING = [
    "__add__",
    "__contains__",
    "__eq__",
    "__getitem__",
    "__iter__",
    "__len__",
    "__ne__",
    "__or__",
    "__repr__",
    "__reversed__",
    "copy",
    "count",
    "get",
    "index",
    "items",
    "keys",
    "values",
]


class _StandIn:
    """It is also a container of the same kind and items, for code that reads one without calls."""

    _original: Any
    _kind: Any

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls._kind(*args, **kwargs)  # `type(x)(items)` gives a plain container.

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return copy.copy, (self._original,)

    def __copy__(self) -> Any:
        return copy.copy(self._original)

    def _is_behind(self) -> bool:
        return bool(len(self._original) != self._kind.__len__(self))

    def _refresh(self) -> None:
        items = self._original
        try:
            for name in list(vars(self).get(PENDING, ())):
                key = _key_of(items, name)
                if key is not None:
                    items[key] = arrive(self, name, items[key])
        finally:
            self._kind.clear(self)
            if isinstance(items, list):
                self._kind.extend(self, items)
            else:
                for key, item in items.items():
                    self._kind.__setitem__(self, key, item)


def _passing_on(name: str) -> Callable[..., Any]:
    def method(self: _StandIn, /, *args: Any, **kwargs: Any) -> Any:
        items = self._original
        if self._is_behind():  # The container has changed through another reference.
            self._refresh()
        result = getattr(items, name)(*args, **kwargs)
        if name in _CHANGING or self._is_behind():  # A defaultdict grows when it is read.
            self._refresh()
            if name in ("setdefault", "__getitem__"):
                return items[args[0]]  # The new item may have a stand-in by now.
        return self if result is items else result

    return method


@functools.cache
def _class_for(kind: Any) -> Any:
    methods = {name: _passing_on(name) for name in _CHANGING + _READING if hasattr(kind, name)}
    name = kind.__name__
    if kind is list:  # As TensorFlow shows it.
        name = "ListWrapper"
        methods["__repr__"] = lambda self: f"ListWrapper({original(self)!r})"
    return type(name, (_StandIn, kind), {**methods, "_kind": kind, "__hash__": None})


def _key_of(container: Any, name: str) -> Any:
    """The index or key of the item with that name in a checkpoint, or None if there is none."""
    if isinstance(container, list):
        return int(name) if name.isdecimal() and int(name) < len(container) else None
    return name if name in container else None


def stand_in_for(container: Any) -> Any:
    """Returns None for a container of another class than the standard ones."""
    kind: Any = type(container)
    if kind not in _KINDS:
        return None
    stand_in = kind.__new__(_class_for(kind))
    stand_in._original = container
    if kind is collections.defaultdict:
        stand_in.default_factory = container.default_factory
    stand_in._refresh()
    return stand_in


def is_stand_in(value: object) -> bool:
    return isinstance(value, _StandIn)


def original(value: Any) -> Any:
    """Returns the container that `value` stands in for, with its new items restored; or `value`."""
    if not isinstance(value, _StandIn):
        return value
    value._refresh()
    return value._original
