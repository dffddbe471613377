"""Element-wise functions, bits and clipping."""

import numpy as np

import tensorflow as tf

_UNARY = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cosh",
    "sinh",
    "tan",
    "erf",
    "erfc",
    "erfinv",
    "expm1",
    "log1p",
    "lgamma",
    "digamma",
    "ceil",
    "rint",
    "round",
    "log_sigmoid",
    "reciprocal_no_nan",
]
_BINARY = [
    "atan2",
    "squared_difference",
    "divide_no_nan",
    "multiply_no_nan",
    "xdivy",
    "xlogy",
    "xlog1py",
]
_BITS = ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"]
_BY_OUTPUT = ["Tanh", "Sigmoid", "Sqrt", "Rsqrt", "Reciprocal"]
_INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"]


def operands():
    return {
        "unit": tf.constant([[0.1, 0.45, 0.8], [0.3, 0.65, 0.95]], tf.float64),
        "wide": tf.constant(np.linspace(-9.1, 9.3, 47), tf.float32),
        "h": tf.constant([0.25, 0.5, 2.5], tf.float16),
        "words": tf.constant(["a", "", "bc"]),
    }


GRADIENTS = [
    *(f"tf.math.{op}(unit + {int(op == 'acosh')})" for op in _UNARY),
    *(f"tf.math.{op}(f * [1, 0, 1], row)" for op in _BINARY),
    *(f"tf.math.{op}(f, row * [1, 0, 1])" for op in ("divide_no_nan", "multiply_no_nan")),
    *(f"tf.raw_ops.{op}Grad(y=unit, dy=d)" for op in _BY_OUTPUT),
    *"""tf.raw_ops.Inv(x=d)
tf.raw_ops.Div(x=f, y=row)
tf.raw_ops.Add(x=f, y=row)
tf.raw_ops.ClipByValue(t=f, clip_value_min=-1.0, clip_value_max=2.0)
tf.math.polygamma(tf.constant(2, tf.float64), unit)
tf.math.zeta(tf.constant(2.5, tf.float64), unit)
tf.math.lbeta(unit)
tf.add_n([f, f * row, f])
tf.scalar_mul(3, f)
tf.math.polyval([row, 2.0, row], f)
f ** 3
tf.clip_by_value(f, -1, row)
tf.clip_by_norm(f, 4.5, [1])
tf.clip_by_norm(f * 0, 1)
tf.clip_by_global_norm([f, row], 2)
tf.math.l2_normalize(f, -1)""".splitlines(),
]

VALUES = [
    *(f"tf.math.{op}({x})" for op in _UNARY for x in ("wide", "empty", "special")),
    *(f"tf.math.{op}(h)" for op in _UNARY if op not in ("erfinv", "rint")),
    *(
        f"tf.math.{op}({x})"
        for op in ("is_nan", "is_inf", "is_finite")
        for x in ("special", "h", "i")
    ),
    *(
        f"tf.math.{op}({xy})"
        for op in _BINARY
        for xy in ("special[:, None], special", "h, h", "empty, row", "f, wide")
    ),
    *(
        f"tf.raw_ops.{op}(x={x}, y={y})"
        for op in ("Div", "Mod", "TruncateDiv", "TruncateMod")
        for x, y in (("f", "-row"), ("i", "-4"))
    ),
    *(
        f"tf.bitwise.{op}(tf.cast(i, tf.{t}), tf.cast([3, -1, 70], tf.{t}))"
        for op in _BITS
        for t in (*_INTEGERS, "uint64")
    ),
    *(
        f"tf.raw_ops.{op}(x=tf.cast(i, tf.{t}))"
        for op in ("Invert", "PopulationCount")
        for t in _INTEGERS
    ),
    *(
        f"tf.math.{op}(tf.cast(i, tf.{t}), 100)"
        for op in ("add", "multiply", "floormod", "maximum", "less")
        for t in _INTEGERS
    ),
    *(
        f"tf.saturate_cast(f * 1e{n}, tf.{t})"
        for n in (2, 20)
        for t in ("uint8", "int16", "int32", "float16")
    ),
    *(
        f"tf.reshape(tf.range(6300), [30, 70, 3]) {op} tf.reshape(tf.range({np.prod(s)}), {s})"
        for op in "->"
        for s in ([3], [70, 3], [70, 1], [30, 70, 1], [30, 1, 3], [30, 1, 1])
    ),
    *"""tf.round([0.5, 1.5, 2.5, -0.5]), tf.round(i)
tf.math.digamma(d), tf.math.lgamma(d), tf.math.erf(d), tf.math.erfc(d), tf.math.log1p(d)
tf.math.polygamma(1.0, f), tf.math.zeta(row, 3.0)
tf.math.erfinv(tf.constant([-1, 0, 1e-9, 0.999999, 1], tf.float64))
tf.raw_ops.Div(x=l, y=0)
tf.truncatediv(i, 4), tf.truncatemod(i, 4), tf.realdiv(f, 2), tf.math.divide_no_nan(i, 0)
tf.saturate_cast(i * 30, tf.int8), tf.saturate_cast(i, tf.uint32)
tf.math.logical_xor(b, [True, False, True])
tf.equal(words, "a"), tf.not_equal(words[:, None], words), tf.add(words, "x")
tf.raw_ops.Equal(x=f, y=wide, incompatible_shape_error=False)
tf.raw_ops.NotEqual(x=f, y=row, incompatible_shape_error=False)
tf.abs(tf.cast(i, tf.uint8))
tf.bitwise.invert(f)
tf.add_n([i, i, i]), tf.add_n([f]), tf.add_n([empty, empty])
tf.add_n([f, row])
tf.add_n([])
tf.scalar_mul(row, f)
tf.clip_by_value(special, 0, 1)
tf.clip_by_value(row, f, 9)
tf.clip_by_global_norm([special, None], 1)
tf.clip_by_global_norm([f], 1.0, use_norm=tf.constant(4.0))
tf.linalg.global_norm(f)
tf.math.l2_normalize(f * 0)""".splitlines(),
]

DIFFERENCES = {
    "tf.truncatediv(l, 0)": "The original calls a division by zero an InternalError.",
    "tf.saturate_cast(f * 1e20, tf.int64)": "The original overflows to the lowest int64.",
    "tf.saturate_cast(l, tf.float32)": "The original turns every int64 into the lowest one.",
}
