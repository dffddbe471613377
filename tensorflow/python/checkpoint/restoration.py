"""Matching a checkpoint's objects to a program's, now and as the program makes more."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import weakref
from collections.abc import Callable, MutableMapping
from typing import Any

from tensorflow.python.checkpoint import containers, tracking
from tensorflow.python.checkpoint.object_graph import Saved
from tensorflow.python.framework import logger
from tensorflow.python.framework.graph import building
from tensorflow.python.framework.trackable import PENDING, Pending, Trackable
from tensorflow.python.ops.variables import unwrapped

_serial_numbers = itertools.count()
_RESTORED_BY = "_restored_by"  # An attribute: the serial number of an object's latest restore.
_MOST_NAMED = 20

# A node's number, and the object in its place.
_Pair = tuple[int, Any]


@dataclasses.dataclass
class Leftovers:
    """The keys of the saved values that have found no object. It outlives its restoration."""

    prefix: str
    keys: set[str]
    are_expected: bool = False

    def describe(self) -> str:
        names = sorted(self.keys)
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        return ", ".join(names[:_MOST_NAMED]) + more

    def warn(self) -> None:
        if self.keys and not self.are_expected:
            logger.get_logger().warning(
                "The restore of '%s' left saved values unused, as the program has no objects by "
                "their names: %s. If that is meant, call expect_partial() on its status.",
                self.prefix,
                self.describe(),
            )


class Restoration:
    """It lives as long as its status, or any object that it still has children for."""

    def __init__(self, prefix: str, roots: list[Any]) -> None:
        """Each of `roots` stands for the saved root."""
        self._saved = Saved(prefix)
        self._serial_number = next(_serial_numbers)
        self._owners: dict[str, Any] = {}  # Of each key that has been used.
        self.leftovers = Leftovers(prefix, set(self._saved.values))
        self.has_matched_a_child = False
        self._restore([(0, root) for root in roots])
        weakref.finalize(self, self.leftovers.warn)

    def matched_ids(self) -> set[int]:
        """Those of the variables and iterators that have been matched to a value."""
        return set(map(id, self._owners.values()))

    def _restore_later(self, number: int, value: Any) -> Any:
        """As a function of a `Pending`."""
        if not tracking.is_trackable(value):
            return None
        self.has_matched_a_child = True
        inner = unwrapped(value)
        kept = self._restore([(number, inner)])
        return kept if inner is value else value

    def _restore(self, starts: list[_Pair]) -> Any:
        """Returns the first object, or what is to take its place."""
        pairs = self._match(starts)
        self.has_matched_a_child |= len(pairs) > len(starts)
        with building(None):
            self._assign([pair for pair in pairs if tracking.has_state(pair[1])])
        replacements: dict[int, Any] = {}
        for number, value in pairs:
            self._await_children(number, value, replacements)
        for _, value in pairs:
            _replace_children(value, replacements)
        return _replaced(starts[0][1], replacements)

    def _match(self, starts: list[_Pair]) -> list[_Pair]:
        """Follows the edges that both sides have, breadth first."""
        pairs = list(starts)
        seen = {(number, id(value)) for number, value in starts}
        for number, value in pairs:
            children = tracking.held(value)
            for edge in self._saved.nodes[number].children:
                child = children.get(edge.local_name)
                if child is not None and (edge.node_id, id(child)) not in seen:
                    seen.add((edge.node_id, id(child)))
                    pairs.append((edge.node_id, child))
        return pairs

    def _assign(self, pairs: list[_Pair]) -> None:
        """A value goes to the first object in its place, and an object takes its first value."""
        owners: dict[str, Any] = {}
        changes: dict[int, tuple[Any, Callable[[], object]]] = {}
        for number, holder in pairs:
            key = self._saved.key_for(number, holder)
            if key is None:
                continue
            owner = self._owners[key] if key in self._owners else owners.setdefault(key, holder)
            is_newer = getattr(holder, _RESTORED_BY, -1) < self._serial_number
            if owner is not holder:
                logger.get_logger().warning(
                    "Inconsistent references: two objects are in the places of '%s', which was one "
                    "object in '%s'. Only the first is restored.",
                    key,
                    self._saved.prefix,
                )
            elif is_newer and id(holder) not in changes:
                changes[id(holder)] = holder, self._saved.prepare(key, holder)
        # All has been checked before anything is changed.
        for holder, change in changes.values():
            change()
            setattr(holder, _RESTORED_BY, self._serial_number)
        self._owners |= owners
        for part in [part for key in owners for part in self._saved.parts_of(key)]:
            self.leftovers.keys.discard(part)
            del self._saved.values[part]

    def _await_children(self, number: int, value: Any, replacements: dict[int, Any]) -> None:
        present = tracking.held(value)
        missing = [x for x in self._saved.nodes[number].children if x.local_name not in present]
        if not missing:
            return
        if isinstance(value, Trackable) or containers.is_stand_in(value):
            parent = value
        elif id(value) in replacements:
            parent = replacements[id(value)]
        elif (parent := containers.stand_in_for(value)) is not None:
            replacements[id(value)] = parent
        else:
            return
        pending = vars(parent).setdefault(PENDING, Pending())
        for edge in missing:
            restore = functools.partial(self._restore_later, edge.node_id)
            pending.setdefault(edge.local_name, []).append(restore)


def _replaced(value: Any, replacements: dict[int, Any]) -> Any:
    """A tuple cannot change, so one that holds a replaced container is replaced too."""
    if id(value) in replacements or not isinstance(value, tuple):
        return replacements.get(id(value), value)
    items = [_replaced(item, replacements) for item in value]
    if all(new is old for new, old in zip(items, value, strict=True)):
        return value
    return tuple.__new__(type(value), items)


def _replace_children(parent: Any, replacements: dict[int, Any]) -> None:
    if not replacements:
        return
    for name, child in tracking.held(parent).items():
        other = _replaced(child, replacements)
        if other is child:
            continue
        holder = replacements.get(id(parent), parent)
        if isinstance(holder, Trackable):
            object.__setattr__(holder, name, other)
        elif isinstance(holder, list):
            holder[int(name)] = other
        elif isinstance(holder, MutableMapping):
            holder[name] = other
