"""The base classes of what a checkpoint follows, besides variables, lists, tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework.tensor import Tensor

PENDING = "_pending_restores"
UNTRACKED = "_untracked_names"  # The attributes of an object that a checkpoint leaves out.


class Tracked:
    """It may be part of a checkpoint, though by itself it has nothing to save."""

    __slots__ = ()


class Saveable(Tracked):
    """It has a state, which a checkpoint holds as tensors."""

    _state_name: str  # It is part of their keys.

    def _save_parts(self) -> dict[str, Tensor]:
        """The tensors, each under what follows the name in its key."""
        raise NotImplementedError

    def _prepare_restore(self, *saved: Tensor) -> Callable[[], object]:
        """Does all that can fail, and returns a function that makes the change."""
        raise NotImplementedError


class Trackable(Tracked):
    """Its attributes are saved with it. One that is set after restore() is restored then."""

    # No __init__, as subclasses may set attributes before they call it, or never call it.
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, arrive(self, name, value))


class Pending(dict[str, list[Callable[[Any], Any]]]):
    """What waits for the children that an object does not have yet, by their names.

    Each function restores a child, and returns it or a container to use in its place. It returns
    None, and goes on waiting, if it is given something that no checkpoint follows.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return Pending, ()  # A copy of the object takes no part in the restore.


def arrive(parent: object, name: str, value: Any) -> Any:
    """Restores a new child, if anything waits for it. Returns what the parent is to hold."""
    pending: Pending | None = vars(parent).get(PENDING)
    if not pending or name not in pending:
        return value
    waiting = pending.pop(name)
    try:
        # The latest restore comes first, so that earlier ones need not fit.
        while waiting and (kept := waiting[-1](value)) is not None:
            value = kept
            waiting.pop()
    finally:
        if waiting:
            pending[name] = waiting
    return value
