"""The differences that are left. The comparison fails on any other.

Either we raise an error that says why, or the original is at fault: it contradicts itself, fails,
leaves the result undefined, or gives a wrong number. A rule names the ops and the values that it is
for. It also has a proof: a witness, by which the original itself gives our result, or a test of the
numbers.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from edges import evaluation, values, vocabulary
from edges.comparison import Difference

Test = Callable[[Difference], Any]


class Rule(NamedTuple):
    reason: str
    expressions: str  # A pattern.
    tests: list[Test]  # All must hold.
    witness: str = ""  # One of witnesses.py, which must give our result in the same place.
    demonstration: str = ""  # An expression that must be true in the original, and not here.
    by_chance: bool = False  # The difference need not show in every run.

    def is_about(self, d: Difference) -> bool:
        return bool(re.search(self.expressions, d.case.expression)) and all(
            t(d) for t in self.tests
        )


def _numbers(d: Difference) -> Any:
    """All elements of the inputs that the result depends on, where those are known."""
    return np.concatenate([[], *(np.ravel(x) for x in d.inputs.values())])


def _is_number(d: Difference) -> bool:
    return d.at is not None


def _groups(*names: str) -> Test:
    return lambda d: d.case.group in names


def _types(*names: str) -> Test:
    return lambda d: d.case.dtype in names


def _variants(*names: str) -> Test:
    return lambda d: d.case.variant in names


def _has_nan(d: Difference) -> Any:
    return d.case.variant == "nan" or np.isnan(_numbers(d)).any()


def _has_nonfinite(d: Difference) -> Any:
    return d.case.variant in ("nan", "inf", "-inf") or not np.isfinite(_numbers(d)).all()


def _ours_is_nan(d: Difference) -> Any:
    return _is_number(d) and np.isnan(d.ours)


def _some_of_ours_is_nan(d: Difference) -> Any:
    found: Any = evaluation.outcome(d.case)[d.part]
    return np.isnan(found[d.number].items).any()


def _is_at_a_complex_pole(d: Difference) -> Any:
    is_complex = d.case.dtype in values.COMPLEX and _is_number(d)
    return is_complex and 0 in _numbers(d) and not np.isfinite([d.ours, d.theirs]).any()


def _theirs_is_nan(d: Difference) -> Any:
    return _is_number(d) and np.isnan(d.theirs)


def _we_raise(pattern: str) -> Test:
    return lambda d: re.match(f"raises ({pattern})", str(d.ours))


def _they_raise(d: Difference) -> bool:
    return str(d.theirs).startswith("raises")


def _ours_is_nearer(d: Difference) -> Any:
    """Whether our result of a cast is nearer to the input than the original's."""
    if not _is_number(d):
        return False
    given = (
        d.inputs["x"]
        if d.inputs
        else np.asarray(eval(d.case.variant, dict(vocabulary.NAMES)))[d.at]
    )
    target = np.clip(np.longdouble(np.real(given)), -(2.0**65), 2.0**65)
    return abs(np.clongdouble(d.ours) - target) < abs(np.clongdouble(d.theirs) - target)


def _has_lost_rank(d: Difference) -> Any:
    """Whether some of the first columns of a matrix, which QR takes in turn, depend on each other."""
    for x in evaluation.operands(d.case).values():
        square = x.items[..., : min(x.items.shape[-2:])] if "qr" in d.case.expression else x.items
        if np.any(np.linalg.matrix_rank(square) < min(square.shape[-2:])):
            return True
    return False


