"""Examples, CSV, raw bytes, strings and sparse tensors."""

import itertools
from typing import Any

import tensorflow as tf

Fixed, Steps, Var = tf.io.FixedLenFeature, tf.io.FixedLenSequenceFeature, tf.io.VarLenFeature
S = tf.strings


def example(**lists: Any) -> bytes:
    kinds = {int: "int64_list", float: "float_list", bytes: "bytes_list"}
    feature = {key: {kinds[type(x[0])]: {"value": x}} if x else {} for key, x in lists.items()}
    return tf.train.Example(features={"feature": feature}).SerializeToString(deterministic=True)


EXAMPLES = [
    example(n=[1, -2], x=[0.5], s=[b"a", b""], v=[1, 2, 3, 4], w=[b"word"]),
    example(n=[2**63 - 1, -(2**63)], x=[-1e30], s=[b"\xff\0", b"c"], v=[], other=[1.0]),
    example(n=[5, 6], s=[b"d", b"e"], v=[7, 8], y=[1.5, 2.5]),
]


def parts(value: Any) -> Any:
    if isinstance(value, dict):
        return [parts(value[key]) for key in sorted(value)]
    is_sparse = isinstance(value, tf.SparseTensor)
    return [value.indices, value.values, value.dense_shape] if is_sparse else value


def operands() -> dict[str, Any]:
    return {
        "examples": tf.constant(EXAMPLES),
        "words": tf.constant([[" Grüße, Welt\n", "a b  c"], ["\tx,,y", "END "]]),
    }


_FEATURES = """'n': Fixed([2], tf.int64), 's': Fixed([1, 2], tf.string), 'x': Fixed([], tf.float32, 7.0)
'n': Fixed([2, 1], tf.int64), 'absent': Fixed([2], tf.string, ['p', 'q'])
'v': Var(tf.int64), 'w': Var(tf.string), 'y': Var(tf.float32), 'n': Fixed([2], tf.int64)
'absent': Var(tf.string)
'v': Steps([], tf.int64, True), 'w': Steps([], tf.string, True, 'pad')
'v': Steps([2], tf.int64, True, -1), 'absent': Steps([3], tf.float32, True)
'v': Steps([3], tf.int64, True)
'v': Steps([], tf.int64)
'v': Fixed([4], tf.int64, [9, 9, 9, 9])
'x': Fixed([], tf.float32)
'n': Fixed([3], tf.int64)
'n': Fixed([2], tf.int64, 0)
'n': Fixed([1], tf.int64)
'n': Fixed([2], tf.float32)
'n': Var(tf.string)
'n': Fixed([None], tf.int64)
'n': tf.int64""".splitlines()

_NUMBERS = (
    "1|-7| 12 |+3|1.5|-.5e2|1e60|1e-60|1e400|inf|-Infinity|nan|0x1f|2147483648|| |1 2|--1|x|1e"
)

