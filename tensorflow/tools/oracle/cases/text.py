"""What text models use: hashes, regular expressions, n-grams, tables, and sparse and ragged ops."""

import random
import tempfile
from pathlib import Path

import numpy as np

import tensorflow as tf

s, raw, lookup = tf.strings, tf.raw_ops, tf.lookup
fill = raw.SparseFillEmptyRows


def operands():
    return {
        "words": tf.constant([["a", "", "Bé c"], ["a,b;;c", " x ", "a"]]),
        "tokens": tf.constant(["a", "b", "c", "d", "e"]),
    }


def every_length():
    generator = np.random.default_rng(0)
    return tf.constant([generator.bytes(size) for size in range(270)])


def random_pattern(choose, depth=2):
    atoms = [
        r"a",
        r"b",
        r"é",
        r".",
        r"\w",
        r"\W",
        r"\d",
        r"[ab]",
        r"[^a]",
        r"[[:upper:]]",
        r"\b",
        r"^",
        r"$",
        r"\n",
        r"(?i:A)",
        r"(?s:.)",
        r"(?m:^)",
        r"(?m:$)",
    ]
    parts = []
    for _ in range(choose([1, 2, 3])):
        atom = choose(atoms)
        if depth and choose([True, False, False]):
            atom = (
                "("
                + "|".join(random_pattern(choose, depth - 1) for _ in range(choose([1, 2])))
                + ")"
            )
        if atom.strip("()?m:") not in (r"\b", "^", "$"):
            atom += choose(["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"])
        parts.append(atom)
    return "".join(parts)


def random_searches(seed):
    choose = random.Random(seed).choice
    texts = tf.constant(
        ["".join(choose("aaabbAé1 \n") for _ in range(size % 9)) for size in range(30)]
    )
    pattern = random_pattern(choose)
    return s.regex_replace(texts, pattern, r"<\0>"), s.regex_full_match(texts, pattern)


def lists(value):
    return value.to_list() if isinstance(value, tf.RaggedTensor) else value


def parts(sparse):
    return sparse.indices, sparse.values, sparse.dense_shape


def sparse(values):
    return tf.SparseTensor([[3, 1], [0, 0], [0, 2]], values, [5, 3])


def table(keys, values, default):
    return lookup.StaticHashTable(lookup.KeyValueTensorInitializer(keys, values), default)


def from_file(content, *arguments, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table").write_bytes(content)
        initializer = lookup.TextFileInitializer(f"{folder}/table", *arguments, **options)
        return contents(lookup.StaticHashTable(initializer, tf.zeros([], arguments[2])))


def contents(made):
    return sorted(zip(*(part.numpy().tolist() for part in made.export()), strict=True))


def changed():
    made = lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0)
    made.insert(tf.constant(["a", "b", "a"]), tf.constant([1.0, 2.0, 3.0]))
    made.remove(tf.constant(["b", "z"]))
    keys = tf.constant(["a", "b"])
    return (
        made.lookup(keys),
        made.lookup(keys, tf.constant([7.0, 8.0])),
        made.size(),
        contents(made),
    )


def raw_table(is_filled):
    name = f"raw_{is_filled}"
    handle = raw.HashTableV2(key_dtype=tf.int64, value_dtype=tf.string, shared_name=name)
    keys = tf.constant([1, 2], tf.int64)
    if is_filled:
        raw.InitializeTableV2(table_handle=handle, keys=keys, values=["a", "b"])
    return raw.LookupTableFindV2(table_handle=handle, keys=keys + 1, default_value="?")


def restored(*types):
    with tempfile.TemporaryDirectory() as folder:
        saved = tf.train.Checkpoint(a=tf.Variable([1.5, 2.0]), b=tf.Variable(["", "x" * 200]))
        names = [f"{name}/.ATTRIBUTES/VARIABLE_VALUE" for name in "abc"[: len(types)]]
        prefix, slices = saved.write(f"{folder}/saved"), [""] * len(types)
        return raw.RestoreV2(
            prefix=prefix, tensor_names=names, shape_and_slices=slices, dtypes=types
        )


