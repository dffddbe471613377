"""Conversion, types and shapes."""

import copy
import pickle

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import ops


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        (1, None, np.int32(1)),
        (2**40, None, np.int64(2**40)),
        (0.1, None, np.float32(0.1)),
        (0.1, tf.float64, np.float64(0.1)),
        (2**70, tf.float64, np.float64(2**70)),
        (True, None, np.True_),
        ([1, 2**64 - 1], tf.uint64, np.array([1, 2**64 - 1], np.uint64)),
        (np.float16(1.5), None, np.float16(1.5)),
        ([], None, np.zeros(0, np.float32)),
        ([1, 2.5], None, np.float32([1, 2.5])),
        (range(2), None, np.int32([0, 1])),
        ([np.zeros(1)], None, np.zeros((1, 1))),
        (np.array([1.5]), "int32", np.int32([1])),
        (np.arange(6).reshape(2, 3).T, None, np.int64([[0, 3], [1, 4], [2, 5]])),
        (np.array([1, 2], ">f4"), None, np.float32([1, 2])),
        (np.uint8([2, 0]).view(bool), None, np.array([True, False])),
        ([[tf.constant(1.0), 2], [3, 4]], None, np.float32([[1, 2], [3, 4]])),
    ],
)
def test_conversion(value, dtype, expected):
    result = tf.constant(value, dtype).numpy()
    assert type(result) is type(expected)
    np.testing.assert_array_equal(result, expected, strict=True)
    assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("value", "dtype", "error", "words"),
    [
        (1.5, tf.int32, TypeError, "tf.cast"),
        (1, tf.bool, TypeError, "bool"),
        (2**40, tf.int32, ValueError, "int32"),
        ([2**63, -1], None, ValueError, "int64"),
        (1e50, None, ValueError, "float64"),
        ([[1], [1, 2]], None, ValueError, "rectangular"),
        ([True, 2], None, ValueError, "mixes"),
        (None, None, ValueError, "None"),
        ("text", tf.float32, TypeError, "text"),
        (["text", 1], None, ValueError, "only text"),
        ([["a"], ["b", "c"]], None, ValueError, "rectangular"),
        (256, tf.uint8, ValueError, "uint8"),
        (-1, tf.uint64, ValueError, "uint64"),
        (1j, tf.float32, TypeError, "1j"),
        (True, tf.uint8, TypeError, "uint8"),
        ([True, 2], tf.uint8, ValueError, "mixes bools"),
        ([np.array([True])], tf.float32, TypeError, "float32"),
        (np.array(["1"]), tf.float32, TypeError, "U1"),
        (1, "qint8", TypeError, "qint8"),
        (tf.constant(1), tf.float32, TypeError, "int32"),
    ],
)
def test_bad_conversion(value, dtype, error, words):
    with pytest.raises(error, match=words):
        tf.constant(value, dtype)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="nested"):
        tf.constant(endless)


def test_strings_keep_every_byte():
    x = tf.constant([["\u00e9", b"\0\xff\0"], ["", "x" * 100]])
    column = x[:, 1]
    del x
    assert column.numpy().tolist() == [b"\0\xff\0", b"x" * 100]
    assert tf.constant("\u00e9").numpy() == b"\xc3\xa9"


def test_nobody_can_write_to_a_tensor():
    source = np.ones(3)
    x = tf.constant(source)
    source[0] = x.numpy()[1] = np.array(x)[2] = 7
    view = np.asarray(x)
    assert np.shares_memory(view, np.asarray(x))
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.flags.writeable = True
    assert x.numpy().tolist() == [1, 1, 1]


@pytest.mark.parametrize("part", [slice(None), slice(5000)])
def test_a_view_outlives_its_tensor_and_updates_of_its_variable(part):
    variable = tf.Variable(tf.ones([10000]))
    view = np.asarray(variable[part])
    variable.assign_add(tf.ones([10000]))
    del variable
    assert (view == 1).all()


def test_dlpack_shares_only_what_it_can_mark_read_only():
    x = tf.constant([[1, 2], [3, 4]], tf.uint8)
    taken = np.from_dlpack(x)
    assert taken.tolist() == [[1, 2], [3, 4]]
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert np.shares_memory(taken, np.asarray(x))
        assert not taken.flags.writeable
    with pytest.raises(BufferError, match=r"DLPack 1\.0"):
        x.__dlpack__(copy=False)
    with pytest.raises(BufferError, match="string"):
        tf.experimental.dlpack.to_dlpack(tf.constant("a"))
    source = np.arange(6.0).reshape(2, 3).T
    y = tf.experimental.dlpack.from_dlpack(source.__dlpack__())
    source[:] = 0
    assert y.numpy().tolist() == [[0, 3], [1, 4], [2, 5]]


