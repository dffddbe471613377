"""Ragged and sparse tensors, and the datasets, optionals and queues that hold them."""

import tensorflow as tf

R, F, D = tf.RaggedTensor, tf.io.RaggedFeature, tf.data.Dataset
const = tf.ragged.constant


def operands():
    return {"flat": tf.constant([3.0, -1.0, 4.0, 1.5, 5.0, 9.0, 2.0, 6.0], tf.float64)}


def two(flat):
    return R.from_row_lengths(flat, [4, 0, 3, 1, 0])


def three(flat):
    return R.from_row_splits(two(flat), [0, 3, 3, 5])


def pairs(flat):
    """Its last axis is dense."""
    return R.from_row_lengths(tf.reshape(flat, [4, 2]), [1, 0, 3])


def even(flat):
    """Its second axis is uniform."""
    return R.from_uniform_row_length(R.from_row_lengths(flat, [3, 1, 0, 4]), 2)


def parts(value):
    """The tensors that it is made of."""
    return tf.nest.flatten(value, expand_composites=True)


def seen(value):
    """The same, with what is known of the shapes."""
    return [(parts(x), x.shape) for x in tf.nest.flatten(value)]


def listed(dataset):
    return repr(dataset.element_spec), [parts(element) for element in dataset]


def parsed(feature, count):
    lists = [
        {
            "v": [3, 1, 4, 1],
            "splits": [0, 1, 4],
            "lengths": [1, 3],
            "ids": [0, 2, 2, 2],
            "top": [0, 2],
        },
        {"v": [], "splits": [0], "lengths": [0], "ids": [], "top": [0]},
    ]
    texts = [
        tf.train.Example(
            features={"feature": {k: {"int64_list": {"value": v}} for k, v in one.items()}}
        ).SerializeToString()
        for one in lists
    ]
    parse = tf.io.parse_example if count else tf.io.parse_single_example
    return parts(parse(texts[:count] if count else texts[0], {"v": feature}))


def queued(steps, **options):
    queue = tf.queue.FIFOQueue(3, [tf.int32, tf.string], **options)
    return eval(f"[{steps}]", {"q": queue, "tf": tf})


@tf.function
def sum_until(iterator, limit):
    total = tf.constant(0, tf.int64)
    for x in iterator:
        total += x
        if total > limit:
            break
    return total


@tf.function
def longest(rows):
    count = 0
    for row in rows:
        count = tf.maximum(count, tf.size(row))
    return count


def grown(rows):
    body = lambda i, x: (i + 1, tf.concat([x, x], 1))  # noqa: E731
    return tf.while_loop(lambda i, _: i < 2, body, (0, rows))[1]


def _split(text):
    return text.replace("\n", "; ").split("; ")


_KINDS = ("two(flat)", "three(flat)", "pairs(flat)", "even(flat)")
_DIFFERENTIABLE = _split("""X * X + 1; 2 / X; tf.exp(-X); X.to_tensor(); X[1:]; X[2 - 1]; X[:, :2]
tf.reduce_sum(X, 1); tf.reduce_mean(X * X, -1); tf.reduce_sum(X * X, 0); tf.concat([X, X * X], 0)
tf.gather(X, [1, 0, 0]); X.merge_dims(0, 1); X - tf.reduce_sum(X, -1, True)""")
_OTHERS = _split("""X[-1]; X[9]; X[::-1]; X[:, ::-1]; X[:, -2:]; X[:, 1::2]; X[:, 3:0:-2]; X[..., :1]
X[None]; X[:, None]; X[0, 0]; X[:, 0]; X[1:1]; X[..., None]; X.to_sparse(); X.bounding_shape()
X.bounding_shape(1); X.row_lengths(-1); X.nested_value_rowids(); X.nested_row_lengths()
X.row_starts(); X.row_limits(); X.nrows(); X.merge_dims(1, -1); X.merge_dims(0, -1)
X.with_row_splits_dtype(tf.int32); X.with_flat_values(X.flat_values > 2); X.to_tensor(7.0)
X.to_tensor(shape=[2, 5, 1][: X.shape.rank]); X.to_tensor(-1.0, shape=[6, None, 3][: X.shape.rank])
X > 2; X == X; -X; abs(X); X // 2; X % 2; X ** 2; 1 - X; ~(X > 2) | (X > 5); flat[0] * X
tf.maximum(X, 2); tf.cast(X, tf.int32); tf.zeros_like(X); tf.round(X); tf.clip_by_value(X, 0, 3)
X + X[::-1]; tf.size(X); tf.rank(X); tf.expand_dims(X, 0); tf.expand_dims(X, 1)
tf.expand_dims(X, -1); tf.concat([X, X], 1); tf.concat([X, X], -1); tf.gather(X, 0)
tf.gather(X, [[0], [1]]); tf.gather(X, const([[0, 1], []], tf.int32)); tf.ragged.stack([X, X])
tf.ragged.stack([X, X], 1); tf.ragged.boolean_mask(X, X > 2); tf.reduce_any(X > 4, 1)
tf.reduce_all(X > 0, -1); tf.reduce_max(X); tf.reduce_max(X, 1); tf.reduce_min(X, 0)
tf.reduce_prod(X, [0, 1]); tf.reduce_sum(X, 1, True); tf.reduce_sum(X, 0, True); tf.reduce_sum(X, 5)
tf.reduce_mean(tf.cast(X, tf.int32), 1); tf.as_string(X, 1)
tf.ragged.map_flat_values(tf.add, X, X); tf.map_fn(lambda row: row * 2, X)""")

