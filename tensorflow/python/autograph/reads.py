"""What a trace read from the objects among its arguments, so that a change gets a new trace."""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
import itertools
import types
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tensorflow.python.autograph import source
from tensorflow.python.framework import nest
from tensorflow.python.framework.tensor import TensorLike

# For each class, the attributes that matter.
Attributes = Mapping[type, frozenset[str]]

_ABSENT = object()
_PLAIN = (type(None), bool, int, str, bytes)
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_NO_OPERATORS = (*_CONSTRUCTORS, "__call__", "__repr__", "__setattr__")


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
        kind: Any = type(value)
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


def _functions_of(value: Any) -> list[types.FunctionType]:
    """The user's functions that run when `value` is called, or read as a member."""
    if isinstance(value, types.FunctionType):
        return [] if source.is_library(value) else [value]
    if isinstance(value, (functools.partial, functools.cached_property)):
        return _functions_of(value.func)
    if isinstance(value, (types.MethodType, staticmethod, classmethod)):
        return _functions_of(value.__func__)
    if isinstance(value, property):
        return _functions_of(value.fget)
    if isinstance(value, type):
        return [x for name in _CONSTRUCTORS for x in _functions_of(getattr(value, name, None))]
    return []


def _neighbours(function: types.FunctionType, names: Iterable[str]) -> Iterator[Any]:
    """The values of the function's global and free variables."""
    yield from (function.__globals__.get(name) for name in names)
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It has no value yet.
            yield cell.cell_contents


class Reads:
    """Notes the attributes that one trace reads from some objects, and from those within them.

    Rewritten code reports each read. Other code is taken to read every attribute that it names.
    What a trace reads, the trace around it, `outer`, reads too.
    """

    def __init__(self, objects: Iterable[Any], outer: Reads | None = None) -> None:
        self._outer = outer
        self._watched: dict[int, Any] = {}
        self._found: dict[tuple[int, str], Fingerprint | None] = {}
        self._functions: set[types.FunctionType] = set()
        self._names: set[str] = set()  # Those in the code of these functions.
        self._watch(Fingerprint(list(objects), {}).objects)

    def note(self, owner: Any, name: str) -> None:
        if self._outer is not None:
            self._outer.note(owner, name)
        if id(owner) not in self._watched or (id(owner), name) in self._found:
            return
        self._found[id(owner), name] = None
        member = inspect.getattr_static(type(owner), name, None)
        if isinstance(member, (property, functools.cached_property)):
            self.note_code(member)
        elif not inspect.isroutine(member):
            with contextlib.suppress(Exception):  # The read itself will raise that again.
                found = self._found[id(owner), name] = self._fingerprint(owner, name)
                self._watch(found.objects)

    def note_code(self, called: Any) -> None:
        """Notes all that a callable which is not rewritten may read, also through its own calls."""
        if self._outer is not None:
            self._outer.note_code(called)
        for function in _functions_of(called) if self._watched else ():
            if function in self._functions:
                continue
            self._functions.add(function)
            names = {name for code in source.codes(function.__code__) for name in code.co_names}
            names.add("__call__")  # Any object that it is given, it may call.
            if names & {"getattr", "hasattr", "vars", "copy", "deepcopy", "attrgetter"}:
                names.add("__dict__")  # These can read any attribute.
            self._names |= names
            self._note_names(list(self._watched.values()), names)
            for value in _neighbours(function, names):
                self.note_code(value)

    def _watch(self, objects: list[Any]) -> None:
        new = [x for x in objects if id(x) not in self._watched]
        self._watched |= {id(x): x for x in new}
        self._note_names(new, set(self._names))
        # Python calls methods such as `__getitem__` and `__mul__` by itself, as they are.
        for kind in {base for x in new for base in type(x).__mro__}:
            for name, member in vars(kind).items():
                if name.startswith("__") and name not in _NO_OPERATORS:
                    self.note_code(member)

    def _note_names(self, owners: list[Any], names: set[str]) -> None:
        for owner, name in itertools.product(owners, names):
            member = inspect.getattr_static(owner, name, _ABSENT)
            if member is not _ABSENT:
                self.note(owner, name)
                self.note_code(member)  # A method is not rewritten either, if such code calls it.

    @staticmethod
    def _fingerprint(owner: Any, name: str) -> Fingerprint:
        return Fingerprint(getattr(owner, name, _ABSENT), {})

    def attributes(self) -> Attributes:
        """What was read, without what the trace itself changed, such as a count of its calls."""
        read: dict[type, set[str]] = collections.defaultdict(set)
        changed: dict[type, set[str]] = collections.defaultdict(set)
        for (key, name), found in self._found.items():
            if found is not None:
                owner = self._watched[key]
                is_same = found.key == self._fingerprint(owner, name).key
                (read if is_same else changed)[type(owner)].add(name)
        return {kind: frozenset(names - changed[kind]) for kind, names in read.items()}
