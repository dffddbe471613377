"""Slicing, joining, gathering, padding and the other ops that move elements."""

import numpy as np

import tensorflow as tf


def operands():
    waves = np.sin(np.arange(96.0)) * 3
    return {
        "cube": tf.constant(waves[:24].reshape(2, 3, 4)),
        "image": tf.constant(waves.reshape(1, 4, 6, 4), tf.float32),
        "at": tf.constant([[2, 0], [1, 1]]),
        "one": tf.constant(1),
        "words": tf.constant([["a", "", "long enough to need memory"], ["é", "a", "b\0"]]),
        "u8": tf.constant([[1, 200, 3], [255, 0, 3]], tf.uint8),
        "f16": tf.constant([[0.5, -1, 3], [2, 0, 3]], tf.float16),
    }


NARROW = tf.half, tf.bfloat16, tf.uint16, tf.int8


def inferred(function, *shapes):
    """The static shapes of the results, for float32 arguments of the given shapes."""
    specs = [tf.TensorSpec(shape) for shape in shapes]
    outputs = tf.function(function, autograph=False).get_concrete_function(*specs).outputs
    return [x.shape for x in outputs]


# Each runs on every type, and is differentiated.
_MOVES = """X[1]
X[::-1, 1:]
tf.slice(X, [0, 1], [-1, 2])
tf.concat([X, X[:, :1], X], -1)
tf.split(X, 3, axis=1)
tf.split(X, [1, -1, 0], axis=1)
tf.squeeze(X[None, :, None], [0, -2])
tf.gather(X, [2, 0, 2], axis=1)
tf.gather_nd(X, [[1, 2], [0, 0], [1, 2]])
tf.tensor_scatter_nd_update(X, [[1]], X[:1])
tf.tile(X, [2, 3])
tf.pad(X, [[1, 0], [2, 1]], constant_values=X[0, 0])
tf.pad(X, [[1, 1], [2, 0]], "REFLECT")
tf.pad(X, [[2, 1], [0, 3]], "symmetric")
tf.reverse(X, [-1])
tf.roll(X, [1, -4], [0, 1])
tf.repeat(X, [2, 0, 1], axis=1)
tf.boolean_mask(X, [False, True])
tf.where(b, X, X[0])
tf.stack(tf.unstack(X, axis=1), 1)
tf.transpose(X)
tf.dynamic_partition(X, [[0, 2, 2], [0, 0, 2]], 3)
tf.zeros_like(X)""".splitlines()

_SUBSCRIPTS = """0 | -1, 2, 3 | 1:, ::2 | ..., -1 | None, ..., None | 0, None, :, 3:0:-2 | :, 5: | ::-1, -9:9
| one | :one, one + 1 | ..., ::-one | () | 1, ..., 1, 1 | cube > 0 | np.array([True, False]) | :, -9::-1"""

GRADIENTS = [
    *(move.replace("X", "f") for move in _MOVES),
    *(f"cube[{key.strip()}]" for key in _SUBSCRIPTS.split("|")),
    *(
        f"tf.tensor_scatter_nd_{op}(f, [[1], [0], [1]], tf.stack([row, row, f[1]]))"
        for op in ("add", "sub", "min", "max")
    ),
    *"""tf.gather(cube, at, axis=1)
tf.gather(cube, at, batch_dims=1)
tf.gather(cube, at, axis=2, batch_dims=1)
tf.gather(cube, at, axis=-1)
tf.gather(cube, 1)
tf.gather(cube, [1, 1, 0])
tf.gather(cube, one, axis=one)
tf.gather_nd(cube, [[1], [1]])
tf.gather_nd(cube, at, batch_dims=1)
tf.gather_nd(cube, at[..., None], batch_dims=1)
tf.scatter_nd([[3], [0], [3]], tf.concat([f, [row]], 0), [4, 3])
tf.concat([cube, cube * 2], one)
tf.concat([empty, f], 0)
tf.split(cube, 1)
tf.pad(cube, [[0, 1], [1, 0], [2, 2]])
tf.tile(f, [0, 1])
tf.squeeze(cube[:1, :, :1])
tf.strided_slice(cube, [1, 0], [2, 3], [1, 2], shrink_axis_mask=1)
tf.raw_ops.TensorStridedSliceUpdate(input=f, begin=[1], end=[2], strides=[1], value=row[None])
tf.boolean_mask(cube, cube[0] > 0, axis=1)
tf.reverse_sequence(cube, [3, 1], seq_axis=2)
tf.repeat(f, 2)
tf.dynamic_stitch([[2, 0], 1], [f, row])
tf.dynamic_partition(cube, [1, 0], 2)
tf.repeat(f, one + 1, axis=-2)
tf.meshgrid(row, f[0, :2])
tf.meshgrid(row, f[0, :2], row[:1], indexing="ij")
tf.linspace(row, f, 4, axis=-1)
tf.ensure_shape(f, [None, 3])
tf.identity_n([f, d, i])
tf.raw_ops.Select(condition=b[:, 0], x=f, y=f * f)
tf.raw_ops.Select(condition=b, x=f, y=f * f)
tf.nn.space_to_depth(image, 2)
tf.nn.depth_to_space(image, 2)
tf.space_to_batch(image, [2, 4], [[1, 1], [2, 0]])
tf.space_to_batch_nd(cube, [5], [[4, 3]])
tf.batch_to_space(tf.reshape(image, [6, 2, 4, 2]), [2, 3], [[1, 0], [2, 4]])
tf.transpose(image, [0, 3, 1, 2])""".splitlines(),
]

