"""tf.train.TrackableView."""

from __future__ import annotations

import enum
from typing import Any

from tensorflow.python.checkpoint import containers, tracking
from tensorflow.python.eager.concrete_function import ConcreteFunction
from tensorflow.python.eager.function import Function
from tensorflow.python.framework.trackable import Trackable


class SaveType(enum.Enum):
    CHECKPOINT = "checkpoint"
    SAVEDMODEL = "savedmodel"


def children_of(obj: Any, save_type: Any) -> dict[str, Any]:
    found = tracking.children(obj)
    if SaveType(save_type) is SaveType.SAVEDMODEL and isinstance(obj, Trackable):
        attributes = tracking.attributes(obj).items()
        found |= {n: x for n, x in attributes if isinstance(x, (Function, ConcreteFunction))}
    return found


class TrackableView:
    """Lists the objects that a checkpoint of `root` would follow.

    >>> root = tf.Module()
    >>> root.weight = tf.Variable(1.0)
    >>> list(tf.train.TrackableView.children(root))
    ['weight']
    """

    def __init__(self, root: Any) -> None:
        self._root = root

    @property
    def root(self) -> Any:
        return self._root

    @classmethod
    def children(
        cls, obj: Any, save_type: Any = SaveType.CHECKPOINT, **kwargs: Any
    ) -> dict[str, Any]:
        """Returns the variables, modules and containers that `obj` holds, by their names.

        For the `save_type` "savedmodel", its traced functions are among them. A list comes in a
        `ListWrapper`, which reads and changes the list itself.
        """
        return {
            name: containers.stand_in_for(child) if type(child) is list else child
            for name, child in children_of(obj, save_type).items()
        }

    def descendants(self) -> list[Any]:
        """Returns the root and all that it leads to, each once, breadth first."""
        found, seen = [self._root], {id(containers.original(self._root))}
        for parent in found:
            for child in self.children(parent).values():
                identity = id(containers.original(child))  # Each call makes new wrappers.
                if identity not in seen:
                    seen.add(identity)
                    found.append(child)
        return found
