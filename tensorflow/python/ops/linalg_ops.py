"""Decompositions, solvers and norms, for each matrix in the last two axes."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    convert,
    convert_together,
)
from tensorflow.python.ops import array_ops, math_ops
from tensorflow.python.ops.array_ops import apply_all, known_rank
from tensorflow.python.ops.math_ops import cast, matmul


class Qr(NamedTuple):
    q: Tensor
    r: Tensor


class LogMatrixDeterminant(NamedTuple):
    sign: Tensor
    log_abs_determinant: Tensor


def solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Returns x for which `matrix`, or its transpose, times x is `rhs`.

    >>> tf.linalg.solve([[2.0, 0.0], [1.0, 1.0]], [[4.0], [3.0]]).numpy().tolist()
    [[2.0], [1.0]]
    """
    return apply("MatrixSolve", *convert_together((matrix, rhs)), name=name, adjoint=bool(adjoint))


def triangular_solve(
    matrix: Any, rhs: Any, lower: bool = True, adjoint: bool = False, name: str | None = None
) -> Tensor:
    """Like `solve`, for one triangle of `matrix`, and with broadcasting."""
    return apply(
        "MatrixTriangularSolve",
        *convert_together((matrix, rhs)),
        name=name,
        lower=bool(lower),
        adjoint=bool(adjoint),
    )


def lstsq(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: str | None = None
) -> Tensor:
    """Returns the smallest x that brings `matrix` times x nearest to `rhs`.

    With `fast`, the squares of x count `l2_regularizer` times, and without that the rank must be
    full. Otherwise any rank will do, and as in TensorFlow `l2_regularizer` has no effect.
    """
    penalty = (
        cast(l2_regularizer, dtypes.float64)
        if isinstance(l2_regularizer, TensorLike)
        else convert(l2_regularizer, dtypes.float64)
    )
    return apply(
        "MatrixSolveLs", *convert_together((matrix, rhs)), penalty, name=name, fast=bool(fast)
    )


def cholesky(input: Any, name: str | None = None) -> Tensor:
    """Returns the lower triangular L for which L L' is the input, or NaN if there is none."""
    return apply("Cholesky", convert(input), name=name)


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    """Like `solve`, from the result of `cholesky`."""
    return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True, name=name)


def inv(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    """Inverts square matrices, or their transposes."""
    return apply("MatrixInverse", convert(input), name=name, adjoint=bool(adjoint))


def det(input: Any, name: str | None = None) -> Tensor:
    """Returns the determinants of square matrices."""
    return apply("MatrixDeterminant", convert(input), name=name)


def slogdet(input: Any, name: str | None = None) -> LogMatrixDeterminant:
    """Returns the sign of each determinant, and the logarithm of its size."""
    return LogMatrixDeterminant(*apply_all("LogMatrixDeterminant", convert(input), name=name))


def logdet(matrix: Any, name: str | None = None) -> Tensor:
    """Returns the logarithm of the size of each determinant."""
    return slogdet(matrix, name).log_abs_determinant


def qr(input: Any, full_matrices: bool = False, name: str | None = None) -> Qr:
    """Factors matrices into q, with orthonormal columns, and the upper triangular r."""
    return Qr(*apply_all("Qr", convert(input), name=name, full_matrices=bool(full_matrices)))


def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: str | None = None
) -> Any:
    """Returns s, u and v for which u diag(s) v' is the input, or only s, from the largest down.

    >>> tf.linalg.svd([[0.0, 2.0], [3.0, 0.0]], compute_uv=False).numpy().tolist()
    [3.0, 2.0]
    """
    s, u, v = apply_all(
        "Svd",
        convert(tensor),
        name=name,
        compute_uv=bool(compute_uv),
        full_matrices=bool(full_matrices),
    )
    return (s, u, v) if compute_uv else s