# These are not silent.
_ERRORS = [
    Rule(
        "A plain value that would be cut or wrapped is refused.",
        "",
        [_groups("conversions"), _we_raise("TypeError|ValueError|InvalidArgumentError")],
    ),
    Rule("Arithmetic on the upper half of uint64 is refused.", "", [_we_raise("Unimpl.* uint64")]),
    Rule("Most ops refuse complex numbers.", "", [_we_raise(r"\w+Error: .*complex")]),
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

_CONTRADICTIONS = [
    Rule(
        "The original's result depends on the length of the tensor. A short one gives ours.",
        "",
        [_groups("elements", "casts"), _is_number],
        "in short tensors",
    ),
    Rule(
        "The original wraps a float in a short tensor, but saturates it in a long one, as is done here.",
        r"tf\.cast\(v|convert_image_dtype\(tf.image.convert",
        [_variants("np.array([0.1, 300.7])", "ties", "inf", "-inf"), _is_number],
        "in a long tensor",
    ),
    Rule(
        "The original wraps a float16 or a complex number, but saturates the same float32.",
        r"^tf\.cast\(x, tf\.uint",
        [_types("float16", *values.COMPLEX)],
        "by its formula",
    ),
    Rule(
        "The original's constant -0.0 is 0.0 once it has cached the latter.",
        "",
        [_variants("-0.0"), _is_number],
        "with no cached constants",
    ),
    Rule(
        "The original takes this list in an eager `convert_to_tensor`, but not for a graph.",
        r"make_tensor_proto|tf\.function",
        [_groups("conversions"), _they_raise],
        "as an eager conversion",
    ),
    Rule(
        "Where a NaN is among them, the original's order of the other numbers depends on their places.",
        r"sort\(|top_k",
        [_has_nan],
        demonstration="tf.sort([1.0, 3.0, np.nan, 2.0])[-1] == 2",
    ),
]

_WRONG_NUMBERS = [
    Rule(
        "A step of the original's overflows, underflows or is rounded away in the narrow type.",
        "",
        [
            _groups("elements", "rows"),
            _types("float16", "bfloat16", "float32", "int8", "uint8"),
            _is_number,
        ],
        "in a wider type",
    ),
    Rule(
        "The original multiplies an infinity or a NaN by the zeros of its padding or of its weights.",
        "conv3d|depthwise|separable|dilations|resize|Resize|ScaleAndTranslate|random_flip",
        [_has_nonfinite, _theirs_is_nan],
        "in the limit",
    ),
    Rule(
        "The original's mean of a volume takes the lowest float32 for padding.",
        "avg_pool3d",
        [lambda d: d.part == "value" and np.finfo(np.float32).min in _numbers(d)],
        demonstration="tf.nn.avg_pool3d([[[[[tf.float32.min], [1.0]]]]], [1, 1, 2], 1, 'VALID') == 1",
    ),
    Rule(
        "The original's erf of a large float64 is NaN.",
        r"m\.erf\(",
        [_theirs_is_nan],
        "by its formula",
    ),
    Rule(
        "The original's running sum of exponentials skips a NaN, also one that inf - inf has made.",
        "cumulative_logsumexp",
        [_has_nonfinite, _ours_is_nan],
        "by its formula",
    ),
    Rule(
        "The original's square of the root of the largest float64 overflows.",
        r"^tf\.norm\(x, 0\.5",
        [_types("float64"), lambda d: d.part == "value" and d.theirs == np.inf],
        "by its formula",
    ),
    Rule(
        "The original's root of a complex infinity lies on the wrong side of the real axis.",
        r"^tf\.math\.sqrt\(special\)",
        [_variants("complex")],
        "by its formula",
    ),
    Rule(
        "The original rounds a list to the float16 in it, on its way to a complex type.",
        "",
        [_types("complex64"), _variants("[np.float16(1), 0.1]"), _ours_is_nearer],
    ),
    Rule(
        "Of an element that is gathered twice from a TensorArray, the original keeps one gradient.",
        r"unstack\(x\)\.gather",
        [lambda d: d.part != "value"],
        "by its formula",
    ),
    Rule(
        "The original wraps an integer, where the exact one is used here.",
        r"dtype_hint|tf\.roll",
        [_groups("conversions")],
        "by its formula",
    ),
    Rule(
        "The original's `saturate_cast` overflows at the limits of the 64-bit integers.",
        "saturate_cast",
        [_ours_is_nearer, lambda d: d.theirs in (-(2**63), 0, 2**63)],
    ),
]

_FAILURES = [
    Rule(
        "The original has no gradient for this remainder. Ours is checked by finite differences.",
        r"raw\.(Truncate)?Mod",
        [lambda d: d.part != "value" and _they_raise(d) and "registry" in d.theirs],
    ),
    Rule(
        "The original fails on an empty tensor, where an empty one is returned here.",
        r"repeat|tf\.sort",
        [_variants("empty", "complex"), _they_raise, lambda d: d.ours.endswith(" []")],
    ),
    Rule(
        "For a sum of no terms, the original returns memory that it never wrote.",
        "backprop_filter",
        [_variants("empty"), lambda d: d.ours == 0],
        by_chance=True,
    ),
    Rule(
        "Above the diagonal of a failed Cholesky factor, the original returns what was in memory.",
        r"la\.cholesky\(",
        [lambda d: d.part == "value" and d.at and d.at[-1] > d.at[-2] and d.ours == 0],
        by_chance=True,
    ),
    Rule(
        "The original fails to converge on a matrix with a NaN, whose eigenvalues are NaN here.",
        r"^la\.eigvalsh\(",
        [_variants("nan"), _they_raise, _some_of_ours_is_nan],
    ),
]

_UNDEFINED = [
    Rule(
        "Which parts of the Fourier transform of an infinity are NaN depends on the algorithm.",
        r"tf\.signal\.",
        [_variants("inf", "-inf"), _ours_is_nan],
    ),
    Rule(
        "So does whether a NaN in a real signal reaches the imaginary parts as well as the real ones.",
        r"tf\.signal\.rfft",
        [_variants("nan"), _ours_is_nan, lambda d: (d.part, d.number) == ("value", 1)],
    ),
    Rule(
        "A complex division by zero has no direction, so it is open which part is infinite or NaN.",
        r"^m\.(log|reciprocal|sqrt|divide)\(",
        [_is_at_a_complex_pole],
    ),
    Rule(
        "A matrix that is not finite has no inverse and no factors, so the result here is NaN.",
        r"la\.(inv|det|cholesky|eigvalsh|qr|svd|solve|lstsq)\(",
        [_variants("nan", "inf", "-inf"), _ours_is_nan],
    ),
    Rule(
        "The factors of a matrix of too low a rank are not unique, and have no gradient.",
        r"la\.(det|qr|svd)\(",
        [_variants("zeros", "some zeros", "ties", "large"), _has_lost_rank],
    ),
]

RULES = [*_ERRORS, *_CONTRADICTIONS, *_WRONG_NUMBERS, *_FAILURES, *_UNDEFINED]
