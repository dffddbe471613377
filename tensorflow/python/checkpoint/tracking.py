"""The objects that a checkpoint follows, and the names of the edges between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tensorflow.python.ops.variables import Variable

# Restores an object that has appeared since restore(). Returns it, or a container to use instead.
Pending = dict[str, Callable[[Any], Any]]


class Trackable:
    """Its attributes are saved with it. One that is set after restore() is restored then."""

    # No __init__, as subclasses may set attributes before they call it, or never call it.
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, arrive(self, name, value))


class _WaitingList(list[Any]):
    def append(self, value: Any) -> None:
        super().append(arrive(self, str(len(self)), value))

    def extend(self, values: Iterable[Any]) -> None:
        for value in list(values):
            self.append(value)

    def __iadd__(self, values: Iterable[Any]) -> _WaitingList:  # type: ignore[misc]
        self.extend(values)
        return self

    def __setitem__(self, index: Any, value: Any) -> None:
        name = str(range(len(self))[index])
        super().__setitem__(index, arrive(self, name, value))


class _WaitingDict(dict[Any, Any]):
    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, arrive(self, key, value))

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            self[key] = value


PENDING = "_pending_restores"


def arrive(parent: object, name: str, value: Any) -> Any:
    pending: Pending = vars(parent).get(PENDING, {})
    return pending.pop(name)(value) if name in pending and is_trackable(value) else value


def await_children(parent: Any, pending: Pending) -> Any:
    """Returns `parent`, or for a plain list or dict a copy that notices what is added to it."""
    if pending and type(parent) in (list, dict):
        parent = _WaitingList(parent) if type(parent) is list else _WaitingDict(parent)
    if isinstance(parent, (Trackable, _WaitingList, _WaitingDict)):
        vars(parent).pop(PENDING, None)
        if pending:
            vars(parent)[PENDING] = pending
    return parent


def replace_child(parent: Any, name: str, child: Any) -> None:
    if isinstance(parent, Trackable):
        vars(parent)[name] = child
    elif isinstance(parent, list):
        parent[int(name)] = child
    elif isinstance(parent, dict):
        parent[name] = child


def is_trackable(value: object) -> bool:
    return isinstance(value, (Variable, Trackable, list, tuple, Mapping))


def attributes(value: object) -> dict[str, Any]:
    return {name: item for name, item in vars(value).items() if name != PENDING}


def children(value: Any) -> dict[str, Any]:
    items: Iterable[tuple[Any, Any]] = ()
    if isinstance(value, Trackable):
        items = attributes(value).items()
    elif isinstance(value, Mapping):
        items = value.items()
    elif isinstance(value, (list, tuple)):
        names = getattr(value, "_fields", None) or map(str, range(len(value)))
        items = zip(names, value, strict=True)
    found = {name: item for name, item in items if is_trackable(item)}
    for name in [name for name in found if not isinstance(name, str)]:
        if variables_in(found.pop(name)):
            raise ValueError(
                f"A dictionary holds variables under the key {name!r}. Use strings as keys."
            )
    return found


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


def variables_in(root: Any) -> list[Variable]:
    return [value for _, value in paths(root) if isinstance(value, Variable)]
