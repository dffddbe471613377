"""What is computed on edge values. `m` is `tf.math`, `nn` is `tf.nn`, and `raw` is `tf.raw_ops`."""

from edges.values import COMPLEX, FLOATS, INTEGERS

_UNARY = """abs acos acosh asin asinh atan atanh ceil cos cosh digamma erf erfc erfinv exp expm1
floor is_finite is_inf is_nan lgamma log log1p log_sigmoid negative reciprocal reciprocal_no_nan
rint round rsqrt sigmoid sign sin sinh softplus softsign sqrt square tan tanh"""
_BINARY = """add atan2 divide divide_no_nan equal floordiv floormod greater greater_equal less
less_equal maximum minimum multiply multiply_no_nan not_equal polygamma pow squared_difference
subtract xdivy xlog1py xlogy zeta"""
_DIVISIONS = "Div FloorDiv FloorMod Mod TruncateDiv TruncateMod"
_BITS = "bitwise_and bitwise_or bitwise_xor left_shift right_shift"
_TYPES = (*FLOATS, *COMPLEX, *INTEGERS, "bool")

# Each element of the result depends on the elements of x, y and z in its place.
ELEMENTS = [
    *(f"m.{op}(x)" for op in _UNARY.split()),
    *(f"nn.{op}(x)" for op in ("relu", "relu6", "elu", "selu", "leaky_relu", "silu", "gelu")),
    *(f"m.{op}(x, y)" for op in _BINARY.split()),
    *(f"raw.{op}(x=x, y=nonzero(y))" for op in _DIVISIONS.split()),
    *(f"tf.bitwise.{op}(x, y)" for op in _BITS.split()),
    *(f"raw.{op}Grad(y=x, dy=y)" for op in ("Tanh", "Sigmoid", "Sqrt", "Rsqrt", "Reciprocal")),
    *(f"x ** tf.cast({power}, x.dtype)" for power in (0, 1, 2, 3, 0.5, -1)),
    *"""nn.gelu(x, approximate=True)
nn.leaky_relu(x, 0.0)
nn.leaky_relu(x, 2.0)
raw.Add(x=x, y=y)
tf.complex(x, y)
m.real(x)
m.imag(x)
m.conj(x)
m.angle(x)
raw.EluGrad(gradients=x, outputs=y)
raw.SeluGrad(gradients=x, outputs=y)
raw.Inv(x=x)
raw.Invert(x=x)
raw.PopulationCount(x=x)
m.pow(x, tf.maximum(y, 0))
m.logical_xor(x, y)
tf.add_n([x, y])
tf.where(x > y, x, y)
tf.where(x > 0, tf.sqrt(x), y)
tf.clip_by_value(x, y, z)
raw.ClipByValue(t=x, clip_value_min=y, clip_value_max=z)
m.polyval([x, y], z)
m.polyval([x], y)
tf.clip_by_norm(x[:, None], y[:, None], [1])
nn.sigmoid_cross_entropy_with_logits(x, y)
nn.weighted_cross_entropy_with_logits(x, y, 2.0)
nn.log_poisson_loss(x, y, True)""".splitlines(),
]

CASTS = [f"tf.{op}(x, tf.{to})" for op in ("cast", "saturate_cast") for to in _TYPES]

_REDUCTIONS = "sum mean prod max min all any logsumexp std variance euclidean_norm"
_SEGMENTS = ("sum", "mean", "prod", "max", "min")

