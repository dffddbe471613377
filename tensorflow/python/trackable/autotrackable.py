"""The base class of Keras's layers and optimizers, which can keep attributes out of checkpoints."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable
from typing import Any

from tensorflow.python.checkpoint.view import children_of
from tensorflow.python.framework.trackable import UNTRACKED, Trackable


def _is_own_list(value: Any) -> bool:
    """Keras replaces lists that it has left out with such ones, and later shifts their items."""
    return isinstance(value, list) and type(value) is not list


class AutoTrackable(Trackable):
    """Its attributes are saved with it, unless `_self_setattr_tracking` was False when they were set."""

    _self_setattr_tracking = True

    def __setattr__(self, name: str, value: Any) -> None:
        untracked = vars(self).get(UNTRACKED, frozenset())
        if name in vars(self) and vars(self)[name] is value:
            pass  # As after `+=` on a list.
        elif not self._self_setattr_tracking or isinstance(value, collections.defaultdict):
            # Keras counts on TensorFlow's leaving out a defaultdict: it has layers under numbers.
            vars(self)[UNTRACKED] = untracked | {name}
        elif name in untracked and not _is_own_list(value):
            vars(self)[UNTRACKED] = untracked - {name}
        super().__setattr__(name, value)

    def _track_trackable(self, trackable: Any, name: str, overwrite: bool = False) -> Any:
        """Makes `trackable` the child of that name."""
        if not overwrite and vars(self).get(name, trackable) is not trackable:
            raise ValueError(f"There is a child named {name!r} already. Pass overwrite=True.")
        if not hasattr(type(self), name):  # A property keeps the value under a name of its own.
            AutoTrackable.__setattr__(self, name, trackable)
        return trackable

    def _trackable_children(self, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return children_of(self, save_type)


def no_automatic_dependency_tracking(method: Callable[..., Any]) -> Callable[..., Any]:
    """Decorates a method, so that the attributes that it sets are not saved."""

    @functools.wraps(method)
    def untracked(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = getattr(self, "_self_setattr_tracking", True)
        self._self_setattr_tracking = False
        try:
            return method(self, *args, **kwargs)
        finally:
            self._self_setattr_tracking = before

    return untracked
