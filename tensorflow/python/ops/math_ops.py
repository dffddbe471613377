"""Arithmetic, comparisons, reductions and matrix products."""

from __future__ import annotations

from typing import Any, overload

from tensorflow.python.framework import dtypes, errors, tensor
from tensorflow.python.framework.indexed_slices import IndexedSlices
from tensorflow.python.framework.op_defs import binary, unary
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import complex_ops, sequences
from tensorflow.python.ops.array_ops import as_indices, rank

cos = unary("Cos", "cos")
exp = unary("Exp", "exp")
floor = unary("Floor", "floor")
log = unary("Log", "log")
logical_not = unary("LogicalNot", "logical_not")
negative = unary("Neg", "negative")
reciprocal = unary("Reciprocal", "reciprocal")
rsqrt = unary("Rsqrt", "rsqrt")
sigmoid = unary("Sigmoid", "sigmoid")
sign = unary("Sign", "sign")
sin = unary("Sin", "sin")
sqrt = unary("Sqrt", "sqrt")
square = unary("Square", "square")
tanh = unary("Tanh", "tanh")
acos = unary("Acos", "acos")
acosh = unary("Acosh", "acosh")
asin = unary("Asin", "asin")
asinh = unary("Asinh", "asinh")
atan = unary("Atan", "atan")
atanh = unary("Atanh", "atanh")
ceil = unary("Ceil", "ceil")
cosh = unary("Cosh", "cosh")
digamma = unary("Digamma", "digamma")
erf = unary("Erf", "erf")
erfc = unary("Erfc", "erfc")
erfinv = unary("Erfinv", "erfinv")
expm1 = unary("Expm1", "expm1")
is_finite = unary("IsFinite", "is_finite")
is_inf = unary("IsInf", "is_inf")
is_nan = unary("IsNan", "is_nan")
lgamma = unary("Lgamma", "lgamma")
log1p = unary("Log1p", "log1p")
rint = unary("Rint", "rint")
sinh = unary("Sinh", "sinh")
tan = unary("Tan", "tan")

equal = binary("Equal", "equal")
floordiv = binary("FloorDiv", "floordiv")
floormod = binary("FloorMod", "floormod")
greater = binary("Greater", "greater")
greater_equal = binary("GreaterEqual", "greater_equal")
less = binary("Less", "less")
less_equal = binary("LessEqual", "less_equal")
logical_and = binary("LogicalAnd", "logical_and")
logical_or = binary("LogicalOr", "logical_or")
maximum = binary("Maximum", "maximum")
minimum = binary("Minimum", "minimum")
multiply = binary("Mul", "multiply")
not_equal = binary("NotEqual", "not_equal")
pow = binary("Pow", "pow")
subtract = binary("Sub", "subtract")
multiply_no_nan = binary("MulNoNan", "multiply_no_nan")
realdiv = binary("RealDiv", "realdiv")
truncatediv = binary("TruncateDiv", "truncatediv")
truncatemod = binary("TruncateMod", "truncatemod")
squared_difference = binary("SquaredDifference", "squared_difference")
xdivy = binary("Xdivy", "xdivy")
xlog1py = binary("Xlog1py", "xlog1py")
xlogy = binary("Xlogy", "xlogy")


@overloadable
def abs(x: Any, name: str | None = None) -> Tensor:
    """Returns the absolute value of x, element by element. That of a complex number is real."""
    value = convert(x)
    if value.dtype.is_complex:
        return complex_ops.part("ComplexAbs", value, name)
    return apply("Abs", value, name=name)


