"""Random numbers, which must be the original's for the same seeds."""

import tensorflow as tf


def seeded(seed, draw, times=3):
    """Several draws, and the first again after the seed is set anew."""
    try:
        tf.random.set_seed(seed)
        draws = [draw() for _ in range(times)]
        tf.random.set_seed(seed)
        return [*draws, draw()]
    finally:
        tf.random.set_seed(None)


def function(draw):
    return tf.function(draw, autograph=False)


def generated(draw, seed=5):
    generator = tf.random.Generator.from_seed(seed)
    return [draw(generator), draw(generator), function(lambda: draw(generator))(), generator.state]


_FLOATS = [f"dtype=tf.{name}" for name in ("float32", "float64", "float16", "bfloat16")]
_DRAWS = [
    *(
        (op, f"[2, 5], {dtype}")
        for op in ("uniform", "normal", "truncated_normal")
        for dtype in _FLOATS
    ),
    ("uniform", "[7], minval=-3, maxval=1000, dtype=tf.int32"),
    ("uniform", "[3], minval=-3, maxval=2**40, dtype=tf.int64"),
    ("uniform", "[2, 3], minval=row, maxval=5.0"),
    ("uniform", "[], maxval=2.5"),
    ("uniform", "[0, 2]"),
    ("normal", "tf.shape(f), mean=row, stddev=0.5"),
    ("truncated_normal", "[200], mean=1.0, stddev=2.0"),
]
_MORE = [
    ("categorical", "f / 9, 7"),
    ("categorical", "d / 9, 3, dtype=tf.int32"),
    ("categorical", "[special], 9"),
]
_SHUFFLES = [("shuffle", "tf.range(11)"), ("shuffle", "f"), ("shuffle", "['a', 'b', 'c']")]

GRADIENTS = [
    "tf.random.stateless_normal([2, 3], [1, 2], f, row)",
    "tf.random.stateless_uniform([2, 3], [1, 2], f, row)",
]

VALUES = [
    *(f"tf.random.stateless_{op}({arguments}, seed=[3, -4])" for op, arguments in _DRAWS + _MORE),
    *(
        f"tf.random.stateless_uniform([5], l[0, :2], None, None, tf.{name})"
        for name in ("int32", "int64", "uint32", "uint64")
    ),
    *"""tf.random.stateless_uniform([40001], [1, 2])[::997]
tf.random.stateless_truncated_normal([40001], [1, 2], alg="philox")[::997]
tf.random.experimental.stateless_shuffle(tf.range(9), [1, 2])
tf.random.split([1, 2], 3), tf.random.fold_in([1, 2], 3)
tf.random.stateless_uniform([2], [1])
tf.random.stateless_uniform([2], [1, 2], dtype=tf.int32)
tf.random.stateless_normal([2], [1, 2], alg="other")
tf.random.uniform([-1])
tf.random.uniform([2], dtype=tf.int32)
tf.random.uniform([2], 3, 3, tf.int32)
tf.random.uniform([2], dtype=tf.bool)
tf.random.normal(3)
tf.random.categorical(row, 1)""".splitlines(),
]

PROGRAMS = [
    *(
        f"seeded(7, {wrap}(lambda: tf.random.{op}({arguments}{seed})))"
        for op, arguments in _DRAWS + _MORE + _SHUFFLES
        for wrap, seed in (("", ""), ("", ", seed=2"), ("function", ""))
    ),
    *(f"generated(lambda g: g.{op}({arguments}))" for op, arguments in _DRAWS),
    *"""seeded(None, lambda: tf.random.uniform([2], seed=1))
seeded(0, lambda: tf.random.uniform([2], seed=0))
seeded(-2**40, function(lambda: [tf.random.normal([2], seed=seed) for seed in (None, 4, None)]))
seeded(3, function(lambda: [tf.random.normal([2]), function(lambda: tf.random.normal([2]))()]))
seeded(1, lambda: tf.random_normal_initializer()([3]))
seeded(1, lambda: tf.random_uniform_initializer(seed=4)([3], tf.float64))
tf.zeros_initializer()([2]), tf.ones_initializer()([1], tf.int32), tf.constant_initializer(2)([2])
tf.random_normal_initializer(1.0).get_config(), tf.random_normal_initializer(seed=2)([2])
generated(lambda g: (g.make_seeds(2), g.uniform_full_int([3]), g.skip(3), g.key), 2**130 + 2**64 - 9)
generated(lambda g: g.normal([2]), [4, 5])
[g.normal([2]) for g in tf.random.Generator.from_seed(1).split(2)]
tf.random.Generator.from_key_counter(3, [1, 2], "philox").uniform([2])
tf.random.Generator(tf.random.Generator.from_state([1, 2, 3], 1)).normal([2])""".splitlines(),
]