def test_equal_python_numbers_are_not_confused():
    x = tf.constant(1.0)
    assert [str(float(x * zero)) for zero in (0.0, -0.0, 0)] == ["0.0", "-0.0", "0.0"]
    assert int(tf.constant(3) * 2) == 6
    with pytest.raises(TypeError, match="int32"):
        tf.constant(3) * 2.0


def test_bitwise_operators():
    x = tf.constant(0b1100, tf.uint8)
    assert [int(y) for y in (x & 0b1010, 0b1010 | x, x ^ 0b1010, ~x)] == [8, 14, 6, 243]


def test_plain_operands_take_the_tensors_type_but_tensors_are_never_promoted():
    x = tf.constant([1.0, 2.0])
    assert (np.ones(2) + x).dtype == (2 * x).dtype == (1 / x).dtype == tf.float32
    assert (tf.constant(1) / 2).dtype == tf.float64
    with pytest.raises(tf.errors.InvalidArgumentError, match="float64"):
        x + tf.cast(x, tf.float64)
    with pytest.raises(TypeError, match="int32"):
        tf.constant(1) * 1.5


def test_python_protocols():
    x = tf.constant([[1, 2], [3, 4]])
    assert [[int(item) for item in row] for row in x] == [[1, 2], [3, 4]]
    assert "abc"[tf.constant(1)] == "b"
    assert f"{tf.constant(1.5):.2f}" == "1.50"
    assert str(tf.constant([1])) == "tf.Tensor([1], shape=(1,), dtype=int32)"
    assert not x == [1, 2, 3]  # noqa: SIM201
    assert {x.ref(): 1}[x.ref()] == 1
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_a_tensor_s_class_has_tensorflow_s_name():
    def path(x):
        return f"{type(x).__module__}.{type(x).__name__}"

    v = tf.Variable([1, 2])
    assert path(v + 1) == path(v[0]) == "tensorflow.python.framework.ops.EagerTensor"
    assert type(v + 1) is ops.EagerTensor
    with tf.Graph().as_default():
        assert type(tf.constant(1)) is ops.SymbolicTensor


@pytest.mark.parametrize("rows", [lambda x: [*x], lambda x: list(zip(x, x, strict=True)), sum])
def test_python_cannot_iterate_in_a_graph(rows):
    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError, match=r"tf\.unstack"):
        tf.function(lambda x: rows(x))(tf.constant([1, 2]))


def test_functions_that_take_a_vector_for_a_list_do_so_in_a_graph_too():
    generator = tf.random.Generator.from_seed(1)

    @tf.function
    def use(pair):
        generator.reset_from_key_counter(7, pair)
        return tf.ragged.constant([[1], [2, 3]]).to_tensor(shape=pair)

    assert use(tf.constant([2, 3], tf.int64)).numpy().tolist() == [[1, 0, 0], [2, 3, 0]]
    assert generator.state.numpy().tolist() == [2, 3, 7]


def test_pickling():
    x, dtype, error = pickle.loads(
        pickle.dumps((tf.constant(1.5, tf.float64), tf.int64, tf.errors.NotFoundError(0, 0, "no")))
    )
    assert (float(x), x.dtype, dtype) == (1.5, tf.float64, tf.int64)
    assert (type(error), str(error), error.error_code) == (tf.errors.NotFoundError, "no", 5)
    assert copy.deepcopy(tf.float32) is tf.float32


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.matmul([[1]], [[1]], a_is_sparse=True), "a_is_sparse"),
        (lambda: tf.zeros([1], layout="x"), "layout"),
        (lambda: tf.function(abs, experimental_implements="f"), "experimental_implements"),
        (lambda: tf.random.stateless_normal([1], [1, 2], alg="threefry"), "threefry"),
        (lambda: tf.get_static_value(1, partial=True), "partial"),
    ],
)
def test_what_is_unsupported_is_named(call, words):
    with pytest.raises(NotImplementedError, match=words):
        call()


def test_raw_ops_come_from_the_definitions():
    assert all(getattr(tf.raw_ops, name).__doc__ for name in dir(tf.raw_ops))
    parts = tf.raw_ops.Unpack(value=tf.raw_ops.Pack(values=[1.0, 2]), num=2)
    assert [float(part) for part in parts] == [1, 2]
    with pytest.raises(TypeError, match="colour"):
        tf.raw_ops.Neg(x=1, colour=2)
    with pytest.raises(AttributeError, match="QuantizeV2"):
        tf.raw_ops.QuantizeV2()