def padded(shape, values, default, **partitions):
    tensors = [tf.constant(x, tf.int64) for x in partitions.values()]
    return raw.RaggedTensorToTensor(
        shape=tf.constant(shape, tf.int64),
        values=values,
        default_value=default,
        row_partition_tensors=tensors,
        row_partition_types=[name.rstrip("_") for name in partitions],
    )


def gathered(splits, values, indices):
    return raw.RaggedGather(
        params_nested_splits=[tf.constant(x, tf.int64) for x in splits],
        params_dense_values=values,
        indices=indices,
        OUTPUT_RAGGED_RANK=len(splits) + np.ndim(indices) - 1,
    )


def counted(weights, **options):
    splits = tf.constant([0, 3, 3, 4], tf.int64)
    return raw.RaggedBincount(
        splits=splits, values=[1, 1, 5, 0], size=3, weights=weights, **options
    )


VALUES = [
    *r"""s.to_hash_bucket_fast(every_length(), 2**63 - 1)
s.to_hash_bucket(every_length(), 2**63 - 1)
s.to_hash_bucket_strong(every_length(), 2**63 - 1, [3, -(2**60)])
s.to_hash_bucket_fast(words, 7)
s.to_hash_bucket_fast(words, 0)
s.to_hash_bucket_strong(words, 7, [1])
s.regex_replace(words, r'(?P<first>\w)(,)?', r'\2\\\1')
s.regex_replace(words, '', '-')
s.regex_replace(words, tf.constant('[;,]'), '', replace_global=False)
s.regex_replace(words, r'[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']', '')
s.regex_replace(words, r'\Qa,\Eb+|\x42\x{e9}|\040|a{,2}|[]x-]', '.')
s.regex_replace(words, r'(?U)\S+|(?i)b', '.')
s.regex_replace([b'a\xffb\xc3'], '[^b]', '.')
s.regex_full_match(words, tf.constant('a|.*c'))
s.regex_full_match('a' * 5000, '(a*)*b')
s.regex_full_match(words, '(a')
s.regex_full_match(words, 'a**')
s.regex_full_match(words, '(?=a)')
s.regex_full_match(words, r'(a)\1')
s.regex_full_match(words, '[b-a]')
s.regex_full_match(words, 'a{1001}')
s.reduce_join(words)
s.reduce_join(words, 0, True, '+')
s.reduce_join(words, [0, 1], separator=' ')
s.reduce_join(words[:, :0], -1)
s.ngrams(words, [2, 1], '|', ('<', '>'))
s.ngrams(tokens, 4, pad_values='_', padding_width=1)
s.ngrams(tokens, 9, preserve_short_sequences=True)
s.ngrams(tokens, 9, pad_values='_', padding_width=1, preserve_short_sequences=True)
s.ngrams(tokens[:0], 2, pad_values='_')
s.bytes_split('aé')
raw.Bucketize(input=special, boundaries=[0, 0, 100])
raw.Bucketize(input=i, boundaries=[-6.5, 7])
raw.Bucketize(input=d, boundaries=[1, 0])
raw.StringSplit(input=words[1], delimiter=',; ')
raw.StringSplit(input=tf.reshape(words, [-1]), delimiter=';a', skip_empty=False)
parts(tf.sparse.reshape(sparse(row), [-1, 1, 5]))
parts(tf.sparse.reshape(sparse(tokens[:3]), [15]))
raw.SparseReshape(input_indices=[[0]], input_shape=[4], new_shape=[3, -1])
fill(indices=[[3, 1], [0, 0], [0, 2]], values=tokens[:3], dense_shape=[5, 3], default_value='?')
fill(indices=tf.zeros([0, 2], tf.int64), values=row[:0], dense_shape=[2, 0], default_value=1.0)
fill(indices=[[2]], values=[1], dense_shape=[2], default_value=0)
tf.sparse.segment_sum(f, [2], [0])
tf.sparse.segment_sum(f, [0, 1], [1, 0])
tf.sparse.segment_mean(f, i[0, :0], i[0, :0])
padded(-1, tokens, '?', ROW_SPLITS=[0, 2, 2, 5])
padded([2, 4], tokens, '', FIRST_DIM_SIZE=4, VALUE_ROWIDS=[0, 0, 1, 1, 2])
padded([3, -1, 1], tokens, '', ROW_SPLITS=[0, 2, 3], ROW_SPLITS_=[0, 1, 1, 5])
padded(-1, f, row, ROW_SPLITS=[0, 0, 2])
padded(-1, row[:0], 1.0, ROW_SPLITS=[0, 0])
raw.RaggedTensorToSparse(rt_nested_splits=[[0, 1, 3], [0, 0, 1, 2]], rt_dense_values=f)
gathered([[0, 2, 2, 5]], tokens, [2, 1, 0, 2])
gathered([[0, 1, 3], [0, 0, 1, 2]], f, [[1], [0]])
gathered([[0, 1, 3], [0, 0, 1, 2]], f, 1)
gathered([[0, 2]], f, [1])
raw.RaggedRange(starts=[0, 5, 3], limits=3, deltas=[2, -1, 1])
raw.RaggedRange(starts=row[2], limits=row, deltas=tf.constant(0.1))
raw.RaggedRange(starts=0, limits=1, deltas=0)
counted(tf.zeros([0], tf.int64))
counted([0.5, 1.0, 2.0, 4.0])
counted(tf.zeros([0]), binary_output=True)""".splitlines(),
]

