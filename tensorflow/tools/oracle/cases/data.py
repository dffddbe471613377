"""Input pipelines: their elements, specs, cardinalities and errors."""

import collections
import itertools
from typing import Any

import numpy as np

import tensorflow as tf

D = tf.data.Dataset
AUTO = tf.data.AUTOTUNE
Pair = collections.namedtuple("Pair", "x y")


def show(dataset: Any, passes: int = 1) -> Any:
    """The first elements of each pass, with the class of each error in its element's place."""
    seen: list[Any] = []
    for _ in range(passes):
        iterator = iter(dataset)
        for _ in range(24):
            try:
                seen.append(next(iterator))
            except StopIteration:
                break
            except tf.errors.OpError as error:
                seen.append(type(error).__name__)
    return seen, str(dataset.element_spec), dataset.cardinality()


def seeded(make: Any) -> Any:
    tf.random.set_seed(5)
    try:
        return show(make(), 2)
    finally:
        tf.random.set_seed(None)


def ragged(count: Any = 4) -> Any:
    for i in range(count):
        yield np.arange(i), {"name": str(i)}


def failing() -> Any:
    yield 1
    raise ValueError("no more")


def risky() -> Any:
    return D.from_tensor_slices([1, 0, 2, 3, 0, 4]).map(lambda x: 12 // x)


RAGGED = (tf.TensorSpec([None], tf.int32), {"name": tf.TensorSpec([], tf.string)})
_SOURCES = (
    "D.range(7)",
    "D.range(0)",
    "D.range(3).repeat()",
    "D.range(9).filter(lambda x: x % 3 > 0)",
)
_STAGES = """take(3);take(-1);take(20);take(0);skip(2);skip(20);repeat(2);repeat(0);repeat()
shard(3, 1);batch(3);batch(3, True);batch(2).unbatch();batch(2, True).unbatch();enumerate(5);cache()
prefetch(2);prefetch(AUTO);prefetch(0);concatenate(D.range(2));shuffle(4, 1);shuffle(3, 0, False)
map(lambda x: (x, {'a': x * 2}));map(lambda x: [x, x], AUTO);map(lambda x: -x, 3);ignore_errors()
flat_map(lambda x: D.range(x + 1));take_while(lambda x: x < 2);batch(2, num_parallel_calls=2)"""

_PIPELINES = [
    *(
        f"{source}.{stage}"
        for source in _SOURCES
        for stage in _STAGES.replace("\n", ";").split(";")
    ),
    *(
        f"D.range(6).interleave(lambda x: D.from_tensors(x).repeat(x * 3 % 5), {c}, {b}, {n})"
        for c, b, n in itertools.product((1, 2, 4, 9), (1, 2), (None, 1, "AUTO"))
    ),
    *"""D.range(2, 11, 3, output_type=tf.float32)
D.range(5, -5, -4)
D.range(1, 2, 0)
D.counter(3, -2, tf.int32)
D.from_tensors((f, {'b': b, 'text': ['x', 'yz']}))
D.from_tensor_slices(Pair(f, {'z': i, 'a': ['x', 'yz']}))
D.from_tensor_slices(Pair(f, i)).map(lambda pair: pair.y)
D.from_tensor_slices([[1, 2], [3, 4]]).repeat(2).batch(3)
D.from_tensor_slices((f, row))
D.from_tensor_slices(1)
D.from_tensor_slices(empty)
tf.data.experimental.from_list([(1, 'a'), (2, 'b')])
tf.data.experimental.from_list([[1], [2, 3]])
tf.data.experimental.from_list([])
D.zip((D.range(4), {'a': D.counter(), 'b': D.range(9).skip(1)}))
D.zip(D.range(4), D.range(2).filter(lambda x: x > 0))
D.zip([D.range(4)])
D.zip((risky(), D.range(6)))
D.range(2).concatenate(D.range(2).batch(1))
D.range(2).concatenate(D.from_tensors(1.0))
D.range(9).map(lambda x: tf.cast(x, tf.float32) * row)
D.range(3).map(lambda x: (1, 'a', [2.0, 3.0]))
D.range(3).filter(lambda x: x)
D.range(3).batch(0)
D.range(3).shard(2, 2)
D.range(3).shuffle(0)
D.range(3).unbatch()
D.range(3).map(tf.range, 0)
D.range(4).map(tf.range).batch(2)
D.range(4).map(tf.range).unbatch()
D.range(5).map(tf.range).padded_batch(2)
D.range(5).map(tf.range).padded_batch(2, [3], tf.constant(-1, tf.int64))
D.range(5).map(lambda x: (tf.fill([x, 2, 4 - x], 'ab'), x)).padded_batch(2, drop_remainder=True)
D.range(3).map(lambda x: tf.ones([x, 2])).padded_batch(2, [None, 3], 7.0)
D.range(3).map(lambda x: tf.ones([x, 2])).padded_batch(2, [None, 1])
D.range(3).map(lambda x: (tf.range(x), x)).padded_batch(2, ([None], None))
D.range(3).map(lambda x: (tf.range(x), x)).padded_batch(2, (3, ()), (np.int64(-1), None))
D.range(3).map(tf.range).padded_batch(2, [tf.constant(3, tf.int64)])
D.from_generator(ragged, output_signature=RAGGED).padded_batch(3)
D.range(3).flat_map(lambda n: D.from_generator(ragged, args=[n], output_signature=RAGGED))
D.from_generator(lambda: [(1, 2.5)], (tf.int64, tf.float32), ([], None))
D.from_generator(failing, tf.int32).take(1)
D.from_generator(failing, tf.int32).ignore_errors()
D.from_generator(ragged())
risky()
D.range(7).window(3).flat_map(lambda w: w.batch(9))
D.range(9).window(3, 2, 2, True).flat_map(lambda w: w.batch(3, True))
D.range(9).window(2, 4, 3).map(lambda w: w.reduce(np.int64(0), tf.add))
D.range(7).window(2, 3).map(lambda w: w.cardinality())
D.range(3).repeat().window(4, 1).flat_map(lambda w: w.batch(4))
D.range(5).map(lambda x: (x, {"a": [x, x]})).window(2).flat_map(lambda x, y: D.zip((x, y["a"])).batch(2))
D.range(3).window(0)
risky().prefetch(1)
risky().map(lambda x: x, 2)
risky().ignore_errors().batch(3)
D.range(20).shuffle(tf.data.UNKNOWN_CARDINALITY, 3).take(9)
D.range(6).shuffle(6, 3).repeat(3).batch(4)""".splitlines(),
]

PROGRAMS = [
    *(f"show({pipeline}, 2)" for pipeline in _PIPELINES),
    "seeded(lambda: D.range(9).shuffle(9))",
    "seeded(lambda: D.range(9).shuffle(9, 2))",
    "(len(D.range(5).batch(2)), list(D.from_tensor_slices((['a'], [[1.5]])).as_numpy_iterator()))",
    "len(D.range(5).repeat())",
    "D.range(5).reduce((np.int64(0), 1.0), lambda s, x: (s[0] + x, s[1] * 2))",
    "D.range(4).reduce(np.zeros(0, np.int64), lambda s, x: tf.concat([s, [x]], 0))",
    "(lambda it: [traced(it.get_next), next(it), tf.function(lambda i: next(i))(it)])(iter(D.range(5)))",
    "tf.function(lambda data: next(iter(data.batch(2))))(D.range(5))",
    "iter(D.range(0)).get_next()",
    "[(list(w), w.cardinality()) for w in D.range(8).window(2, 3, 2)]",
    "[D.range(8).window(*x).cardinality() for x in [(3,), (3, 2, 2, True), (9, 1, 1, True)]]",
]

DIFFERENCES = {
    "show(risky().window(2).flat_map(lambda w: w.batch(2)))": (
        "An error stands for one element, which takes no place in a window. The original drops "
        "each window that the element would be in."
    ),
}