FIRST_GRADIENTS = [f"parts({x.replace('X', kind)})" for x in _DIFFERENTIABLE for kind in _KINDS]
STATIC = ["flat"]

VALUES = [
    *(f"parts({x.replace('X', kind)})" for x in _OTHERS for kind in _KINDS),
    *(
        f"parts({x})"
        for x in _split("""R.from_row_splits(flat, [0, 9]); R.from_row_splits(flat, [1, 8])
R.from_row_splits(flat, [0, 5, 3, 8]); R.from_row_splits(flat, []); R.from_row_lengths(flat, [9, -1])
R.from_row_splits(flat, tf.constant([0, 8])); R.from_row_splits(flat, [0.0, 8.0])
R.from_row_starts(flat, [0, 8]); R.from_row_limits(flat, [2, 8])
R.from_value_rowids(flat[:3], [0, 2, 2], 4); R.from_value_rowids(flat[:2], [1, 0])
R.from_value_rowids(flat[:0], tf.zeros([0], tf.int64)); R.from_uniform_row_length(flat, 4)
R.from_uniform_row_length(flat[:0], 0, 3); R.from_nested_row_lengths(flat, [[2], [3, 5]])
R.from_nested_value_rowids(flat[:2], [[1], [0, 0]], [3, 1]); R.from_tensor(f); R.from_tensor(row)
R.from_tensor(f, [-1, 5]); R.from_tensor(i, padding=18); R.from_tensor(f[None], ragged_rank=2)
R.from_tensor(f[None], [1, 2], ragged_rank=2); R.from_tensor(f[..., None], padding=[3.0])
R.from_sparse(two(flat).to_sparse()); R.from_sparse(tf.sparse.eye(2)); R.from_tensor(empty)
R.from_tensor(f) + f; R.from_tensor(f) * row; two(flat) * flat[:5, None]; two(flat) + flat[:2]
pairs(flat) * flat[:2]; f - R.from_tensor(f, [1, 2])[:, :0].to_tensor(shape=[2, 3])
tf.concat([R.from_tensor(f, [1, 2]), f], 1); tf.gather(row, const([[0], [], [2, 2]]))
tf.ragged.range([3, 0]); tf.ragged.range([5, 1], 2, [-1, 1]); tf.ragged.range(0.0, [1.0, 0.4], 0.3)
tf.reduce_sum(three(flat), keepdims=True); tf.ragged.stack([f, f[:1]]); tf.ragged.stack([f, f], 2)
tf.ragged.range(0, 3, 0); tf.ragged.stack([row, row[:1]]); tf.ragged.stack([f, f[:, :1]], 1)
tf.ragged.boolean_mask(f, b); tf.ragged.boolean_mask(two(flat), [True, False, True, False, True])
tf.ragged.row_splits_to_segment_ids([0, 0, 2]); tf.ragged.segment_ids_to_row_splits([0, 2], 4)
tf.strings.split(['a b', '', 'c']); tf.strings.split([['a,b'], [',']], ','); tf.strings.split('a b')
tf.strings.split(const([['a b'], []])); tf.strings.length(tf.strings.split(['ab c', '']))
tf.strings.to_number(tf.strings.split(['1 2', '3'])); tf.strings.split(['a b']) + '!'
tf.sparse.eye(3, 2, tf.int32); tf.sparse.reduce_sum(tf.sparse.from_dense(f))
tf.sparse.reduce_sum(tf.sparse.from_dense(f), -1, True); tf.sparse.reduce_sum(tf.sparse.eye(2), [0, 1])
tf.sparse.reduce_sum(tf.sparse.eye(2), 2); tf.map_fn(tf.sparse.reduce_sum, tf.sparse.eye(3), tf.float32)
tf.map_fn(tf.range, l[0], fn_output_signature=tf.RaggedTensorSpec([None], tf.int64))
tf.map_fn(tf.sparse.eye, l[0], fn_output_signature=tf.SparseTensorSpec([None, None]))
tf.map_fn(lambda x: x.with_values(-x.values), tf.sparse.from_dense(f))""")
    ),
]

