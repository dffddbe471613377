"""The global seed, and the pair of seeds that it gives each random op."""

from __future__ import annotations

import itertools
import operator
import weakref
from collections.abc import Iterator
from typing import Any

from tensorflow.python import _native, commands
from tensorflow.python.framework.graph import Graph, current_graph

_LARGEST = 2**31 - 1
_DEFAULT_SEED = 87654321


class _Eager:
    seed: int | None = None
    op_seeds: Any = None  # A random.Random, whose draws TensorFlow takes for op seeds too.


_op_seeds_in: weakref.WeakKeyDictionary[Graph, Iterator[int]] = weakref.WeakKeyDictionary()


def set_seed(seed: int | None) -> None:
    """Makes the random ops that follow repeatable: they give TensorFlow's numbers for that seed.

    >>> tf.random.set_seed(1)
    >>> tf.random.uniform([2], maxval=100, dtype=tf.int32).shape
    TensorShape([2])
    >>> tf.random.set_seed(None)
    """
    import random

    seed = None if seed is None else operator.index(seed)
    if graph := current_graph():
        graph.seed = seed
        return
    _Eager.op_seeds, _Eager.seed = random.Random(seed), seed
    commands.restart_random_streams()


def seed_attrs(op_seed: int | None) -> dict[str, Any]:
    """The attrs of a stateful random op, for its `seed` argument."""
    graph = current_graph() if _native.is_tracing() else None
    seed = None if graph is None else graph.seed
    if seed is None and (graph is None or graph.building_function):
        seed = _Eager.seed
    if seed is None and op_seed is None:
        return {}
    attrs = {}
    if op_seed is None:
        if graph is None:
            op_seed, attrs = _Eager.op_seeds.randint(0, _LARGEST), {"_once": True}
        elif graph.building_function:
            op_seed = next(_op_seeds_in.setdefault(graph, itertools.count()))
        else:
            op_seed = graph.version
    first = (_DEFAULT_SEED if seed is None else seed) % _LARGEST
    second = operator.index(op_seed) % _LARGEST
    # Two zeros would mean no seed.
    return {"seed": first, "seed2": second if first or second else _LARGEST, **attrs}
