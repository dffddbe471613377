"""The differences that are left, each with its reason. The comparison fails on any other.

A rule names the ops that it is for and the values at which it holds, so that it excuses no more
than its reason does.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from edges import values
from edges.comparison import Difference

Test = Callable[[Difference], Any]


class Rule(NamedTuple):
    reason: str
    expressions: str  # A pattern.
    tests: list[Test]  # All must hold.


def _numbers(d: Difference) -> Any:
    """All elements of the inputs that the result depends on, where those are known."""
    return np.concatenate([[], *(np.ravel(x) for x in d.inputs.values())]).astype(float)


def _is_number(d: Difference) -> bool:
    return not isinstance(d.ours, str)


def _types(*names: str) -> Test:
    return lambda d: d.case.dtype in names


def _variants(*names: str) -> Test:
    return lambda d: d.case.variant in names


def _has_nan(d: Difference) -> Any:
    return d.case.variant == "nan" or np.isnan(_numbers(d)).any()


def _has_nonfinite(d: Difference) -> Any:
    return d.case.variant in ("nan", "inf", "-inf") or not np.isfinite(_numbers(d)).all()


def _has_largest(d: Difference) -> Any:
    if d.case.dtype not in values.FLOATS:
        return d.case.variant == "large"
    return values.LIMITS[d.case.dtype][0] in np.abs(_numbers(d))


def _has_subnormal(d: Difference) -> Any:
    return d.case.dtype in values.FLOATS and values.LIMITS[d.case.dtype][2] in np.abs(_numbers(d))


def _has_extreme(d: Difference) -> Any:
    return np.isin(np.abs(_numbers(d)), values.LIMITS.get(d.case.dtype, ())).any()


def _are_zeros(d: Difference) -> Any:
    return _is_number(d) and d.ours == 0 and d.theirs == 0


def _neither_is_finite(d: Difference) -> Any:
    return _is_number(d) and not np.isfinite([d.ours, d.theirs]).any()


def _theirs_is_nan(d: Difference) -> Any:
    return _is_number(d) and np.isnan(d.theirs)


def _agree_as_float32(d: Difference) -> Any:
    return _is_number(d) and np.isclose(d.ours, d.theirs, 1e-6, 1e-7)


def _we_raise(pattern: str) -> Test:
    return lambda d: re.match(f"raises ({pattern})", str(d.ours))


def _they_raise(pattern: str = "") -> Test:
    return lambda d: re.match(f"raises .*({pattern})", str(d.theirs))


def _is_conversion(d: Difference) -> bool:
    return d.case.group == "conversions"


def _is_huge_integer(d: Difference) -> Any:
    """Whether a plain value has an integer that the original would have to narrow."""
    return re.search(r"2\*\*|-1|200|300|40", d.case.variant)


# These are not silent.
_ERRORS = [
    Rule(
        "A plain value that would be cut, wrapped or made complex is refused.",
        "",
        [_is_conversion, _we_raise("TypeError|ValueError|InvalidArgumentError")],
    ),
    Rule("Arithmetic on the upper half of uint64 is refused.", "", [_we_raise("Unimpl.* uint64")]),
    Rule(
        "An empty filter, image or update is refused.",
        "conv|Conv|central_crop|StridedSliceUpdate",
        [_variants("empty"), _we_raise("InvalidArgumentError|ValueError")],
    ),
    Rule(
        "Bools are not added or multiplied.", "scatter_nd|switch", [_we_raise(".*cannot be bool")]
    ),
    Rule("`lstsq` refuses a matrix of too low a rank.", "lstsq", [_we_raise(".*rank deficient")]),
]

_FAULTS_OF_THE_ORIGINAL = [
    Rule(
        "The original fails on an empty tensor, or returns memory that it never wrote.",
        r"repeat|tf\.sort|backprop_filter",
        [_variants("empty")],
    ),
    Rule("The original has no gradient for it.", r"raw\.(Truncate)?Mod", [_they_raise("registry")]),
    Rule("The original's erf of a large float64 is NaN.", r"m\.erf\(", [_theirs_is_nan]),
    Rule(
        "The original's `saturate_cast` overflows at the limits of the 64-bit integers.",
        "saturate_cast",
        [lambda d: _is_number(d) and d.theirs in (-(2**63), 2**63)],
    ),
    Rule(
        "The original's `saturate_cast` turns every int64 into a uint64 of 0.",
        r"saturate_cast\(x, tf.uint64",
        [_types("int64"), lambda d: d.ours == d.inputs["x"]],
    ),
    Rule(
        "The original wraps an integer, where the exact one is used here.",
        r"dtype_hint|tf\.roll|tf\.stack",
        [_is_conversion, _is_huge_integer],
    ),
    Rule(
        "The original skips a NaN, or puts it wherever its comparisons happen to leave it.",
        r"cumulative_logsumexp|sort\(|top_k",
        [_has_nan],
    ),
    Rule(
        "The original multiplies an infinity or a NaN by the zeros of its padding or of its weights.",
        "depthwise|separable|dilations|resize|Resize|ScaleAndTranslate|random_flip",
        [_has_nonfinite, _theirs_is_nan],
    ),
]

_UNDEFINED = [
    Rule(
        "A float outside an unsigned type's range has no defined cast.",
        r"cast\(x, tf.uint(8|32)",
        [_types(*values.FLOATS), lambda d: not abs(d.inputs["x"]) < 2**15],
    ),
    Rule(
        "The original saturates a float in a long tensor, as is done here, but wraps it in a short one.",
        r"tf\.cast\(v|convert_image_dtype\(tf.image.convert",
        [_variants("np.array([0.1, 300.7])", "ties", "inf", "-inf"), _is_number],
    ),
    Rule(
        "A window with a NaN, or with only -inf, has no place that its second gradient comes from.",
        "pooled_twice",
        [_has_nonfinite],
    ),
    Rule(
        "A matrix that is not finite, or has lost its rank to rounding, has no defined factors.",
        r"la\.(inv|det|cholesky|eigvalsh|qr|svd|solve|lstsq)\(",
        [_variants("nan", "inf", "-inf", "large")],
    ),
    Rule(
        "The factors of a singular matrix are not unique, or do not exist.",
        r"la\.(cholesky|qr|svd|lstsq)\(",
        [_variants("zeros", "some zeros", "ties")],
    ),
]

_ROUNDING = [
    Rule("A zero has the other sign.", "erfinv|RsqrtGrad", [_are_zeros]),
    Rule(
        "The original's constant -0.0 is 0.0 once it has cached the latter.",
        "",
        [_variants("-0.0"), _are_zeros],
    ),
    Rule(
        "Both results are not finite, but one is an infinity and the other NaN.",
        r"sigmoid\(|tanh\(|polygamma|zeta|moments|batch_norm|cumulative_logsumexp",
        [_neither_is_finite],
    ),
    Rule(
        "An infinite gradient meets the infinite input of a sum of exponentials.",
        "cumulative_logsumexp",
        [lambda d: d.part == "steep", _has_nonfinite],
    ),
    Rule(
        "A subnormal input counts as zero in one implementation, and not in the other.",
        r"m\.log\(|[Ff]loor[Mm]od\(|m\.pow|cast\(|tf\.norm",
        [_has_subnormal],
    ),
    Rule(
        "The original's steps overflow or underflow in 16 bits, but are taken in float32 here.",
        r"reciprocal|Inv\(|softsign|[Ff]loor|Grad\(|euclidean_norm",
        [_types("float16", "bfloat16"), _has_extreme],
    ),
    Rule(
        "The original's sums and products overflow in a narrow type, but are taken in a wider one.",
        r"euclidean_norm|segment_mean|reduce_prod\(tf.stack",
        [_types("int8", "uint8", "float16")],
    ),
    Rule(
        "Beside a huge input, the order of the steps decides what overflows or is rounded away.",
        r"reduce_(std|variance)|batch_norm|adjust_contrast|tf\.norm",
        [_has_largest],
    ),
    Rule(
        "The original's factorial of 100 overflows in float32.",
        "polygamma",
        [_types("float32"), _theirs_is_nan, lambda d: d.inputs["x"] == 100],
    ),
    Rule("The original rounds a constant to float32.", r"gelu\(x\)", [_agree_as_float32]),
]

_TYPES_OF_PLAIN_VALUES = [
    Rule(
        "The original refuses a bool or a TensorShape in place of numbers of this type.",
        "",
        [
            _variants("True", "[True, 2]", "[np.array([True])]", "tf.TensorShape([2**40])"),
            _is_conversion,
        ],
    ),
    Rule(
        "The original takes this list in an eager `convert_to_tensor`, with our result, but not here.",
        r"tf\.constant\(v|make_tensor_proto|tf\.function",
        [_they_raise(), lambda d: re.match(r"\[(np\.array|tf\.constant)|range", d.case.variant)],
    ),
]

RULES = [*_ERRORS, *_FAULTS_OF_THE_ORIGINAL, *_UNDEFINED, *_ROUNDING, *_TYPES_OF_PLAIN_VALUES]


def reason(difference: Difference) -> str | None:
    """Why the two differ, or None if they must not."""
    for rule in RULES:
        is_for_it = re.search(rule.expressions, difference.case.expression)
        if is_for_it and all(test(difference) for test in rule.tests):
            return rule.reason
    return None