# Each row of the result depends on the same row of the matrices x and y. `ids` has one for each column.
ROWS = [
    *(f"m.reduce_{op}(x, 1)" for op in _REDUCTIONS.split()),
    *(f"m.reduce_{op}(T(x), 0)" for op in _SEGMENTS),
    *(f"m.reduce_{op}(ragged(x), 1)" for op in _SEGMENTS),
    *(f"each(m.reduce_{op}, x)" for op in ("max", "min", "mean")),
    *(
        f"m.{op}(x, 1, {exclusive})"
        for op in ("cumsum", "cumprod", "cumulative_logsumexp")
        for exclusive in (False, True)
    ),
    *(f"T(m.segment_{op}(T(x), ids))" for op in _SEGMENTS),
    *(f"T(m.unsorted_segment_{op}(T(x), ids, 4))" for op in (*_SEGMENTS, "sqrt_n")),
    *(f"tf.clip_by_norm(x, {limit}, [1])" for limit in (2, 0, -1, "np.inf")),
    *(f"each(lambda v: tf.clip_by_global_norm([v], {n})[0][0], x)" for n in (2, 0, "np.inf")),
    *(f"tf.norm(x, {order}, 1)" for order in ("'euclidean'", 1, 2, 3, 0.5, "np.inf")),
    *(f"tf.{op}(x, 1, '{way}SCENDING')" for op in ("sort", "argsort") for way in ("A", "DE")),
    *(
        f"T(tf.tensor_scatter_nd_{op}(T(x), ids[:, None], T(y)))"
        for op in ("add", "sub", "min", "max")
    ),
    *(f"tf.Variable(x).{op}(y)" for op in ("assign_add", "assign_sub")),
    *(
        f"tf.Variable(x).scatter_{op}(tf.IndexedSlices(y, tf.range(len(x))))"
        for op in ("update", "add", "sub", "mul", "div", "min", "max")
    ),
    *(
        f"tf.Variable(x).scatter_nd_{op}(tf.range(len(x))[:, None], y)"
        for op in ("update", "add", "sub")
    ),
    *"""tf.Variable(x).scatter_div(tf.IndexedSlices(tf.ones_like(x) + tf.ones_like(x), tf.range(len(x))))
tf.Variable(x).sparse_read(tf.range(len(x)))
tf.debugging.check_numerics(x, 'x')
tf.as_string(x)
tf.io.parse_tensor(tf.io.serialize_tensor(x), x.dtype)
tf.sparse.to_dense(tf.SparseTensor(tf.where(tf.ones(x.shape)), tf.reshape(x, [-1]), x.shape))
tf.function(lambda x, y: tf.cond(x[0, 0] > y[0, 0], lambda: x * y, lambda: x + y))(x, y)
tf.function(lambda x, y: tf.cond(x[0, 0] < y[0, 0], lambda: x * y, lambda: x + y))(x, y)
tf.function(lambda i, x: tf.switch_case(i, [lambda: x, lambda: x * x]))(ids[0], x)
tf.function(lambda x, y: tf.cond(tf.size(x) > ids[0], lambda: with_effect(x), lambda: y))(x, y)
tf.function(lambda i, x: tf.switch_case(i, [lambda: with_effect(x), lambda: x]))(ids[0], x)
in_session(tf.function(tf.identity), x)
in_session(tf.function(with_effect), x)
traced(lambda x: array_like(x).unstack(x).gather(np.arange(x.shape[0]) // 2))(x)
traced(lambda x: array_like(x).scatter(np.arange(x.shape[0])[::-1], x).stack())(x)
traced(lambda x: array_like(x[:2]).split(x, [1, x.shape[0] - 1]).concat())(x)
traced(lambda x: resized(x))(x)
tf.experimental.Optional.from_value(x).get_value()
ragged(x).to_tensor()
(ragged(x) * y[:, :1]).to_tensor()
tf.sparse.reduce_sum(ragged(x).to_sparse(), 1)
tf.function(lambda x: T(tf.scan(tf.maximum, T(x))))(x)
tf.argmax(x, 1)
tf.argmin(x, 1)
tf.argmax(T(x), 0)
m.top_k(x, 2)
m.in_top_k(tf.ones(len(x), tf.int32), x, 2)
m.count_nonzero(x, 1)
m.lbeta(x)
m.l2_normalize(x, 1)
tf.linalg.normalize(x, axis=1)
tf.norm(x[:, None], axis=(1, 2))
T(tf.dynamic_stitch([ids, ids[::-1] // 2], [T(x), T(y)]))
m.reduce_prod(tf.stack([x, y], 1), [-1, 1])
each(lambda v: tf.linalg.global_norm([v]), x)
each(tf.norm, x)
each(nn.l2_loss, x)
each(lambda v: tf.unique(v).idx, x)
tf.searchsorted(tf.cast(tf.zeros_like(x, tf.int32) + ids, x.dtype), x)
tf.searchsorted(tf.cast(tf.zeros_like(x, tf.int32) + ids, x.dtype), x, 'right')
nn.moments(x, [1])
nn.softmax(x)
nn.log_softmax(x)
nn.softmax_cross_entropy_with_logits(tf.one_hot(tf.ones(len(x), tf.int32), len(ids), dtype=x.dtype), x)
nn.softmax_cross_entropy_with_logits(y, x)
nn.sparse_softmax_cross_entropy_with_logits(tf.ones(len(x), tf.int32), x)
nn.max_pool1d(x[..., None], 2, 1, 'SAME')
pooled_twice(x[:, None, :, None], y[:, None, :, None])
nn.avg_pool1d(x[..., None], 2, 1, 'SAME')
nn.max_pool3d(volume(x), [1, 2, 1], 1, 'SAME')
pooled_twice(volume(x), volume(y))
nn.avg_pool3d(x[:, :, None, None, None], [2, 1, 1], 1, 'SAME')
nn.conv3d(x[:, :, None, None, None], tf.ones([2, 1, 1, 1, 1], x.dtype), [1] * 5, 'VALID')
raw.PreventGradient(input=x)
T(tf.sparse.segment_sum(T(x), ids[::-1] // 2, ids))
T(tf.sparse.segment_mean(T(x), ids[::-1] // 2, ids))
T(tf.sparse.segment_sqrt_n(T(x), ids[::-1] // 2, ids))
each(filled, x)
tf.matmul(x[:, None], y[..., None])
tf.einsum('ij,ij->i', x, y)""".splitlines(),
]