def eigh(tensor: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Returns the ascending eigenvalues and the eigenvectors. It reads the lower triangle."""
    values, vectors = apply_all("SelfAdjointEigV2", convert(tensor), name=name)
    return values, vectors


def eigvalsh(tensor: Any, name: str | None = None) -> Tensor:
    """Like `eigh`, for the eigenvalues alone."""
    return apply("SelfAdjointEigV2", convert(tensor), name=name, compute_v=False)


def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """Returns the cross products of the vectors in the last axis, which has size 3."""
    return apply("Cross", *convert_together((a, b)), name=name)


def _real_matrices(a: Any) -> tuple[Tensor, Tensor]:
    """Returns them, and the relative error that rounding may leave in their singular values."""
    x = convert(a)
    if not x.dtype.is_floating:
        raise TypeError(f"`a` must be floating, not {x.dtype.name}. Use tf.cast.")
    if x.ndim in (0, 1):
        raise ValueError(f"`a` needs 2 axes or more, but has shape {x.shape}.")
    longer = cast(math_ops.reduce_max(array_ops.shape(x)[-2:]), x.dtype)
    return x, longer * float(np.finfo(np.float64 if x.dtype is dtypes.float64 else np.float32).eps)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: str | None = None) -> Tensor:
    """Returns the pseudo-inverse. Singular values up to `rcond` times the largest count as 0.

    The arguments are checked whatever `validate_args` says.
    """
    x, noise = _real_matrices(a)
    s, u, v = svd(x)
    cutoff = math_ops.reduce_max(s, -1) * (10 * noise if rcond is None else rcond)
    kept = array_ops.where(s > array_ops.expand_dims(cutoff, -1), s, math.inf)
    return matmul(v / array_ops.expand_dims(kept, -2), u, transpose_b=True, name=name)


def matrix_rank(
    a: Any, tol: Any = None, validate_args: bool = False, name: str | None = None
) -> Tensor:
    """Counts the singular values above `tol`, which by default is what rounding may leave.

    The arguments are checked whatever `validate_args` says.
    """
    x, noise = _real_matrices(a)
    s = svd(x, compute_uv=False)
    if tol is None:
        tol = noise * math_ops.reduce_max(s, -1, keepdims=True)
    return math_ops.reduce_sum(cast(s > tol, dtypes.int32), -1, name=name)


def _vector_norm(x: Tensor, order: Any, axis: Any) -> Tensor:
    if order in ("euclidean", 2):
        squares = math_ops.reduce_sum(x * x, axis, keepdims=True)
        # The root is infinitely steep at 0, so it must not see one. The norm's gradient there is 0.
        least = float(x.dtype._limits().smallest_normal) if x.dtype.is_floating else 0
        root = math_ops.sqrt(math_ops.maximum(squares, least))
        return array_ops.where(math_ops.equal(squares, 0), 0, root)
    if isinstance(order, str) or not order > 0:
        raise ValueError(f"`ord` of a vector must be 'euclidean' or above 0, not {order!r}.")
    if order == math.inf:
        return math_ops.reduce_max(abs(x), axis, keepdims=True)
    if order == 1:
        return math_ops.reduce_sum(abs(x), axis, keepdims=True)
    return math_ops.pow(math_ops.reduce_sum(abs(x) ** order, axis, keepdims=True), 1 / order)


def _matrix_norm(x: Tensor, order: Any, axes: tuple[int, int]) -> Tensor:
    if order in ("euclidean", "fro"):
        return _vector_norm(x, 2, axes)
    if order in (1, math.inf):
        summed, other = axes if order == 1 else axes[::-1]
        return math_ops.reduce_max(_vector_norm(x, 1, summed), other, keepdims=True)
    if order != 2:
        raise ValueError(
            f"`ord` of a matrix must be 'euclidean', 'fro', 1, 2 or inf, not {order!r}."
        )
    rank = known_rank(x, "The 2-norm of a matrix")
    last = sorted(axis + rank * (axis < 0) for axis in axes)
    moved = array_ops.transpose(x, [axis for axis in range(rank) if axis not in last] + last)
    # `abs` changes no singular value, but makes the gradient 0 at a matrix of zeros.
    largest = math_ops.reduce_max(abs(svd(moved, compute_uv=False)), -1)
    return array_ops.expand_dims(array_ops.expand_dims(largest, last[0]), last[1])


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns a norm of all elements, of the vectors in one axis, or of the matrices in two.

    >>> float(tf.norm([[3.0], [4.0]]))
    5.0
    """
    x = convert(tensor)
    if axis is None or isinstance(axis, int):
        result = _vector_norm(x, ord, axis)
    elif isinstance(axis, (tuple, list)) and len(axis) == len(set(axis)) == 2:
        result = _matrix_norm(x, ord, (axis[0], axis[1]))
    else:
        raise ValueError(f"`axis` must be None, an integer, or two different ones, not {axis!r}.")
    return math_ops.reduce_sum(result, axis, bool(keepdims), name)


def normalize(
    tensor: Any, ord: Any = "euclidean", axis: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Returns the tensor divided by its `norm`, and that norm, which keeps its axes."""
    size = norm(tensor, ord, axis, keepdims=True)
    return math_ops.divide(tensor, size, name), size