VALUES = [
    "tf.io.decode_raw([['1'], ['23456']], tf.uint16, fixed_length=4)",
    "tf.io.decode_raw(['1', '2345'], tf.int16, False, 4)",
    *(
        f"[tf.sparse.from_dense({x}).{part}, tf.sparse.to_dense(tf.sparse.from_dense({x}))]"
        for x in ("special", "b", "empty", "['a', '']")
        for part in ("indices", "values")
    ),
    *(
        f"parts(tf.io.{call}, {{{features}}}))"
        for features in _FEATURES
        for call in ("parse_example(examples", "parse_single_example(examples[0]")
    ),
    *(f"parts(tf.io.parse_example(examples[:0], {{{features}}}))" for features in _FEATURES[:3]),
    *(
        f"S.to_number({text!r}, tf.{dtype})"
        for text in _NUMBERS.split("|")
        for dtype in ("float32", "float64", "int32", "uint64")
    ),
    *(
        f"tf.io.decode_raw([b'\\1\\0\\1\\0\\0\\1\\1\\1', b'\\0' * 7 + b'\\1'], tf.{dtype}, {order})"
        for dtype in ("uint8", "int16", "int64", "float16", "float32", "float64", "bool")
        for order in (True, False)
    ),
    *(
        f"(tf.io.serialize_tensor({x}), tf.io.parse_tensor(tf.io.serialize_tensor({x}), {x}.dtype))"
        for x in ("f", "f[0, 0]", "l", "b", "empty", "words", "words[0, 0]")
    ),
    *(
        f"S.as_string({x}, width={width}, fill={fill!r})"
        for x, width, fill in itertools.product(
            ("f", "i", "special"), (-1, 11), ("", "0", "-", "+")
        )
    ),
    *(
        f"S.substr(words, {place}, {unit!r})"
        for place in ("0, 2", "3, 3", "-2, 9", "4, 1", "9, 1", "[0, 1], [1, 2]", "-9, 1")
        for unit in ("BYTE", "UTF8_CHAR")
    ),
    *(
        f"S.split({text!r}, {how})"
        for text in ("", " a b\t c ", "a,,b,", "a<>b<>c")
        for how in ("None", "','", "'<>'", "',', 1")
    ),
    *r"""parts(tf.io.parse_example([b'\n\x05ab'], {'n': Var(tf.int64)}))
parts(tf.io.parse_example([b''], {'n': Fixed([], tf.int64, 3)}, ['name']))
parts(tf.io.parse_example(examples[0] + examples[2], {'n': Fixed([2], tf.int64), 'w': Var(tf.string)}))
tf.io.parse_example(examples, {})
tf.io.parse_single_example(examples, {'n': Var(tf.int64)})
tf.sparse.to_dense(tf.io.parse_example(examples, {'w': Var(tf.string)})['w'])
tf.sparse.to_dense(tf.io.parse_example(examples, {'v': Var(tf.int64)})['v'], -1)
tf.sparse.to_dense(tf.SparseTensor([[1], [0]], [1, 2], [2]))
tf.sparse.to_dense(tf.SparseTensor([[1], [0]], [1, 2], [2]), validate_indices=False)
tf.sparse.to_dense(tf.SparseTensor([[0, 2]], [True], [2, 2]))
tf.SparseTensor([[0, 2]], [1, 2], [2, 2])
tf.io.decode_raw([b'ab', b'a'], tf.uint8)
tf.io.decode_raw(b'abc', tf.int16)
tf.io.decode_raw([b'', b''], tf.int32)
tf.io.parse_tensor(tf.io.serialize_tensor(f), tf.int32)
tf.io.parse_tensor(b'\xff', tf.int32)
tf.io.decode_csv(['1,2.5,"a,""b"" c"', ',, x', ' 3 ,NA,""'], [7, [0.25], 'none'], na_value='NA')
tf.io.decode_csv('a;"b;c', ['', '', ''], ';', False)
tf.io.decode_csv([['1,2,3,4']], [l[0, :0], d[0, :1]], select_cols=[1, 3])
tf.io.decode_csv('1,2', [0, 0], select_cols=[1, 0])
tf.io.decode_csv('1,', [0, i[0, :0]])
tf.io.decode_csv('1,2', [0])
tf.io.decode_csv('1', [0, 0])
tf.io.decode_csv('', [0])
tf.io.decode_csv('x', [0])
tf.io.decode_csv('a"b', [''])
tf.io.decode_csv('"a"b', [''])
S.as_string(d, 2)
S.as_string(d * 1e9, 3, True)
S.as_string(d * 1e9, shortest=True)
S.as_string(i, 2)
(tf.as_string(b), tf.as_string(tf.cast(l, tf.uint8)), tf.as_string(words))
S.join([words, '-', words], ', ')
S.join([words, words[0]])
(S.length(words), S.length(words, 'UTF8_CHAR'))
S.length(words, 'WORD')
S.substr(words, 1, -1)
S.split(' a b  c ', None, 1)
(S.strip(words), S.lower(words), S.upper(words), S.strip(' '))""".splitlines(),
]

GRADIENTS = ["tf.sparse.to_dense(tf.SparseTensor([[0, 1], [1, 0], [1, 2]], row, [2, 3]), f[0, 0])"]

DIFFERENCES = {
    "S.split('a', None, 1)": "The original adds an empty part, which Python's split does not.",
    "S.substr('abc', 1, -1, 'UTF8_CHAR')": "A negative length takes the rest, as it does for bytes.",
}

PROGRAMS = [
    "tf.function(lambda x: parts(x.with_values(-x.values)))(tf.SparseTensor([[1]], [2], [3]))"
]