STATIC = ["tf.unstack"]

DIFFERENCES = {
    "tf.repeat(empty, [2, 0, 1], axis=1)": "The original fails on an empty tensor.",
    "tf.range(5, dtype=tf.int16)": "The original defines this, but has no kernel for it.",
    "tf.where(True)": "The original has no kernel for a scalar.",
    "tf.range([1])": "The original's kernel lets a vector of one pass for a scalar.",
}

VALUES = [
    *(move.replace("X", x) for move in _MOVES for x in ("l", "b", "u8", "f16", "words")),
    *(move.replace("X", "empty") for move in _MOVES),
    *(
        f"tf.range({bounds})"
        for bounds in [
            "5",
            "0",
            "one",
            "2, 11, 3",
            "3, -3, -2",
            "0, 1, 0.3",
            "2**40, 2**40 + 2",
            "4, dtype=tf.float64",
            "one, 2.5",
            "1, 0",
            "0, 1, 0",
            "[1]",
            "5, dtype=tf.int16",
        ]
    ),
    *(
        f"f[{key}]"
        for key in [
            "2",
            "0, 0, 0",
            "::0",
            "..., ...",
            "1.0",
            "[0, 1]",
            "at",
            "'a'",
            "-3",
            "np.int64(1)",
        ]
    ),
    *(
        f"tf.one_hot({arguments})"
        for arguments in [
            "at, 2",
            "[-1, 1], 3, axis=0",
            "at, 3, 5, -1, 1",
            "1, 2, dtype=tf.int64",
            "at, 0",
            "at, -1",
            "at, 2, 'y', 'n'",
            "at, 2, 1, 0.5",
            "u8, 4",
            "at, 2, axis=3",
            "at, 2, True, False",
        ]
    ),
    *(
        f"tf.unique_with_counts(tf.reshape({x}, [-1]))"
        for x in ("at", "words", "u8", "b", "empty", "f16", "[0.0, -0.0, np.nan, np.nan]")
    ),
    *"""tf.where(b), tf.where(at), tf.where(special), tf.where(empty > 0)
tf.slice(f, [1, 1], [2, 1])
tf.slice(f, [0], [1])
tf.slice(f, [one, 0], [1, 2])
tf.concat([f, row], 0)
tf.concat([f, f], 2)
tf.concat([f, d], 0)
tf.concat([f, f[:, :2]], 0)
tf.concat([[1], at[0]], 0), tf.concat(f, 0)
tf.split(f, 2, 1)
tf.split(f, [1, 1], 1)
tf.split(f, [-1, -1], 1)
tf.squeeze(f, 0)
tf.gather(f, [2])
tf.gather(f, [-1])
tf.gather(f, [0], axis=2)
tf.gather(f, [0.0])
tf.gather(f, tf.zeros([0, 2], tf.int64))
tf.gather(cube, [[0], [0], [0]], batch_dims=1)
tf.gather_nd(f, [[0, 3]])
tf.gather_nd(f, [[0, 3], [1, 1]], bad_indices_policy="IGNORE")
tf.gather_nd(f, [[0, 0, 0]])
tf.gather_nd(f, [1, 2]), tf.gather_nd(f, tf.zeros([2, 0], tf.int32))
tf.scatter_nd([[4]], [1], [3])
tf.scatter_nd([[0]], [1, 2], [3])
tf.tensor_scatter_nd_update(row, [[0], [0]], [8, 9])
tf.tensor_scatter_nd_add(u8, [[1, 0]], tf.constant([2], tf.uint8))
tf.tile(f, [1])
tf.tile(f, [1, -1])
tf.pad(f, [[1, 1]])
tf.pad(f, [[0, 0], [-1, 0]])
tf.pad(f, [[2, 0], [0, 0]], "REFLECT")
tf.pad(f, [[0, 0], [0, 0]], "WRAP")
tf.pad(words, [[0, 0], [1, 0]])
tf.reverse(f, [0, 0])
tf.reverse_sequence(f, [4, 1], 1)
tf.roll(f, 1, 2)
tf.boolean_mask(f, [True])
tf.repeat(3, 2), tf.repeat(f, [2], 0), tf.repeat(f, 0, 1)
tf.repeat(f, [1, 2], 1)
tf.eye(2), tf.eye(2, 3, [2], tf.int32), tf.eye(one, dtype=tf.bool), tf.eye(0)
tf.linspace(0.0, 1.0, 7), tf.linspace(0, 10, 4), tf.linspace(1.0, 2.0, 1), tf.linspace(1.0, 2.0, 0)
tf.sequence_mask(at), tf.sequence_mask([1, 5], 3, tf.float32), tf.sequence_mask(at[:0])
tf.unique([3, 1, 3], tf.int64).idx
tf.unique(f)
tf.raw_ops.InvertPermutation(x=[2, 0, 1]), tf.raw_ops.BroadcastGradientArgs(s0=[2, 1], s1=[4, 2, 3])
tf.raw_ops.InvertPermutation(x=[0, 0])
tf.dynamic_partition(row, [0, 1, 2], 2)
tf.dynamic_stitch([[0, 1]], [row])
tf.dynamic_stitch([[1, 0, 1]], [words[0]])
tf.raw_ops.ConcatOffset(concat_dim=1, shape=[[2, 3], [2, 1], [2, 4]])
tf.space_to_batch(cube, [2], [[one, 0]])
tf.searchsorted([1.0, 2.0, 2.0, 3.0], row), tf.searchsorted([[0, 2], [1, 1]], at, "right", tf.int64)
tf.bitcast(f, tf.int32), tf.bitcast(i, tf.uint8), tf.bitcast(at, tf.int64)
tf.bitcast(f, tf.float64)
tf.ensure_shape(f, [3, None])
tf.shape_n([f, row]), tf.rank(cube), tf.broadcast_dynamic_shape(tf.shape(f), [4, 1, 1])
tf.broadcast_dynamic_shape([2], [3])
tf.raw_ops.SpaceToDepth(input=image, block_size=4)
tf.space_to_batch(image, [3, 2], [[0, 0], [0, 0]])
tf.transpose(tf.reshape(tf.range(3 * 37 * 50), [3, 37, 50]), [2, 0, 1])
u8 / 2, tf.cast(u8, tf.uint32) / 2
tf.constant([1, 2**63], tf.uint64), tf.constant([1.5], tf.bfloat16), tf.ones([1], tf.int8)
tf.constant(np.array(["a", "bc"])), tf.constant(b"x", shape=[2]), tf.constant([], tf.string)
tf.constant(["a", 1])
tf.constant([["a"], ["b", "c"]])
tf.constant("a", tf.float32)
tf.constant(1, tf.string)""".splitlines(),
]

