"""Rewritten code assigns items and attributes through these, so that a trace sees each write."""

from __future__ import annotations

import operator
from typing import Any

from tensorflow.python.autograph import places, tracing
from tensorflow.python.autograph.places import Place


def _note(place: Place, resets: bool) -> None:
    trace = tracing.current()
    if trace.journals:
        earlier = place.get()
        # A property that computes a new value for each read holds no value of its own.
        if places.same(earlier, place.get()):
            trace.note_write(place, earlier)
    if resets:
        trace.note_reset(place)


class _Target:
    """Stands for `owner` on the left of `=`.

    `name` is the target's source text. `resets` says that the new value does not build on the old.
    """

    def __init__(self, owner: Any, name: str, resets: bool) -> None:
        self._owner, self._name, self._resets = owner, name, resets


class Attributes(_Target):
    """`Attributes(x, ...)["a"] = 1` does what `x.a = 1` does."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self._owner, name)

    def __setitem__(self, name: str, value: Any) -> None:
        _note(places.Attribute(self._owner, name, self._name), self._resets)
        setattr(self._owner, name, value)

    def __delitem__(self, name: str) -> None:
        _note(places.Attribute(self._owner, name, self._name), self._resets)
        delattr(self._owner, name)


class Items(_Target):
    """`Items(x, ...)[key] = 1` does what `x[key] = 1` does."""

    def __getitem__(self, key: Any) -> Any:
        return self._owner[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        place = places.item(self._owner, key, self._name)
        if place is None:  # Such as a slice, which may move any item.
            self._watched(lambda: operator.setitem(self._owner, key, value))
        else:
            _note(place, self._resets)
            self._owner[key] = value

    def __delitem__(self, key: Any) -> None:
        self._watched(lambda: operator.delitem(self._owner, key))

    def _watched(self, action: Any) -> None:
        tracing.watching([self._owner], self._name.rpartition("[")[0], action)


class _Key:
    """`KEY[1:, 0]` is the key that this subscript stands for."""

    def __getitem__(self, key: Any) -> Any:
        return key


KEY = _Key()


def in_place(operation: str, name: str, target: Any, value: Any) -> Any:
    """The new value of `target += value` and its kin, which change a list or dict in place."""
    return tracing.watching([target], name, lambda: getattr(operator, operation)(target, value))


def shares(holder: Any) -> None:
    """A function starts, whose inner functions may assign these variables of it."""
    for place in places.variables_of(holder):
        tracing.made(place.owner)


def declares(holder: Any) -> None:
    """A function starts, which may assign these `global` and `nonlocal` variables."""
    for place in places.variables_of(holder):
        _note(place, resets=False)


def resets(holder: Any) -> None:
    """These `global` or `nonlocal` variables got values that do not build on their old ones."""
    for place in places.variables_of(holder):
        tracing.current().note_reset(place)


def assign(holder: Any, value: Any) -> Any:
    """Does what `:=` does, also from within the lambdas that the rewriting adds."""
    (place,) = places.variables_of(holder)
    place.set(value)
    return value


def read(value: Any) -> Any:
    """Checks a variable that a branch or loop assigns."""
    if isinstance(value, places.Lost):
        value.fail()
    return value
