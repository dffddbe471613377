"""Random graphs with the branches, loops, arrays and variables of TensorFlow 1, nested in any way.

As a program in the original, it pickles each graph with its results: lowered_graphs.py FILE
"""

from __future__ import annotations

import pickle
import random
import sys
from pathlib import Path
from typing import Any

import tensorflow as tf

v1: Any = tf.compat.v1
COUNT = 150
INPUTS = [[0.5, -1.0, 2.0], [-3.0, 0.25, -0.5], [0.0, 4.0, 1.0]]


def expression(chance: random.Random, known: list[Any], depth: int) -> Any:
    """Returns a vector of three that is made of `known`, which may come from any outer scope."""

    def inner(*more: Any) -> Any:
        return expression(chance, [*known, *more], depth - 1)

    kind = chance.randrange(8) if depth else chance.randrange(2)
    if kind == 0:
        return chance.choice(known[-3:])
    if kind == 1:
        return tf.sin(chance.choice(known)) + tf.constant([chance.random()] * 3)
    if kind == 2:
        return inner() - chance.choice(known) / 2
    if kind == 3:
        first, second = tf.cond(
            inner()[0] > 0.1, lambda: (inner(), tf.ones(3)), lambda: (inner(), inner())
        )
        return first + second if chance.random() < 0.5 else first
    if kind == 4:
        rounds = tf.cast(tf.minimum(abs(inner()[1]) * 2, 3), tf.int32)
        start = inner()
        _, first, second = tf.while_loop(
            lambda i, a, b: i < rounds, lambda i, a, b: (i + 1, inner(a, b), a), (0, start, start)
        )
        return first - second if chance.random() < 0.5 else second
    if kind == 5:
        return tf.scan(lambda state, row: inner(state, row), tf.stack([inner(), inner()]))[-1]
    if kind == 6:
        return tf.map_fn(lambda number: inner(tf.fill([3], number))[2], inner())
    with tf.control_dependencies([tf.Assert(tf.reduce_all(inner() < 1e9), ["too large"])]):
        return tf.identity(inner())


def results(session: Any) -> list[Any]:
    """The variable changes from run to run."""
    session.run("init")
    return [session.run("y:0", {"x:0": x}) for x in INPUTS]


def make(seed: int) -> tuple[bytes, list[Any]]:
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, [3], "x")
        weights = v1.Variable([1.0, 2.0, 3.0], use_resource=False)
        total = v1.Variable([0.0] * 3, use_resource=False)
        counted = tf.cond(x[0] > 0, lambda: v1.assign_add(total, x), lambda: total + 0)
        tf.identity(expression(random.Random(seed), [weights, counted, x], 4), "y")
        v1.global_variables_initializer()
        return graph.as_graph_def().SerializeToString(), results(session)


if __name__ == "__main__":
    v1.disable_control_flow_v2()
    Path(sys.argv[1]).write_bytes(pickle.dumps([make(seed) for seed in range(COUNT)]))