PROGRAMS = """repr(words), str(words[0, 0]), repr(words[0, 0]), repr(f16), repr(tf.cast(f16, tf.bfloat16))
[(t.name, int(t), t.is_unsigned, t.is_floating, t.size, float(t.max)) for t in NARROW]
np.asarray(f).flags.writeable, np.array(f).flags.writeable, f.numpy().flags.writeable
tf.experimental.dlpack.from_dlpack(tf.experimental.dlpack.to_dlpack(u8)), np.from_dlpack(f)
tf.get_static_value(f), tf.get_static_value(3), tf.get_static_value(tf.Variable(1))
tf.is_tensor(f), tf.is_tensor(tf.Variable(1)), tf.is_tensor(np.ones(1))
tf.broadcast_static_shape(tf.TensorShape([None, 1, None, 2]), tf.TensorShape([3, 4, None]))
f.shape.merge_with([None, 3]), tf.TensorShape(None).with_rank(2), [x.value for x in f.shape.dims]
f.shape.most_specific_compatible_shape([2, 4]), f.shape.is_subtype_of(tf.TensorShape([None, 3]))
f.shape.with_rank_at_least(3)
tf.raw_ops.NoOp(), traced(lambda: tf.constant([1, 2], shape=[2, 1], name="named"))
tf.raw_ops.Unique(x=[1, 1]).y, tf.raw_ops.IdentityN(input=[1, 2.0]), tf.raw_ops.Squeeze(input=[[1]])
tf.raw_ops.ExpandDims(input=f, axis=0), tf.raw_ops.Squeeze(input=[[1]], axis=[0])
tf.raw_ops.Split(axis=1, value=f, num_split=3), tf.raw_ops.Select(condition=True, x=f, y=-f)
inferred(lambda x: tf.reshape(x, [tf.shape(x)[0], -1, 8]), [None, 4, 16])
inferred(lambda x: tf.reshape(x, [-1, tf.shape(x)[1] * 2]), [None, 4, 16])
inferred(lambda x: tf.zeros(tf.concat([tf.shape(x)[:-1], [5]], 0)), [None, 4, 16])
inferred(lambda x: tf.ones(tf.unstack(tf.shape(x))[::-1]), [None, 4])
inferred(lambda x: (x[1:, None, ::2], x[0], x[..., -1], tf.tile(x, [2, 2]), tf.gather(x, at)), [None, 5])
inferred(lambda x: (tf.pad(x, [[1, 1], [0, 2]]), tf.concat([x, x], 1), *tf.split(x, [2, -1], 1)), [None, 5])
inferred(lambda x: (tf.transpose(x), tf.where(x > 0), x[0], tf.squeeze(x), tf.rank(x)), None)
inferred(lambda x: (tf.boolean_mask(x, x[:, 0] > 0), tf.repeat(x, 2, 1)), [None, 5])
inferred(lambda x: tf.range(tf.shape(x)[1]), [None, 5])""".splitlines()
