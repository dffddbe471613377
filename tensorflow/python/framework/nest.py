"""Nested lists, tuples and mappings. A mapping's values go in the order of its sorted keys."""

from __future__ import annotations

import copy
import reprlib
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

_NESTS = (list, tuple, dict, Mapping)


class Composite:
    """A leaf that is made of tensors, and that traced functions and control flow take apart."""

    __slots__ = ()

    def _components(self) -> list[Any]:
        raise NotImplementedError

    def _form(self) -> Any:
        """What else a trace depends on, besides the types and shapes of the components."""
        return None

    def _type_spec(self) -> Any:
        raise NotImplementedError(f"A spec for a {type(self).__name__} is not supported.")

    def _free_sizes(self) -> Container[int]:
        """The components whose first size may change from call to call, or from round to round."""
        return ()

    def _can_stand_for(self, other: Any) -> bool:
        """Whether `_with_components` would give the right object for the components of `other`."""
        return True

    def _with_components(self, components: list[Any]) -> Any:
        """Returns an object like this one, made of other tensors."""
        raise NotImplementedError


def is_nested(seq: Any) -> bool:
    """Returns whether `seq` is a list, a tuple or a mapping."""
    return isinstance(seq, _NESTS)


def sorted_keys(mapping: Mapping[Any, Any]) -> list[Any]:
    try:
        return sorted(mapping)
    except TypeError:
        raise TypeError("The keys of a nested dictionary must be sortable.") from None


def _children(nest: Any, expand: bool) -> Any:
    """None for a leaf."""
    if isinstance(nest, (list, tuple)):
        return nest
    if isinstance(nest, Mapping):
        return [nest[key] for key in sorted_keys(nest)]
    return nest._components() if expand and isinstance(nest, Composite) else None


def _rebuild(nest: Any, items: list[Any]) -> Any:
    kind: Any = type(nest)
    if isinstance(nest, (list, tuple)):
        return kind(*items) if hasattr(nest, "_fields") else kind(items)
    if isinstance(nest, Composite):
        return nest._with_components(items)
    values = dict(zip(sorted_keys(nest), items, strict=True))
    if not isinstance(nest, dict):
        return kind({key: values[key] for key in nest})
    rebuilt = copy.copy(nest)
    rebuilt.update(values)
    return rebuilt


def map_leaves(function: Callable[[Any], Any], nest: Any, expand: bool = False) -> Any:
    """Returns a nest of the same form, with `function` applied to each leaf in order."""
    items = _children(nest, expand)
    if items is None:
        return function(nest)
    return _rebuild(nest, [map_leaves(function, item, expand) for item in items])


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """Returns the leaves of a nest.

    >>> tf.nest.flatten({"b": (1, [2]), "a": 3})
    [3, 1, 2]
    """
    items = _children(structure, expand_composites)
    if items is None:
        return [structure]
    return [leaf for item in items for leaf in flatten(item, expand_composites)]


def flatten_up_to(form: Any, nest: Any) -> list[Any]:
    """Returns what `nest` has where `form` has its leaves. Lists and tuples match each other."""
    if not is_nested(form):
        return [nest]
    _check_level(form, nest, check_types=False, expand=False)
    pairs = zip(_children(form, False), _children(nest, False), strict=True)
    return [leaf for pair in pairs for leaf in flatten_up_to(*pair)]


def pack(form: Any, leaves: Iterable[Any], expand: bool = False) -> Any:
    """The reverse of `flatten`."""
    remaining = iter(leaves)
    return map_leaves(lambda _: next(remaining), form, expand)


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    """Returns a nest of the form of `structure`, whose leaves are those of `flat_sequence`."""
    if not is_nested(flat_sequence):
        raise TypeError(f"`flat_sequence` must be a list, not {type(flat_sequence).__name__}.")
    count = len(flatten(structure, expand_composites))
    if count != len(flat_sequence):
        raise ValueError(f"The structure has {count} leaves, but got {len(flat_sequence)} values.")
    return pack(structure, flat_sequence, expand_composites)


def _kind(nest: Any) -> Any:
    if hasattr(nest, "_fields"):
        return type(nest).__name__, nest._fields
    return next((kind for kind in (list, tuple, Mapping) if isinstance(nest, kind)), type(nest))


def _check_level(a: Any, b: Any, check_types: bool, expand: bool) -> None:
    mine, theirs = _children(a, expand), _children(b, expand)
    error: type[Exception] = ValueError
    if mine is None and theirs is None:
        return
    if mine is not None and theirs is not None:
        if check_types and _kind(a) != _kind(b):
            error = TypeError
        elif isinstance(a, Composite) and not a._can_stand_for(b):
            pass
        elif isinstance(a, Mapping) and isinstance(b, Mapping):
            if a.keys() == b.keys():
                return
        elif len(mine) == len(theirs):
            return
    raise error(f"The structures differ: one has {reprlib.repr(a)}, the other {reprlib.repr(b)}.")


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raises `ValueError` if the forms differ, and `TypeError` if the types of containers do."""
    _check_level(nest1, nest2, check_types, expand_composites)
    mine, theirs = (_children(nest, expand_composites) or () for nest in (nest1, nest2))
    for a, b in zip(mine, theirs, strict=True):
        assert_same_structure(a, b, check_types, expand_composites)


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
) -> Any:
    """Calls `func` with the matching leaves of all the nests, and nests the results alike.

    >>> tf.nest.map_structure(lambda x, y: x + y, [1, (2,)], [10, (20,)])
    [11, (22,)]
    """
    if not callable(func):
        raise TypeError(f"`func` must be callable, not {type(func).__name__}.")
    if not structure:
        raise ValueError("map_structure needs at least one structure.")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand_composites)
    leaves = zip(*(flatten(nest, expand_composites) for nest in structure), strict=True)
    return pack(structure[0], [func(*row) for row in leaves], expand_composites)
