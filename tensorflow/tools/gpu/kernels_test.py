"""Every GPU kernel gives what its CPU twin gives, with each of its code paths taken."""

import itertools

import numpy as np
from gpu_support import GPU, GpuTestCase, only_on_gpu

import tensorflow as tf
from tensorflow.python import _native, commands

FLOATS = ("float16", "float32", "float64")
NUMBERS = (*FLOATS, "int32", "int64")
WIDTHS = ("uint8", "float16", "float32", "int64")
SPECIAL = [0.0, -0.0, 1, -1, 2, 0.5, -0.5, 1.5, 2.5, 6, 30, -30, 100, np.inf, -np.inf, np.nan]
# Four at a time; one at a time; both, in several rounds; and nothing.
SHAPES = [(4, 20), (67,), (40003,), (0, 3)]
BROADCASTS = [
    ((9, 8), (9, 8)),
    ((9, 8), (8,)),
    ((9, 1), (1, 8)),
    ((), (67,)),
    ((4099,), ()),
    ((3, 1, 5, 1), (4, 1, 7)),
    ((0, 70), (70,)),
]

UNARY = {
    NUMBERS: "Abs Neg Relu Relu6 Sign Square",
    FLOATS: """Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Erfc Exp Expm1 Floor Inv
        IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p Reciprocal Round Rsqrt Selu Sigmoid
        Sin Sinh Softplus Softsign Sqrt Tan Tanh""",
    ("float32", "float64"): "Rint",
    ("bool",): "LogicalNot",
    WIDTHS: "Identity OnesLike ZerosLike",
}
BINARY = {
    NUMBERS: """Add AddV2 Greater GreaterEqual Less LessEqual Maximum Minimum Mul
        SquaredDifference Sub""",
    (*NUMBERS, "bool"): "Equal NotEqual",
    FLOATS: "Atan2 Div DivNoNan FloorDiv FloorMod MulNoNan Pow RealDiv Xdivy Xlog1py Xlogy",
    ("float32", "float64"): "Mod TruncateMod",
    ("bool",): "LogicalAnd LogicalOr",
}
GRADIENTS = """EluGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad SeluGrad SigmoidGrad
    SoftplusGrad SoftsignGrad SqrtGrad TanhGrad"""
REDUCTIONS = [
    ((70, 3), [1]),  # Rows for a part of a warp, a warp and a block.
    ((300, 70), [-1]),
    ((3, 1100), [1]),
    ((20000,), [0]),  # In several parts.
    ((600, 33), [0]),
    ((3, 9, 1500), [1]),
    ((3, 4, 1, 5, 6), [0, 2, 3]),  # In several passes.
    ((5, 4, 6), [0, 2]),
    ((70, 1), [1]),
    ((70,), []),
    ((70, 0), [1]),
    ((0, 70), [0]),
]


def each_op(table):
    for dtypes, names in table.items():
        yield from itertools.product(names.split(), dtypes)


def pairs_of_specials(dtype):
    return [grid.astype(dtype) for grid in np.meshgrid(SPECIAL, SPECIAL)]


def ints(values):
    return np.array(values, "int32")