@overloadable
def add(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Returns x + y, element by element, with broadcasting. Strings are joined."""
    if not isinstance(x, tensor.TensorLike):
        x, y = tensor.convert_together((x, y))
    return tensor.add(x, y, name)


def divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    """Returns x / y, element by element, with broadcasting. Integers give float64.

    >>> tf.divide([1, 2], 4).numpy()
    array([0.25, 0.5 ])
    """
    return tensor.true_divide(x, y, name)


@overload
def cast(x: IndexedSlices, dtype: Any, name: str | None = None) -> IndexedSlices: ...
@overload
def cast(x: Any, dtype: Any, name: str | None = None) -> Tensor: ...
@overloadable
def cast(x: Any, dtype: Any, name: str | None = None) -> Tensor | IndexedSlices:
    """Converts to another type. Floats become integers by rounding toward zero.

    >>> tf.cast([1.8, -1.8], tf.int32).numpy()
    array([ 1, -1], dtype=int32)
    """
    if isinstance(x, IndexedSlices):
        return x._with_values(cast(x.values, dtype, name))
    value, wanted = convert(x), dtypes.as_dtype(dtype)
    return value if value.dtype is wanted else apply("Cast", value, name=name, DstT=wanted._number)


@overloadable
def reduce(op: str, value: Any, axis: Any, keepdims: bool, name: str | None) -> Tensor:
    x = convert(value)
    if axis is None:
        axis = list(range(x.ndim)) if x.ndim is not None else sequences.range(rank(x))
    return apply(op, x, as_indices(axis), name=name, keep_dims=bool(keepdims))


def reduce_sum(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Sums along one axis, several, or by default all. `keepdims` leaves them with size 1.

    >>> tf.reduce_sum([[1, 2], [3, 4]], axis=0).numpy()
    array([4, 6], dtype=int32)
    """
    return reduce("Sum", input_tensor, axis, keepdims, name)


def reduce_mean(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the mean. That of integers is rounded toward zero.

    >>> int(tf.reduce_mean([1, 2])), float(tf.reduce_mean([1.0, 2.0]))
    (1, 1.5)
    """
    return reduce("Mean", input_tensor, axis, keepdims, name)


def reduce_prod(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the product."""
    return reduce("Prod", input_tensor, axis, keepdims, name)


def reduce_max(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the largest element. Any NaN makes it NaN."""
    return reduce("Max", input_tensor, axis, keepdims, name)


def reduce_min(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the smallest element. Any NaN makes it NaN."""
    return reduce("Min", input_tensor, axis, keepdims, name)


def reduce_all(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for whether all elements are true."""
    return reduce("All", input_tensor, axis, keepdims, name)


def reduce_any(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for whether any element is true."""
    return reduce("Any", input_tensor, axis, keepdims, name)


def reduce_euclidean_norm(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Like `reduce_sum`, for the square root of the sum of squares."""
    return reduce("EuclideanNorm", input_tensor, axis, keepdims, name)


def _find(op: str, value: Any, axis: Any, output_type: Any, name: str | None) -> Tensor:
    along = as_indices(0 if axis is None else axis)
    dtype = dtypes.as_dtype(output_type)
    return apply(op, convert(value), along, name=name, output_type=dtype._number)


def argmax(
    input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """Returns the first index of the largest element along `axis`, which defaults to 0.

    >>> tf.argmax([[1, 9], [7, 7]], axis=1).numpy().tolist()
    [1, 0]
    """
    return _find("ArgMax", input, axis, output_type, name)


def argmin(
    input: Any, axis: Any = None, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    """Returns the first index of the smallest element along `axis`, which defaults to 0."""
    return _find("ArgMin", input, axis, output_type, name)


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in the last two axes, and broadcasts the other axes.

    >>> tf.matmul([[1.0, 2.0]], [[3.0, 4.0]], transpose_b=True).numpy()
    array([[11.]], dtype=float32)
    """
    if a_is_sparse or b_is_sparse or grad_a or grad_b or output_type is not None:
        errors.reject_unsupported(
            "tf.matmul",
            a_is_sparse=a_is_sparse,
            b_is_sparse=b_is_sparse,
            output_type=output_type,
            grad_a=grad_a,
            grad_b=grad_b,
        )
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("An operand of matmul can be transposed or adjoint, but not both.")
    return tensor.matrix_product(
        a, b, bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b), name
    )
