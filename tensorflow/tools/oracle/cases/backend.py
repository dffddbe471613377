"""Functions that Keras needs of its backend, and that no other area has."""

import tensorflow as tf

rows = tf.ragged.constant([[1, 1, 3], [], [0, 5]])
strategy = tf.distribute.get_strategy()


def parts(sparse):
    return sparse.indices, sparse.values, sparse.dense_shape


def sparse(dense):
    return tf.sparse.from_dense(dense)


def options(deterministic):
    made = tf.data.Options()
    made.deterministic = deterministic
    return made


def numbers(deterministic):
    return tf.data.Dataset.range(2).with_options(options(deterministic))


VALUES = """tf.math.invert_permutation([2, 0, 1])
tf.nn.experimental.stateless_dropout(f, 0.5, [1, 2])
tf.nn.experimental.stateless_dropout(f, row[2], [3, 2], noise_shape=[1, 3])
tf.required_space_to_batch_paddings([5, 8], [4, 2])
tf.required_space_to_batch_paddings([5, 8], [4, 3], [[1, 0], [2, 2]])
parts(tf.sparse.add(sparse(tf.nn.relu(f)), sparse(tf.nn.relu(f * row - 2))))
parts(tf.sparse.add(sparse(tf.nn.relu(f)), sparse(tf.nn.relu(-f) - tf.nn.relu(f - 1)), 1.1))
tf.sparse.add(f, sparse(tf.nn.relu(f)))
parts(tf.sparse.maximum(sparse(tf.nn.relu(f)), sparse(tf.minimum(f, 1) * [1, 0, 1])))
parts(tf.sparse.minimum(sparse(tf.nn.relu(f)), sparse(tf.minimum(f, 1) * [1, 0, 1])))
tf.vectorized_map(lambda pair: pair[0] > pair[1], (f, row[None]))""".splitlines()

GRADIENTS = ["tf.vectorized_map(lambda x: tf.sin(x * row)[:2], f)"]

PROGRAMS = """strategy.reduce("MEAN", strategy.run(tf.square, (f,)), axis=0)
strategy.reduce(tf.distribute.ReduceOp.SUM, f, axis=None)
strategy.experimental_local_results(f)
tf.distribute.get_replica_context().all_reduce("SUM", [f, 1.0])
tf.distribute.get_replica_context().merge_call(lambda _: tf.distribute.in_cross_replica_context())
tf.data.Dataset.zip(numbers(True), numbers(False)).batch(2).options().deterministic
numbers(False).concatenate(tf.data.Dataset.range(1)).options().deterministic
options(True).merge(tf.data.Options()).deterministic
tf.strings.format("{} and {}", (f, tf.range(9)), summarize=2)
tf.strings.format("{} and {}", row)
(tf.shape(rows)[0], tf.shape(rows, tf.int64)[0], tf.shape(tf.expand_dims(rows, 2))[2], tf.shape(rows).rank)
tf.shape(rows)[1]
tf.math.bincount(rows)
tf.math.bincount(rows, axis=-1, binary_output=True)
tf.math.bincount(rows, tf.cast(rows, tf.float32) / 2, 4, 4, axis=-1)
options("yes")""".splitlines()