class KernelsOnGpu(GpuTestCase):
    covered = set()  # noqa: RUF012

    def setUp(self):
        super().setUp()
        self.rng = np.random.default_rng(0)

    def random(self, shape, dtype="float32"):
        if dtype == "bool":
            return np.asarray(self.rng.random(shape) < 0.5)
        if "float" in dtype:
            return np.asarray(self.rng.normal(0, 2, shape), dtype)
        return np.asarray(self.rng.integers(-9, 10, shape)).astype(dtype)

    def compare(self, op, *arrays, slack=1, **attrs):
        def run():
            inputs = [tf.constant(array)._handle for array in arrays]
            return [tf.Tensor(each) for each in _native.apply(op, inputs, attrs, None)]

        with tf.device("/CPU:0"):
            wanted = run()
        with only_on_gpu():
            got = run()
        label = f"{op}{[(a.dtype.name, a.shape) for a in arrays]} {attrs}"
        for result, twin in zip(got, wanted, strict=True):
            a, b = result.numpy(), twin.numpy()
            self.assertEqual((a.dtype, a.shape), (b.dtype, b.shape), label)
            if result.device == GPU and b.size:
                self.covered.add(op)
            if b.dtype.name in FLOATS:
                # Both sides compute float16 in float32, so only its last bit may differ.
                roundings = 2 if b.dtype == np.float16 else 32 * slack
                tolerance = roundings * np.finfo(b.dtype).eps
                np.testing.assert_allclose(a, b, tolerance, tolerance, err_msg=label)
            else:
                np.testing.assert_array_equal(a, b, err_msg=label)

    def test_unary(self):
        for op, dtype in each_op(UNARY):
            for shape in SHAPES if op in ("Neg", "Exp", "Sin", "OnesLike") else SHAPES[:2]:
                self.compare(op, self.random(shape, dtype), slack=4)
            if dtype in FLOATS:
                self.compare(op, np.array(SPECIAL, dtype))

    def test_binary(self):
        for op, dtype in each_op(BINARY):
            for left, right in BROADCASTS:
                self.compare(op, self.random(left, dtype), self.random(right, dtype))
            if dtype in FLOATS:
                self.compare(op, *pairs_of_specials(dtype))
        for op, dtype in itertools.product(GRADIENTS.split(), FLOATS):
            self.compare(op, self.random(80, dtype), self.random(80, dtype))
            self.compare(
                op, *(np.nan_to_num(x, posinf=9, neginf=-9) for x in pairs_of_specials(dtype))
            )
        extremes = np.resize(ints([2**31 - 1, -(2**31), -1]), 80)
        for op in ("AddV2", "Mul", "Sub"):
            self.compare(op, extremes, extremes[::-1])

    def test_several_operands(self):
        for dtype in NUMBERS:
            x, y, z = (self.random((9, 8), dtype) for _ in range(3))
            self.compare("AddN", x)
            self.compare("AddN", x, y, z)
            self.compare("ClipByValue", x, np.array(-1, dtype), np.array(2, dtype))
            self.compare("ClipByValue", x, y, z)
        x, bound = pairs_of_specials("float32")
        self.compare("ClipByValue", x, bound, bound[::-1])
        for dtype, (left, right) in itertools.product(WIDTHS, BROADCASTS):
            yes, no = self.random(right, dtype), self.random(left, dtype)
            self.compare("SelectV2", self.random(left, "bool"), yes, no)

    def test_casts(self):
        for source, target in itertools.product((*NUMBERS, "bool"), repeat=2):
            to = tf.as_dtype(target).as_datatype_enum
            self.compare("Cast", self.random(80, source), DstT=to)
            if source in FLOATS:
                self.compare("Cast", np.array([*SPECIAL, 3e9, -1e19, 1e-6], source), DstT=to)

    def test_reductions(self):
        for shape, axes in REDUCTIONS:
            for op, dtype in each_op({NUMBERS: "Sum Max Min", FLOATS: "Mean"}):
                self.compare(op, self.random(shape, dtype), ints(axes), slack=200)
            self.compare("Prod", 1 + self.random(shape) / 100, ints(axes), slack=50, keep_dims=True)
            self.compare("Prod", self.random(shape, "int32") | 1, ints(axes))
            rare = self.rng.random(shape) < 0.002
            self.compare("Any", rare, ints(axes))
            self.compare("All", ~rare, ints(axes))
        for op, axis in itertools.product(("Max", "Min", "Sum"), (0, 1)):
            self.compare(op, np.maximum(*pairs_of_specials("float32"))[:, :-1], ints(axis))

    def test_positions_of_extremes(self):
        for op in ("ArgMax", "ArgMin"):
            for (shape, axes), dtype in itertools.product(REDUCTIONS[:6], NUMBERS):
                self.compare(op, self.random(shape, dtype), ints(axes[0]))
            for where in (0, 9000, 19999):  # The axis is shared among several blocks.
                x = np.full(20000, np.nan, "float32")
                x[where:] = 1
                self.compare(op, x, ints(0))
            for axis in (0, 1):
                x = pairs_of_specials("float32")[0]
                self.compare(op, x, ints(axis), output_type=tf.int32.as_datatype_enum)

    def test_softmax_and_cross_entropies(self):
        shapes = [(300, 1), (70, 10), (300, 67), (3, 1100), (0, 4)]
        for shape, dtype in itertools.product(shapes, FLOATS):
            logits = 10 * self.random(shape, dtype)
            labels = self.rng.dirichlet(np.ones(shape[1]), shape[0]).astype(dtype)
            classes = self.rng.integers(0, shape[1], shape[0])
            self.compare("Softmax", logits)
            self.compare("LogSoftmax", logits)
            self.compare("SoftmaxCrossEntropyWithLogits", logits, labels)
            self.compare("SoftmaxCrossEntropyWithLogits", logits[:1], labels)
            self.compare("SparseSoftmaxCrossEntropyWithLogits", logits, classes)
        masked = np.array([[0, -np.inf, 1000], [np.nan, 1, 2], [-np.inf] * 3], "float32")
        self.compare("Softmax", masked)
        self.compare("SparseSoftmaxCrossEntropyWithLogits", masked, ints([0, 1, 2]))

    def test_biases(self):
        for layout, channels in (("NHWC", 8), ("NCHW", 5)):
            x = self.random((3, 5, 7, 8))
            self.compare("BiasAdd", x, self.random(channels), data_format=layout)
            self.compare("BiasAddGrad", x, data_format=layout, slack=20)

    def test_pooling(self):
        settings = itertools.product([(2, 2), (3, 1), (4, 3)], [(1, 1), (2, 3)], ["SAME", "VALID"])
        for (size, strides, padding), dtype in zip(settings, itertools.cycle((*FLOATS, "float32"))):
            x = self.random((2, 7, 9, 3), "int32").astype(dtype)  # With many ties.
            attrs = {"ksize": [1, *size, 1], "strides": [1, *strides, 1], "padding": padding}
            largest = tf.raw_ops.MaxPool(input=x, **attrs).numpy()
            gradient = self.random(largest.shape, dtype)
            self.compare("MaxPool", x, **attrs)
            self.compare("AvgPool", x, **attrs)
            self.compare("MaxPoolGrad", x, largest, gradient, **attrs)
            self.compare("AvgPoolGrad", ints(x.shape), gradient, **attrs)
        attrs = {"ksize": [1, 1, 3, 2], "strides": [1, 1, 2, 1], "data_format": "NCHW"}
        self.compare("AvgPool", x, padding="SAME", **attrs)
        x[0, 0, 1] = np.nan
        paddings = [0, 0, 0, 0, 2, 1, 0, 1]
        self.compare("MaxPool", x, padding="EXPLICIT", explicit_paddings=paddings, **attrs)

    def test_transposes_and_broadcasts(self):
        for dtype in WIDTHS:
            for order in itertools.permutations(range(3)):
                self.compare("Transpose", self.random((9, 33, 40), dtype), ints(order))
            self.compare("Transpose", self.random((300, 170), dtype), ints([1, 0]))
            self.compare("Transpose", self.random((2, 3) * 4, dtype), ints(range(8)[::-1]))
            self.compare("BroadcastTo", self.random((5, 1), dtype), ints([3, 5, 8]))
            self.compare("Fill", ints([5, 67]), self.random((), dtype))

    def test_gathers(self):
        for dtype, inner in itertools.product(WIDTHS, (1, 6, 16)):
            x, picks = self.random((3, 4, 7, inner), dtype), self.rng.integers(0, 3, (3, 9))
            for axis, batch_dims in ((0, 0), (2, 0), (1, 1), (2, 1), (-2, 2)):
                indices = picks[:, :4] if batch_dims == 2 else picks
                self.compare("GatherV2", x, indices, ints(axis), batch_dims=batch_dims)

    def test_scatters(self):
        indices = self.rng.integers(0, 4, (50, 2)).astype("int32")
        for dtype in NUMBERS:
            x, updates = self.random((4, 5, 9), dtype), self.random((50, 9), dtype)
            self.compare("ScatterNd", indices, updates, ints(x.shape), slack=0)
            self.compare(
                "ScatterNd", indices - 1, updates, ints(x.shape), bad_indices_policy="IGNORE"
            )
            self.compare("UnsortedSegmentSum", updates, indices[:, 0] - 1, ints(8), slack=0)
            for verb in ("Update", "Add", "Sub", "Min", "Max"):
                self.compare(f"TensorScatter{verb}", x, indices, updates, slack=0)

    def test_matrix_products(self):
        def factor(batch, rows, columns, flipped, dtype):
            return self.random((*batch, *(rows, columns)[:: -1 if flipped else 1]), dtype)

        batches = [((2,), (2,)), ((3,), ()), ((), (3,)), ((2, 1), (3,)), ((0,), (1,))]
        for dtype, x, y, k in itertools.product(FLOATS, (False, True), (False, True), (7, 0)):
            a, b = factor((), 5, k, x, dtype), factor((), k, 3, y, dtype)
            self.compare("MatMul", a, b, transpose_a=x, transpose_b=y, slack=4)
            self.compare("BatchMatMul", a[None], b[None], adj_x=x, adj_y=y, slack=4)
            out = tf.as_dtype(dtype).as_datatype_enum
            self.compare("BatchMatMulV3", a, b, adj_x=x, adj_y=y, Tout=out, slack=4)
            for left, right in batches:
                a, b = factor(left, 5, k, x, dtype), factor(right, k, 3, y, dtype)
                self.compare("BatchMatMulV2", a, b, adj_x=x, adj_y=y, slack=4)

    def test_convolutions(self):
        windows = [
            ((3, 3), (1, 1), (1, 1), "SAME"),
            ((2, 4), (1, 1), (1, 1), "SAME"),  # It pads one side more.
            ((3, 2), (2, 3), (1, 1), "SAME"),
            ((2, 3), (3, 2), (1, 1), "VALID"),  # It leaves some of the input out.
            ((3, 2), (1, 1), (2, 3), "SAME"),
            ((2, 2), (1, 2), (1, 1), [3, 0, 1, 2]),
            ((8, 1), (1, 1), (1, 1), "VALID"),  # It gives nothing.
        ]
        kinds = [("Conv2D", 4, 3), ("Conv2D", 2, 6), ("DepthwiseConv2dNative", 4, 2)]
        for window, kind, layout in itertools.product(windows, kinds, ("NHWC", "NCHW")):
            for dtype in FLOATS:
                self.compare_convolution(*window, *kind, layout, dtype)

    def compare_convolution(
        self, size, strides, dilations, padding, op, inputs, outputs, layout, dtype
    ):
        def axes(batch, spatial, channels):
            return (
                [*batch, *spatial, *channels] if layout == "NHWC" else [*batch, *channels, *spatial]
            )

        attrs = {
            "strides": axes([1], strides, [1]),
            "dilations": axes([1], dilations, [1]),
            "data_format": layout,
            "padding": padding,
        }
        if isinstance(padding, list):
            attrs |= {"padding": "EXPLICIT", "explicit_paddings": axes([0, 0], padding, [0, 0])}
        x = self.random(axes([2], (7, 9), [4]), dtype)
        filters = self.random((*size, inputs, outputs), dtype)
        shape = getattr(tf.raw_ops, op)(input=x, filter=filters, **attrs).shape
        gradient = self.random(shape, dtype)
        # cuDNN may choose Winograd's algorithm or a Fourier transform, which round more.
        self.compare(op, x, filters, slack=300, **attrs)
        self.compare(f"{op}BackpropInput", ints(x.shape), filters, gradient, slack=300, **attrs)
        self.compare(f"{op}BackpropFilter", x, ints(filters.shape), gradient, slack=300, **attrs)

    def test_batch_norms(self):
        shapes = {"NHWC": (3, 4, 6, 5), "NCHW": (3, 5, 4, 6), "NCDHW": (2, 5, 2, 3, 2)}
        versions = [("", "float32"), ("V2", "float16"), ("V3", "float32")]
        for layout, (version, dtype), training in itertools.product(
            shapes, versions, (True, False)
        ):
            x, gradient = (3 + self.random(shapes[layout], dtype) for _ in range(2))
            scale, offset, mean = (self.random(5) for _ in range(3))
            variance, spare = np.abs(self.random(5)), [self.random(())] * (version == "V3")
            attrs = {"data_format": layout, "is_training": training, "epsilon": 0.01, "slack": 30}
            for rate in (1.0, 0.25):
                inputs = x, scale, offset, mean, variance
                self.compare(
                    f"FusedBatchNorm{version}", *inputs, exponential_avg_factor=rate, **attrs
                )
            inputs = gradient, x, scale, mean, variance, *spare
            self.compare(f"FusedBatchNormGrad{version}", *inputs, **attrs)

    def test_joining_and_cutting(self):
        for dtype, axis in itertools.product(WIDTHS, (0, 1, -1)):
            x, y = self.random((6, 12, 18), dtype), self.random((6, 12, 18), dtype)
            nothing = np.take(x, [], axis)
            self.compare("ConcatV2", x, nothing, np.take(y, [0], axis), y, ints(axis))
            self.compare("Pack", x, y, x, axis=axis)
            self.compare("Unpack", x, axis=axis, num=x.shape[axis])
            self.compare("Split", ints(axis), x, num_split=3)
            self.compare("SplitV", x, ints([1, 0, -1]), ints(axis), num_split=3)
        deep = self.random((2,) * 10)
        self.compare("ConcatV2", *[deep] * 40, ints(5))
        self.compare("ConcatV2", deep[:0], deep[:0], ints(1))

    def test_tiles_and_padding(self):
        for dtype in WIDTHS:
            x, margins = self.random((5, 4, 8), dtype), ints([[0, 2], [3, 1], [4, 4]])
            for multiples in ([2, 1, 3], [1, 1, 1], [1, 2, 0]):
                self.compare("Tile", x, ints(multiples))
            self.compare("Pad", x, margins)
            self.compare("Pad", x[:, :0], margins)
            self.compare("PadV2", x, margins, np.array(7, dtype))
            for mode in ("REFLECT", "SYMMETRIC"):
                self.compare("MirrorPad", x, margins, mode=mode)
        self.compare("Tile", self.random((2,) * 6), ints([2] * 6))

    def test_one_hot(self):
        for dtype, axis, index in itertools.product(NUMBERS, (0, 1, -1), ("int32", "int64")):
            on, off = np.array([3, -1], dtype)
            self.compare("OneHot", self.random((9, 8), index), ints(7), on, off, axis=axis)

    def test_random_numbers_are_those_of_the_cpu(self):
        def dtype_of(name):
            return tf.as_dtype(name).as_datatype_enum

        seeded = {"seed": 3, "seed2": 4, "_once": True}
        state = np.array([5], "uint64"), np.array([2**64 - 9, 1], "uint64"), ints(1)
        stateless = {
            "RandomUniform": "StatelessRandomUniformV2",
            "RandomStandardNormal": "StatelessRandomNormalV2",
            "TruncatedNormal": "StatelessTruncatedNormalV2",
        }
        for shape in (ints([3, 23]), ints([33001]), ints([0, 70])):
            for op, dtype in itertools.product(stateless, FLOATS):
                self.compare(op, shape, dtype=dtype_of(dtype), slack=4, **seeded)
                self.compare(stateless[op], shape, *state, dtype=dtype_of(dtype), slack=4)
        shape = ints([3, 23])
        for dtype in ("int32", "int64"):
            bounds = np.array(-5, dtype), np.array(2**31 - 1, dtype)
            self.compare("RandomUniformInt", shape, *bounds, **seeded)
            self.compare("StatelessRandomUniformIntV2", shape, *state, *bounds)
            self.compare(
                "StatelessRandomUniformFullIntV2", shape, *state, dtype=dtype_of(f"u{dtype}")
            )

    def test_slices(self):
        for dtype in WIDTHS:
            x = self.random((5, 12, 16), dtype)
            for begin, size in (
                ([1, 0, 0], [2, -1, -1]),
                ([0, 3, 4], [5, 2, 8]),
                ([5, 0, 1], [0, 1, 3]),
            ):
                self.compare("Slice", x, ints(begin), ints(size))
            bounds = ints([4, 1, 15]), ints([0, 12, 2]), ints([-1, 3, -2])
            self.compare("StridedSlice", x, *bounds)
            self.compare("StridedSliceGrad", ints(x.shape), *bounds, self.random((4, 4, 7), dtype))
            self.compare(
                "StridedSlice",
                x,
                *ints([[0, 2], [0, 3], [1, 1]]),
                ellipsis_mask=1,
                shrink_axis_mask=2,
            )

    def test_views_need_not_be_aligned(self):
        x = self.random((3, 4099))
        with only_on_gpu():
            whole = tf.identity(x)
            total, picked = whole[1] + whole[2], tf.gather(tf.reshape(whole[1, :8], [2, 4]), [1])
        np.testing.assert_array_equal(total.numpy(), x[1] + x[2])
        np.testing.assert_array_equal(picked.numpy(), x[1:2, 4:8])
        with only_on_gpu():
            image = tf.reshape(whole[1, :8], [1, 2, 2, 2])
            sums = tf.nn.conv2d(image, tf.ones([1, 1, 2, 1]), 1, "VALID")
        np.testing.assert_allclose(sums.numpy().ravel(), x[1, :8].reshape(4, 2).sum(1), atol=1e-5)

    def test_variables(self):
        for dtype in NUMBERS:
            a, b, c = (self.random(80, dtype) for _ in range(3))
            with only_on_gpu():
                variable = tf.Variable(c)
                variable.assign(a)
                before = variable.read_value()
                variable.assign_add(b).assign_sub(c)
            self.assertEqual((variable.device, before.device), (GPU, GPU))
            np.testing.assert_array_equal(variable.numpy(), a + b - c)
            np.testing.assert_array_equal(before.numpy(), a)
            picks = np.arange(80)[::-1]
            with only_on_gpu():
                picked = tf.raw_ops.ResourceGather(
                    resource=variable.handle, indices=picks, dtype=dtype
                )
            np.testing.assert_array_equal(picked.numpy(), (a + b - c)[picks])
        self.covered.add("ResourceGather")
        self.covered |= {
            f"{verb}VariableOp" for verb in ("Read", "Assign", "AssignAdd", "AssignSub")
        }

    def test_updates_of_rows_have_the_bits_of_the_cpu(self):
        rows = np.array([[8, 0], [8, 3]])
        for dtype in NUMBERS:
            table, updates = self.random((19, 5), dtype), self.random((2, 2, 5), dtype)
            if dtype in FLOATS:
                updates[0, 0, 0] = table[3, 1] = np.nan
            for verb in ("Update", "Add", "Sub", "Mul", "Min", "Max"):
                self.compare_update(f"ResourceScatter{verb}", table, rows, updates)
                self.compare_update(f"ResourceScatter{verb}", table, rows, np.array(2, dtype))
            for verb in ("Update", "Add", "Sub"):
                self.compare_update(f"ResourceScatterNd{verb}", table, rows % 5, updates[0, :, 0])

    def compare_update(self, op, table, indices, updates):
        def run():
            variable = tf.Variable(table)
            before = variable.read_value()
            inputs = [variable.handle, tf.constant(indices), tf.constant(updates)]
            _native.apply(op, [each._handle for each in inputs], {}, None)
            np.testing.assert_array_equal(before.numpy(), table)
            return variable

        with tf.device("/CPU:0"):
            wanted = run()
        with only_on_gpu():
            got = run()
        self.assertEqual(got.device, GPU)
        np.testing.assert_array_equal(got.numpy(), wanted.numpy(), err_msg=op)
        self.covered.add(op)

    def test_bad_indices_raise_as_on_the_cpu(self):
        x = self.random((2, 3))
        calls = {
            "not in": lambda: tf.gather(x, [2]),
            "does not index": lambda: tf.scatter_nd([[0], [-1]], x, [2, 3]),
            "valid range": lambda: tf.nn.sparse_softmax_cross_entropy_with_logits([0, 3], x),
        }
        for message, call in calls.items():
            with only_on_gpu(), self.assertRaisesRegex(tf.errors.InvalidArgumentError, message):
                call()

    def test_zz_every_kernel_was_compared(self):
        self.assertEqual(set(commands.gpu_ops()) - self.covered, set())
