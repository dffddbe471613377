"""The most common ops, and conversions."""

_UNARY = (
    "abs cos exp floor log negative rsqrt sigmoid sign sin sqrt square tanh softmax log_softmax"
)
_ARITHMETIC = "add subtract multiply divide floordiv floormod pow maximum minimum"
_COMPARISONS = "equal not_equal less less_equal greater greater_equal"
_REDUCTIONS = "reduce_sum reduce_mean reduce_prod reduce_max reduce_min"
_PAIRS = ("f, row", "d, 3", "i, 3", "l, l", "empty, row", "f, d", "f, special")

GRADIENTS = [
    *(f"tf.math.{op}(f)" for op in (*_UNARY.split(), "reciprocal")),
    *(f"tf.math.{op}(f, row)" for op in _ARITHMETIC.split()),
    *(f"tf.{op}(f, {axis})" for op in _REDUCTIONS.split() for axis in ("None", "0", "[-1], True")),
    *(f"tf.{op}(f - f + row * [1, 0, 1])" for op in _REDUCTIONS.split()),
    *(f"tf.{op}(f, f * 1)" for op in ("maximum", "minimum")),
    *"""tf.identity(f)
tf.stop_gradient(f) * row
tf.nn.relu(f)
tf.cast(f, tf.float64)
tf.matmul(f, f, transpose_b=True)
tf.matmul(tf.stack([f, -f]), f, transpose_a=True)
tf.transpose(tf.reshape(f, [3, 1, -1]), [2, 0, 1])
tf.where(f > 0, f, row)
tf.broadcast_to(tf.expand_dims(row, 0), tf.shape(f))
tf.unstack(f, axis=1)[2]
tf.nn.softmax(f, axis=0)
tf.nn.softmax_cross_entropy_with_logits(tf.stop_gradient(tf.nn.softmax(f * row)), f)
tf.nn.softmax_cross_entropy_with_logits(tf.stop_gradient(tf.nn.softmax(f * row, 0)), f, axis=0)
tf.nn.sparse_softmax_cross_entropy_with_logits([2, 0], f)""".splitlines(),
]

VALUES = [
    *(f"tf.math.{op}({x})" for op in _UNARY.split() for x in ("d", "empty", "special")),
    *(f"tf.math.{op}({xy})" for op in f"{_ARITHMETIC} {_COMPARISONS}".split() for xy in _PAIRS),
    *(
        f"tf.{op}({arguments})"
        for op in (*_REDUCTIONS.split(), "argmax", "argmin")
        for arguments in ("i", "l, 1", "d, -2", "empty, 0", "empty, 1", "f, 2", "b")
    ),
    *(f"tf.cast({x}, tf.{to})" for x in "fdilb" for to in ("float32", "int64", "bool")),
    *"""tf.constant(1.5, tf.int32)
tf.constant(np.array([1.5]), tf.int32)
tf.constant([1, 2**40])
tf.constant(2**70)
tf.constant(1e50)
tf.constant([True, 2])
tf.constant(1, tf.bool)
tf.constant([[], []])
tf.constant([[1], [1, 2]])
tf.constant(None)
tf.constant([np.int64(1), 2])
tf.constant(7, shape=[2, 1])
tf.constant([1, 2, 3], shape=[2, 2])
tf.constant(f, tf.float64)
tf.convert_to_tensor(f, tf.float64)
tf.convert_to_tensor(1.5, dtype_hint=tf.int32)
np.ones(3) + f
i + 1.5
i * 2.0
i / l
(f == None, f == [1.0, 2.0], f != [1.0, 2.0], b ^ True, ~b | b, b & False)
b + b
("é" + tf.constant(["a", ""]) + tf.constant("z"), 1 + i)
i // 0
i ** -1
tf.exp(i)
(tf.reduce_all(b), tf.reduce_any(b, 0), tf.reduce_max(special), tf.argmax(special))
tf.reduce_sum(f, [0, 0])
(tf.zeros(3), tf.ones([], tf.bool), tf.ones_like(i, tf.float64), tf.fill([2], 1), tf.zeros_like(l))
(tf.size(f), tf.rank(f), tf.shape(empty, tf.int64), tf.reshape(empty, [-1, 0]))
tf.zeros([-1])
tf.reshape(f, [4, -1])
tf.matmul(f, f)
tf.matmul(row, row)
tf.matmul(i, i, True)
tf.nn.softmax(f, axis=3)
tf.nn.sparse_softmax_cross_entropy_with_logits([3, 0], f)
tf.nn.sparse_softmax_cross_entropy_with_logits([0], f)
tf.stack([f], axis=3)""".splitlines(),
]

STATIC = ["tf.unstack"]

# The original's second gradient leaves out how the first depends on the labels.
FIRST_GRADIENTS = [
    "tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(f * row), f)",
    "tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(f * row, 0), f, axis=0)",
]

PROGRAMS = """(tf.get_logger().name, tf.version.VERSION == tf.__version__)
tf.convert_to_tensor([i[0, 0], 2], tf.float32)
traced(lambda: tf.convert_to_tensor([[row[0], i[0, 0]]], tf.float64))
tf.convert_to_tensor([row[0], row[1]], dtype_hint=tf.int32)
row + [i[0, 0]]
tf.reshape(f, [row[0], 3])
traced(lambda: tf.reshape(f, [row[0], 3]))
tf.constant([np.float64(1), 2.0])
traced(lambda: tf.constant([np.float64(1), 2.0]))
tf.Variable(f).assign_sub(f * f).numpy().tolist()
tf.Variable(f).assign(row)
tf.Variable(f).assign_add(row)
(repr(tf.Variable(row)), repr(i), str(i), repr(tf.constant(0.5)), str(f.shape), repr(f.dtype))
traced(lambda: (1, 2.0, None, np.ones(1)))
traced(lambda: f + d)
traced(lambda: f + special)
traced(lambda: bool(f + f))
traced(lambda: (f + f).numpy())
traced(lambda: tf.Variable(1.0))""".splitlines()