_FEATURES = _split("""[]; [F.RowSplits('splits')]; [F.RowLengths('lengths')]; [F.ValueRowIds('ids')]
[F.UniformRowLength(2)]; [F.RowSplits('top'), F.RowSplits('splits')]
[F.UniformRowLength(1), F.RowLengths('lengths')]""")
_DATASETS = _split("""S; S.batch(2); S.batch(2, True); S.batch(2).unbatch(); S.batch(1).batch(2)
S.map(lambda x: x * 2); S.concatenate(S).shuffle(3, 1); S.enumerate().batch(2); S.cache().take(2)""")

PROGRAMS = [
    *(f"seen({kind}), repr({kind}), {kind}.to_list(), repr({kind}.numpy())" for kind in _KINDS),
    *(f"repr(tf.type_spec_from_value({kind}))" for kind in _KINDS),
    *(f"seen(tf.function(lambda x: x + 1)({kind}))" for kind in _KINDS),
    *(
        f"seen(const({x}))"
        for x in _split("""[]; [[]]; [[], [[]]]; [1, 2]; 3; [[1], [2.5]]; [['a'], []]; [[1], 2]
[[1], [[2]]]; [[True], []]; [[1], []], tf.float64; [[[1, 2]], []], ragged_rank=1
[[[1], [2, 3]]], ragged_rank=1; [[], []], tf.int32, 1, (2,); [np.arange(2), np.arange(3)]
[[1]], ragged_rank=2; [[1]], row_splits_dtype=tf.int32; [[[1, 2]]], inner_shape=(2,)""")
    ),
    *(f"parsed(F(tf.int64, partitions={cuts}), {n})" for cuts in _FEATURES for n in (0, 2)),
    *(
        f"listed({x.replace('S', f'D.from_tensor_slices({kind})')})"
        for x in _DATASETS
        for kind in _KINDS
    ),
    *_split("""repr(const([[0.1, 1e10], [np.nan]])), str(const([['a']])), repr(const([[1] * 2000, []]))
listed(D.range(4).map(tf.range).ragged_batch(3)); listed(D.range(3).ragged_batch(2))
listed(D.range(3).map(lambda n: tf.fill([n, 2], n)).ragged_batch(2, True))
listed(D.from_tensor_slices(['a b', 'c']).batch(2).map(tf.strings.split))
listed(D.from_generator(lambda: [two(flat)], output_signature=tf.RaggedTensorSpec([None, None], tf.float64)))
listed(D.range(3).map(lambda n: D.range(n)).flat_map(lambda inner: inner))
[list(inner) for inner in D.range(3).map(lambda n: D.range(n))]
tf.function(lambda x: x.nrows(), [tf.RaggedTensorSpec([None, None], tf.float64)])(two(flat))
tf.function(lambda x: x.nrows(), [tf.RaggedTensorSpec([None, None], tf.float64)])(three(flat))
parts(tf.function(grown)(two(flat))); longest(two(flat)); bool(two(flat)); [*two(flat)]
parts(tf.function(lambda x, p: tf.cond(p, lambda: x, lambda: x[1:]))(two(flat), b[0, 0]))
(sum_until(it := iter(D.range(6)), 2), sum_until(it, 100), sum_until(it, 100))
parts(tf.experimental.Optional.from_value({'a': two(flat), 'b': 1}).get_value())
tf.experimental.Optional.empty(tf.TensorSpec([])).get_value()
[(it := iter(D.range(1))).get_next_as_optional().get_value(), it.get_next_as_optional().has_value()]
queued("q.enqueue([1, 'a']), q.enqueue([[2, 3], 'b']), q.size(), q.dequeue(), q.dequeue()")
queued("q.enqueue_many([[1, 2], ['a', 'b']]), q.close(), q.dequeue_up_to(3)", shapes=[(), ()])
queued("q.enqueue([1, 'a']), q.close(), q.dequeue_many(2)", shapes=[(), ()])
queued("q.enqueue({'n': 1, 's': 'a'}), q.dequeue()", names=['n', 's'])
queued("q.enqueue([[1], 'a'])", shapes=[(), ()]); queued("q.close(), q.is_closed(), q.dequeue()")
queued("q.close(), q.enqueue([1, 'a'])"); queued("q.enqueue([1, 'a']), q.dequeue_many(1)")
tf.random.create_rng_state(2**70 + 5, 'threefry')"""),
]

DIFFERENCES = {
    "parts(tf.reduce_sum(pairs(flat), keepdims=True))": "The original's result has an axis too many."
}
