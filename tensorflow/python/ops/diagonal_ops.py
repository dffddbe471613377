"""Diagonals and transposes of the matrices in the last two axes."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_together,
)
from tensorflow.python.ops import array_ops, joining, math_ops, sequences
from tensorflow.python.ops.array_ops import as_indices


def _int32(value: Any) -> Tensor:
    return convert(value, dtypes.int32)


def _padding(value: Any, x: Tensor) -> Tensor:
    return convert(bool(value) if x.dtype.is_bool and type(value) is int else value, x.dtype)


def diag(
    diagonal: Any,
    name: str = "diag",
    k: Any = 0,
    num_rows: Any = -1,
    num_cols: Any = -1,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Makes matrices with the given diagonal, which lies `k` places above the main one.

    A pair `k` names a band, whose diagonals come from the highest down. `align` says to which side
    the short ones above and below the main diagonal are packed.

    >>> tf.linalg.diag([1, 2]).numpy().tolist()
    [[1, 0], [0, 2]]
    """
    x = convert(diagonal)
    sizes = map(_int32, (k, num_rows, num_cols))
    return apply("MatrixDiagV3", x, *sizes, _padding(padding_value, x), name=name, align=align)


def diag_part(
    input: Any,
    name: str = "diag_part",
    k: Any = 0,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Returns diagonals of matrices, packed as `diag` takes them."""
    x = convert(input)
    return apply(
        "MatrixDiagPartV3", x, _int32(k), _padding(padding_value, x), name=name, align=align
    )


def set_diag(
    input: Any, diagonal: Any, name: str = "set_diag", k: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    """Returns the matrices with other diagonals, packed as `diag` takes them."""
    return apply(
        "MatrixSetDiagV3", *convert_together((input, diagonal)), _int32(k), name=name, align=align
    )


def band_part(input: Any, num_lower: Any, num_upper: Any, name: str | None = None) -> Tensor:
    """Keeps so many diagonals below and above the main one, or all if negative, and zeros the rest.

    >>> tf.linalg.band_part([[1, 2], [3, 4]], -1, 0).numpy().tolist()
    [[1, 0], [3, 4]]
    """
    return apply(
        "MatrixBandPart", convert(input), *convert_together((num_lower, num_upper)), name=name
    )


def trace(x: Any, name: str | None = None) -> Tensor:
    """Sums the main diagonal of each matrix."""
    return math_ops.reduce_sum(diag_part(x), -1, name=name)


def matrix_transpose(
    a: Any, name: str | None = "matrix_transpose", conjugate: bool = False
) -> Tensor:
    """Swaps the last two axes. `conjugate` negates imaginary parts too."""
    x = convert(a)
    if conjugate and x.dtype.is_complex:
        x = array_ops.conj(x)
    if x.ndim is None:
        rank = array_ops.rank(x)
        order = joining.concat([sequences.range(rank - 2), [rank - 1, rank - 2]], 0)
        return apply("Transpose", x, order, name=name)
    if x.ndim < 2:
        raise ValueError(f"A matrix needs 2 axes or more, but the shape is {x.shape}.")
    return apply(
        "Transpose", x, as_indices([*range(x.ndim - 2), x.ndim - 1, x.ndim - 2]), name=name
    )


def adjoint(matrix: Any, name: str | None = None) -> Tensor:
    """Returns the conjugate of `matrix_transpose`."""
    return matrix_transpose(matrix, name, conjugate=True)