_POWERS = [f"{sign}2**{bits}" for sign in ("", "-") for bits in (7, 8, 16, 31, 32)]
# The original crashes on the integers in the first line if they are not in a list.
_OTHER_VALUES = """[2**63] | [2**64 - 1] | [2**64] | [-2**63 - 1] | [10**400]
0 | -1 | True | 1.0 | 1.5 | -0.0 | 0.1 | 1e10 | 1e39 | 1e-50 | np.inf | np.nan
2**24 + 1 | 2**63 - 1 | -2**63 | 1j | None | '1' | range(3) | tf.TensorShape([2**40])
[] | [1, 2.5] | [1, 2**31] | [-1, 2**63] | [2**40, 0.5] | [True, 2] | [1e39, np.inf]
np.float64(1.5) | np.float64(1e39) | np.float32(2.5) | np.float16(2.5) | np.int64(2**40)
np.int32(-1) | np.uint8(200) | np.uint64(2**63) | np.bool_(True) | np.array(1.5) | np.array(2**40)
np.array([0.1, 300.7]) | np.array([2**40, -1]) | np.array([200], np.uint8) | np.array([True])
np.array([1j]) | [1, 2j] | [np.complex64(1j)]
np.array([1, 2], object) | [np.float64(1.5)] | [np.float32(1.5), 1]
[np.float16(1), 0.1] | [np.int64(2**40)] | [np.int64(1), 2] | [np.int8(1), 300]
[np.int32(1), 2**40] | [np.uint8(1)] | [np.array(1.5)] | [np.array([1.5]), np.array([2.5])]
[0.5, np.float64(1.5)] | [1, np.float16(2.5)] | [np.float32(1.5), np.array(0.1)] | [np.array(1)]
[np.array([1]), np.array([2])] | [np.array([200], np.uint8)] | [np.array([], int)] | [np.array([True])]
[np.array([2**40])] | [np.array([1]), [2.5]] | [np.array([1], np.float32), [0.1]]
[tf.constant(1), 2.5] | [tf.constant(1), 2**40] | [tf.constant(1), np.float32(2.5)]"""

# Values that a program may hand over where a tensor is expected.
PLAIN_VALUES = [
    *_POWERS,
    *(f"{power} - 1" for power in _POWERS),
    *(value for line in _OTHER_VALUES.splitlines() for value in line.split(" | ")),
]

# `v` is one of those, and `t` is each type.
TYPED_CONVERSIONS = """tf.constant(v, t)
tf.convert_to_tensor(v, t)
tf.convert_to_tensor(v, dtype_hint=t)
tf.cast(v, t)
tf.saturate_cast(v, t)
tf.zeros([], t) + v
tf.ones([], t) * v
tf.maximum(tf.zeros([], t), v)
tf.ones([], t) == v
tf.Variable(v, dtype=t)
tf.Variable(tf.zeros([], t)).assign(v)
tf.make_ndarray(tf.make_tensor_proto(v, t))""".splitlines()

CONVERSIONS = """tf.constant(v)
tf.function(lambda: tf.convert_to_tensor(v), autograph=False)()
tf.function(lambda: tf.constant(v, name='named'), autograph=False)()
tf.fill([1], v)
tf.add(1, v)
tf.stack([1, v])
tf.range(v, v)
tf.gather([1, 2], v)
tf.one_hot(v, 2)
tf.constant([1, 2])[v]
tf.constant([1, 2])[:v]
tf.roll([1, 2, 3], v, 0)
tf.sequence_mask(v, 2)
m.bincount(v, maxlength=2)
tf.pad([1], [[1, 0]], constant_values=v)
tf.clip_by_value([1], 0, v)
tf.where(False, 1, v)
tf.make_ndarray(tf.make_tensor_proto(v))""".splitlines()

# The areas of cases/ whose operands are disturbed. They have the ops that the lists above lack.
AREAS = (
    "arrays",
    "basics",
    "convolutions",
    "fourier",
    "images",
    "linalg",
    "math_reductions",
    "networks",
)
