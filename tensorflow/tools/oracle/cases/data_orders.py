"""The order of seeded pipelines, over several epochs and passes."""

import random
from typing import Any

import tensorflow as tf

D = tf.data.Dataset


def S(seed: Any = 1, **options: Any) -> Any:
    return D.range(5).shuffle(5, seed, **options)


def R(_: Any = None) -> Any:
    return tf.random.uniform([], 0, 1000, tf.int64)


def passes(make: Any) -> Any:
    tf.random.set_seed(1)
    try:
        dataset = make()
        return [
            [
                int(x)
                for element in dataset
                for part in tf.nest.flatten(element)
                for x in part.numpy().flat
            ]
            for _ in range(3)
        ]
    finally:
        tf.random.set_seed(None)


_CHOSEN = """S()
S().repeat(2)
S().repeat(1)
S().batch(5).repeat(1)
S().batch(5).repeat(2)
S().batch(5).repeat(0)
S().repeat(2).repeat(2)
S().batch(5).repeat(2).repeat(2)
S().take(-1).repeat(2)
S().skip(0).repeat(2)
S().prefetch(0).repeat(2)
S().prefetch(1).repeat(2)
S().shard(1, 0).repeat(2)
S().repeat(1).repeat(2)
S().map(lambda x: x).repeat(2)
S().map(lambda x: x, 2).repeat(2)
S().map(lambda x: tf.identity(x)).repeat(2)
S().map(lambda x: x + 0).repeat(2)
S().map(lambda x: x + 1).repeat(2)
S().filter(lambda x: True).repeat(2)
S().repeat().take(10)
S().repeat().take(7)
S().repeat(3).take(10)
S().map(lambda x: x + 1).repeat().take(10)
S().repeat(2).take(10)
S().take(3).repeat(2)
S().shuffle(3, 2).repeat(2)
S().shuffle(3, 2).batch(5).repeat(2)
S().repeat(2).shuffle(3, 2)
S().shuffle(3, 2).repeat().take(9)
S().shuffle(3, 2).repeat().take(6)
S().cache().repeat(2)
S().take(5).cache().repeat(2)
S(reshuffle_each_iteration=False).repeat(2)
(lambda s: s.concatenate(s))(S())
(lambda s: s.concatenate(s).batch(10).repeat(2))(S())
(lambda s: s.concatenate(s).take(2))(S())
(lambda s: D.zip(s, s))(S())
(lambda s: D.zip(s, s).repeat(2))(S())
(lambda s: D.zip(s.repeat(2), s))(S())
(lambda s: D.zip(s.batch(1).repeat(2), s.batch(1).repeat(2)))(S())
(lambda s: D.zip(s.repeat(2), s.repeat(2)))(S())
(lambda s: D.zip(s.repeat(), s))(S())
(lambda s: D.zip(s.batch(1).repeat(), s))(S())
(lambda s: s.take(0).concatenate(s))(S())
(lambda s: s.skip(-1).concatenate(s))(S())
(lambda s: s.take(2).concatenate(s.skip(2)))(S())
(lambda s: D.range(2).flat_map(lambda _: s))(S())
(lambda s: D.range(2).flat_map(lambda _: s.repeat(2)))(S())
(lambda s: D.range(3).interleave(lambda _: s, 2))(S())
D.range(2).flat_map(lambda _: S().repeat(2))
D.range(2).flat_map(lambda _: S(seed=None)).repeat(2)
S().flat_map(lambda x: D.from_tensors(x)).repeat(2)
S().interleave(lambda x: D.from_tensors(x), 2).repeat(2)
S().interleave(lambda x: D.from_tensors(x), 2, 1, 2).repeat(2)
S().enumerate().repeat(2)
S(seed=None).batch(5).repeat(2)
S(seed=0).batch(5).repeat(2)
D.range(5).shuffle(2, 1).repeat(3)
D.range(3).map(R)
D.range(3).map(R).repeat(2)
D.range(3).map(R, 1).prefetch(2)
D.range(3).map(R).map(lambda x: x * 1000 + R())
D.range(3).map(lambda x: R() * 1000 + R())
D.range(3).map(lambda x: tf.random.uniform([], 0, 1000, tf.int64, seed=3))
D.range(3).map(tf.function(R))
D.range(4).map(lambda x: tf.cond(x > 0, R, lambda: x))
(lambda d: D.zip(d, d))(D.range(3).map(R))
D.zip(D.range(3).map(R), D.range(3).map(R))
(lambda d: d.concatenate(d))(D.range(3).map(R))
D.range(2).flat_map(lambda _: D.range(2).map(R))
D.range(2).flat_map(lambda _: D.from_tensors(R()))
D.range(9).filter(lambda _: R() > 500)
D.range(3).map(R).cache()
D.zip(D.range(5), S().repeat())
D.zip(D.range(5), S().batch(1).repeat(), S().repeat())
S().cache().take(5)
S().cache().take(4)
D.range(5).shuffle(-2, 1).shuffle(-2, 2).repeat().take(5)
S().shuffle(-2, 2).repeat(4)
S().shuffle(-2, 2).repeat().take(7)
S().shuffle(-2, 2).repeat().take(23)"""

# Nothing here reads ahead on a thread, so that a pass which is cut short has one outcome.
_STAGES = """shuffle(3, 2);shuffle(9);shuffle(4, 3, False);repeat(2);repeat(3);repeat(1);take(4);skip(1)
repeat().take(11);batch(2).unbatch();shard(2, 1);concatenate(S(7));filter(lambda x: x != 2)
flat_map(lambda x: D.from_tensors(x).repeat(2));interleave(lambda x: D.range(x % 3), 2)"""


def _generated(number: int) -> str:
    draw = random.Random(number)
    stages = draw.choices(_STAGES.replace("\n", ";").split(";"), k=draw.randint(2, 5))
    return ".".join(["S()", *stages])


PROGRAMS = [
    f"passes(lambda: {text})" for text in (*_CHOSEN.splitlines(), *map(_generated, range(200)))
]
