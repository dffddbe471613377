"""The places where a Python program keeps a value: variables, items and attributes."""

from __future__ import annotations

import collections
import types
from collections.abc import Hashable
from typing import Any, NoReturn

import numpy as np

from tensorflow.python.framework.tensor import Tensor


class _Missing:
    def __repr__(self) -> str:
        return "no value"


MISSING = _Missing()


class UnsetVariableError(ValueError, UnboundLocalError):
    """A variable may have no value. It is of TensorFlow's class for that, and of Python's."""


class Lost:
    """What a variable holds if a branch or loop could not carry it. Only reading it is an error."""

    def __init__(self, error: Exception) -> None:
        self.error = error

    def fail(self) -> NoReturn:
        raise self.error


def is_unset(value: Any) -> bool:
    return value is MISSING or isinstance(value, Lost)


def same(a: Any, b: Any) -> bool:
    """Whether a program cannot tell the two values apart."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, (float, np.generic)):
        return repr(a) == repr(b)  # Tells 0.0 from -0.0, and makes NaN equal to itself.
    return isinstance(a, (int, str, bytes, _Snapshot)) and bool(a == b)


class Place:
    """One part of `owner`. Its `name` is for messages. Without a value it holds `MISSING`."""

    def __init__(self, owner: Any, part: Hashable, name: str) -> None:
        self.owner, self.part, self.name = owner, part, name

    def __hash__(self) -> int:
        return hash((id(self.owner), self.part))

    def __eq__(self, other: Any) -> bool:
        return type(other) is type(self) and other.owner is self.owner and other.part == self.part

    def get(self) -> Any:
        raise NotImplementedError

    def set(self, value: Any) -> None:
        raise NotImplementedError

    def put(self, value: Any) -> None:
        """Sets the value, unless it is there already."""
        if not same(self.get(), value):
            self.set(value)


class Cell(Place):
    """A variable of a function."""

    def __init__(self, cell: types.CellType, name: str) -> None:
        super().__init__(cell, None, name)

    def get(self) -> Any:
        try:
            return self.owner.cell_contents
        except ValueError:
            return MISSING

    def set(self, value: Any) -> None:
        self.owner.cell_contents = value
        if value is MISSING:
            del self.owner.cell_contents


def variables_of(holder: types.FunctionType) -> list[Place]:
    """The variables that a function such as `lambda: [a, b]` names, global ones included."""
    code = holder.__code__
    cells = zip(holder.__closure__ or (), code.co_freevars, strict=True)
    found: list[Place] = [Cell(cell, name) for cell, name in cells]
    return found + [Item(holder.__globals__, name, name) for name in code.co_names]


class Item(Place):
    """An item of a mapping, or of anything else that has `__setitem__`."""

    def get(self) -> Any:
        try:
            return self.owner[self.part]
        except LookupError:
            return MISSING

    def set(self, value: Any) -> None:
        if value is MISSING:
            del self.owner[self.part]
        else:
            self.owner[self.part] = value


class ListItem(Item):
    """A position in a list. Those past its end are missing, so the length is state too."""

    def set(self, value: Any) -> None:
        if value is MISSING:
            del self.owner[self.part :]
        else:
            gap = self.part + 1 - len(self.owner)  # type: ignore[operator]
            if gap > 0:
                self.owner.extend([None] * gap)
            self.owner[self.part] = value


class Attribute(Place):
    part: str

    def get(self) -> Any:
        return getattr(self.owner, self.part, MISSING)

    def set(self, value: Any) -> None:
        if value is MISSING:
            delattr(self.owner, self.part)
            return
        setattr(self.owner, self.part, value)
        if isinstance(value, Tensor) and self.get() is not value:
            raise TypeError("reading it does not give what was assigned. Use a plain attribute")


class _Snapshot(tuple[Any, ...]):
    """Can be compared with another, but not turned back into the container."""

    __slots__ = ()


class Contents(Place):
    """All that a container holds whose parts cannot be tensors. A change can only be refused."""

    KINDS = (set, bytearray, collections.deque, np.ndarray)

    def __init__(self, owner: Any, name: str) -> None:
        super().__init__(owner, None, name)

    def get(self) -> Any:
        if isinstance(self.owner, collections.deque):
            return _Snapshot(map(id, self.owner))
        if isinstance(self.owner, set):
            return _Snapshot([frozenset(self.owner)])
        return _Snapshot([self.owner.tobytes() if self._is_array() else bytes(self.owner)])

    def _is_array(self) -> bool:
        return isinstance(self.owner, np.ndarray)

    def set(self, value: Any) -> None:
        kind = type(self.owner).__name__
        raise TypeError(f"it is a {kind} that is changed in place. Use a tensor or a TensorArray")


class Position(Contents):
    """How far a Python iterator has come. It is only named once the iterator has moved on."""

    BEFORE = _Snapshot()

    def get(self) -> Any:
        return _Snapshot(["moved on"])

    def set(self, value: Any) -> None:
        raise TypeError("next() would run only once, while tracing. Index a tensor instead")


def item(owner: Any, key: Any, name: str) -> Place | None:
    """The place of `owner[key]`, or None if that is not one fixed part."""
    if isinstance(owner, Contents.KINDS):
        return Contents(owner, name)
    if isinstance(owner, list):
        if not isinstance(key, (int, np.integer)):
            return None
        return ListItem(owner, int(key) + len(owner) * (key < 0), name)
    try:
        hash(key)
    except TypeError:
        return None
    return Item(owner, key, name) if hasattr(owner, "__setitem__") else None


def parts_of(owner: Any, name: str) -> dict[Place, Any]:
    """The places of a container, with their values. Other objects have none."""
    if isinstance(owner, list):
        return {ListItem(owner, i, f"{name}[{i}]"): value for i, value in enumerate(owner)}
    if isinstance(owner, dict):
        return {Item(owner, key, f"{name}[{key!r}]"): value for key, value in owner.items()}
    if isinstance(owner, Contents.KINDS):
        place = Contents(owner, name)
        return {place: place.get()}
    return {}
