"""Nested lists, tuples and dictionaries."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from typing import Any


def map_leaves(function: Callable[[Any], Any], nest: Any) -> Any:
    """Returns a nest of the same form, with `function` applied to each leaf in order."""
    if isinstance(nest, (list, tuple)):
        items = [map_leaves(function, item) for item in nest]
        kind: Any = type(nest)
        return kind(*items) if hasattr(nest, "_fields") else kind(items)
    if isinstance(nest, dict):
        mapped = copy.copy(nest)
        for key, item in nest.items():
            mapped[key] = map_leaves(function, item)
        return mapped
    return function(nest)


def flatten(nest: Any) -> list[Any]:
    if not isinstance(nest, (list, tuple, dict)):
        return [nest]
    items = nest.values() if isinstance(nest, dict) else nest
    return [leaf for item in items for leaf in flatten(item)]


def flatten_like(form: Any, nest: Any) -> list[Any]:
    """Flattens `nest`, taking its dictionaries in the order of those in `form`."""
    if isinstance(form, dict) and isinstance(nest, dict):
        if form.keys() != nest.keys():
            raise ValueError(f"Expected the keys {list(form)}, but got {list(nest)}.")
        form, nest = list(form.values()), [nest[key] for key in form]
    sequences = isinstance(form, (list, tuple)) and isinstance(nest, (list, tuple))
    if sequences and len(form) == len(nest):
        return [leaf for pair in zip(form, nest, strict=True) for leaf in flatten_like(*pair)]
    return flatten(nest)


def pack(form: Any, leaves: Iterable[Any]) -> Any:
    """The reverse of `flatten`."""
    remaining = iter(leaves)
    return map_leaves(lambda _: next(remaining), form)
