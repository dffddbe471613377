"""What a trace read from the objects among its arguments, so that a change gets a new trace."""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
import types
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor import TensorLike

# For each class, the attributes that matter.
Attributes = Mapping[type, frozenset[str]]

_ABSENT = object()
_PLAIN = (type(None), bool, int, str, bytes)


class Fingerprint:
    """What some values hold now, following only the given attributes.

    Attributes:
        key: equal for two fingerprints if a trace cannot tell the values apart.
        objects: all but plain values and containers that it met.
        named: those of them that the key names by identity. It is void once one is gone.
    """

    def __init__(self, value: Any, attributes: Attributes, reads: Reads | None = None) -> None:
        """The attributes are also noted in `reads`, for a trace that depends on them in turn."""
        self.objects: list[Any] = []
        self.named: list[Any] = []
        self._attributes, self._reads = attributes, reads
        self._seen: dict[int, tuple[int, Any]] = {}
        self.key = self._key_of(value)

    def _key_of(self, value: Any) -> Hashable:
        kind = type(value)
        if kind in _PLAIN:
            return kind, value
        if isinstance(value, (float, np.generic)):
            return kind, repr(value)
        if isinstance(value, (TensorLike, nest.Composite)) or value is _ABSENT:
            self.named.append(value)
            return id(value)
        if id(value) in self._seen:  # Objects may refer to each other.
            return "again", self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return kind, self._contents(value), self._attributes_of(value)

    def _contents(self, value: Any) -> Hashable:
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, hash(value.tobytes())
        if isinstance(value, Mapping):
            return tuple((self._key_of(key), self._key_of(item)) for key, item in value.items())
        if isinstance(value, (list, tuple, set, frozenset, collections.deque, bytearray)):
            return tuple(map(self._key_of, value))
        if isinstance(value, types.MethodType):  # Each read makes a new one.
            return self._key_of(value.__func__), self._key_of(value.__self__)
        if is_hashed_by_value(value):
            return value  # type: ignore[no-any-return]
        self.named.append(value)
        return id(value)

    def _attributes_of(self, value: Any) -> Hashable:
        self.objects.append(value)
        keys = []
        for name in self._attributes.get(type(value), ()):
            if self._reads is not None:
                self._reads.note(value, name)
            keys.append(self._key_of(getattr(value, name, _ABSENT)))
        return tuple(keys)


def is_hashed_by_value(value: object) -> bool:
    if type(value).__hash__ is object.__hash__ or isinstance(value, TensorLike):
        return False
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


class Reads:
    """Notes the attributes that one trace reads from some objects, and from those within them."""

    def __init__(self, objects: Iterable[Any]) -> None:
        self._watched = {id(x): x for x in Fingerprint(list(objects), {}).objects}
        self._found: dict[tuple[int, str], Fingerprint | None] = {}

    def note(self, owner: Any, name: str) -> None:
        if id(owner) not in self._watched or (id(owner), name) in self._found:
            return
        self._found[id(owner), name] = None
        member = inspect.getattr_static(type(owner), name, None)
        if isinstance(member, property):
            self.note_code(member.fget)
        elif isinstance(member, functools.cached_property):
            self.note_code(member.func)
        elif not inspect.isroutine(member):
            with contextlib.suppress(Exception):  # The read itself will raise that again.
                found = self._found[id(owner), name] = self._fingerprint(owner, name)
                self._watched |= {id(x): x for x in found.objects}

    def note_code(self, function: Any) -> None:
        """Code that is not rewritten may read any attribute that it names, from any object."""
        while isinstance(function, (functools.partial, types.MethodType)):
            function = function.func if isinstance(function, functools.partial) else function.__func__
        if not isinstance(function, types.FunctionType):
            return
        names = set(_names_in(function.__code__))
        done: set[int] = set()
        while waiting := [x for key, x in self._watched.items() if key not in done]:
            done |= set(map(id, waiting))
            for owner in waiting:
                for name in names:
                    self._note_unseen(owner, name)

    def _note_unseen(self, owner: Any, name: str) -> None:
        member = inspect.getattr_static(owner, name, _ABSENT)
        if member is not _ABSENT and (id(owner), name) not in self._found:
            self.note(owner, name)
            self.note_code(member)  # A method is not rewritten either, if such code calls it.

    @staticmethod
    def _fingerprint(owner: Any, name: str) -> Fingerprint:
        return Fingerprint(getattr(owner, name, _ABSENT), {})

    def attributes(self) -> Attributes:
        """What was read, without what the trace itself changed, such as a count of its calls."""
        read, changed = collections.defaultdict(set), collections.defaultdict(set)
        for (key, name), found in self._found.items():
            if found is not None:
                owner = self._watched[key]
                is_same = found.key == self._fingerprint(owner, name).key
                (read if is_same else changed)[type(owner)].add(name)
        return {kind: frozenset(names - changed[kind]) for kind, names in read.items()}