GRADIENTS = [
    *(f"tf.sparse.segment_{op}(d, [1, 0, 1, 1], [0, 0, 0, 2])" for op in ("sum", "mean", "sqrt_n")),
]
FIRST_GRADIENTS = ["tf.sparse.fill_empty_rows(sparse(row), f[0, 0])[0].values"]

PROGRAMS = [
    *(f"random_searches({seed})" for seed in range(300)),
    *r"""lists(s.bytes_split(words))
lists(s.ngrams(s.split(words), 2, pad_values='_'))
lists(s.to_hash_bucket_fast(s.split(words), 5))
lists(s.regex_replace(s.split(words), 'a', 'b'))
table(['a', 'b'], [1.5, 2.5], -1.0).lookup(words)
table([1, 2], ['a', 'b'], '?')[i]
table(['a', 'a'], [1, 1], 0).size()
table(['a', 'a'], [1, 2], 0)
table(['a'], [1], 0).lookup(i)
parts(table(['a'], [1], 0).lookup(sparse(tokens[:3])))
lookup.StaticVocabularyTable(lookup.KeyValueTensorInitializer(tokens, np.arange(5)), 4)[words]
lookup.StaticVocabularyTable(lookup.KeyValueTensorInitializer(l[0], np.arange(3)), 9)[l]
lookup.StaticVocabularyTable(None, 4).lookup(words)
from_file(b'a b\r\nc\r\n', tf.string, -2, tf.int64, -1, value_index_offset=2)
from_file(b'a\nb\nc', tf.int64, -1, tf.string, -2, vocab_size=2)
from_file(b'x,a,1.5\ny,b, -2\n', tf.string, 1, tf.float32, 2, delimiter=',')
from_file(b'a\n\nb\n', tf.string, -2, tf.int64, -1)
from_file(b'a\n', tf.string, -2, tf.int64, -1, vocab_size=2)
from_file(b'a\tb\n', tf.string, 0, tf.int64, 1)
from_file(b'a\n', tf.string, 0, tf.int64, 1)
changed()
raw_table(True)
raw_table(False)
restored(tf.float32, tf.string)
restored(tf.int32)
restored(tf.float32, tf.string, tf.float32)""".splitlines(),
]

DIFFERENCES = {
    "s.reduce_join(words, 2)": "A bad axis is an InvalidArgumentError, as in other reductions.",
    "lists(table(['a'], [1], 0).lookup(s.split(words)))": "The original takes no ragged keys here.",
    r"s.regex_replace(words, r'\pL', '')": "Unicode's classes are not supported.",
    "s.regex_replace(words, '(?i)É', '')": "Neither are its cases.",
}
