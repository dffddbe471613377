"""Sums of products over chosen axes."""

from __future__ import annotations

import math
import string
from typing import Any

import numpy as np

from tensorflow.python.framework.tensor import (
    Tensor,
    TensorLike,
    apply,
    convert_together,
    static_value,
)
from tensorflow.python.ops import array_ops
from tensorflow.python.ops.array_ops import known_rank
from tensorflow.python.ops.math_ops import matmul


def _parse(equation: str, count: int) -> tuple[list[str], str]:
    """Returns the subscripts of the inputs and the output, with one dot for an ellipsis."""
    left, arrow, output = "".join(equation.split()).replace("...", "\0").partition("->")
    inputs, labels = left.split(","), left.replace(",", "")
    for subscript in (*inputs, output):
        letters = subscript.replace("\0", "", 1)
        if letters and not (letters.isascii() and letters.isalpha()):
            raise ValueError(f"The equation {equation!r} is not like 'ab,b...->a...'.")
    if len(inputs) != count:
        raise ValueError(f"The equation {equation!r} has {len(inputs)} inputs, but got {count}.")
    if not arrow:
        output = "".join(sorted({x for x in labels if x == "\0" or labels.count(x) == 1}))
    if set(output) - {*labels, "\0"}:
        raise ValueError(f"The output of {equation!r} has a label that no input has.")
    if len(set(output)) < len(output):
        raise ValueError(f"The output of {equation!r} repeats a label.")
    return [subscript.replace("\0", ".") for subscript in inputs], output.replace("\0", ".")


def _contract(terms: list[tuple[str, Tensor]], output: str, name: str | None) -> Tensor:
    equation = f"{','.join(labels for labels, _ in terms)}->{output}".replace(".", "...")
    return apply("Einsum", *(x for _, x in terms), name=name, equation=equation)


def _contract_cheapest_pair(terms: list[tuple[str, Tensor]], output: str) -> None:
    """Replaces the two terms whose product shrinks the most, or grows the least, by that."""
    sizes: dict[str, int] = {}
    for labels, x in terms:
        front, _, back = labels.partition(".")
        dims = list(x.shape) if x.ndim else []
        pairs = [*zip(front, dims, strict=False), *zip(back[::-1], dims[::-1], strict=False)]
        sizes |= {label: size for label, size in pairs if size is not None}

    def size(labels: str) -> int:
        return math.prod(sizes.get(label, 1) for label in labels)

    choices = []
    for j, (second, _) in enumerate(terms):
        for i, (first, _) in enumerate(terms[:j]):
            needed = "." + output + "".join(t[0] for k, t in enumerate(terms) if k not in (i, j))
            kept = "".join(label for label in dict.fromkeys(first + second) if label in needed)
            choices.append((size(kept) - size(first) - size(second), i, j, kept))
    _, i, j, kept = min(choices)
    terms[i] = kept, _contract([terms[i], terms[j]], kept, None)
    del terms[j]


def einsum(equation: str, *inputs: Any, **kwargs: Any) -> Tensor:
    """Multiplies tensors whose axes have labels, and sums over the labels that the output lacks.

    The keywords are `name` and `optimize`. Three inputs or more are paired greedily for each
    value of `optimize`.

    >>> tf.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 1]).numpy().tolist()
    [3, 7]
    """
    name, optimize = kwargs.pop("name", None), kwargs.pop("optimize", "greedy")
    if kwargs:
        raise TypeError(f"tf.einsum has no argument `{min(kwargs)}`.")
    if optimize not in ("greedy", "optimal", "branch-2", "branch-all", "auto"):
        raise ValueError(f"`optimize` cannot be {optimize!r}. Leave it out.")
    subscripts, output = _parse(equation, len(inputs))
    terms = list(zip(subscripts, convert_together(inputs), strict=True))
    while len(terms) > 2:
        _contract_cheapest_pair(terms, output)
    return _contract(terms, output, name)


def _paired_axes(axes: Any, rank: int) -> list[list[int]]:
    known = static_value(axes._as_tensor()) if isinstance(axes, TensorLike) else axes
    if known is None:
        raise NotImplementedError("tf.tensordot does not support a symbolic tensor as `axes`.")
    if isinstance(known, (int, np.integer)) or getattr(known, "ndim", None) == 0:
        count = int(known)
        if not 0 <= count <= rank:
            raise ValueError(f"`axes` must be from 0 to {rank}, not {count}.")
        return [list(range(rank - count, rank)), list(range(count))]
    pair = [[int(axis) for axis in np.ravel(side)] for side in known]
    if len(pair) != 2 or len(pair[0]) != len(pair[1]):
        raise ValueError(f"`axes` must be a number, or two lists of one length, not {axes}.")
    return pair


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sums products over pairs of axes: two lists of them, or the last n of a and the first of b.

    >>> tf.tensordot([1, 2], [3, 4], axes=0).numpy().tolist()
    [[3, 4], [6, 8]]
    """
    a, b = convert_together((a, b))
    a_rank, b_rank = known_rank(a, "tf.tensordot"), known_rank(b, "tf.tensordot")
    if a_rank + b_rank > len(string.ascii_letters):
        raise NotImplementedError("tf.tensordot supports at most 52 axes in all.")
    first, second = string.ascii_letters[:a_rank], list(string.ascii_letters[a_rank:][:b_rank])
    a_axes, b_axes = _paired_axes(axes, a_rank)
    for i, j in zip(a_axes, b_axes, strict=True):
        second[j] = first[i]
    labels = first + "".join(second)
    output = "".join(label for label in labels if labels.count(label) == 1)
    if len(output) != len(labels) - 2 * len(a_axes):
        raise ValueError(f"`axes` names an axis twice: {axes}.")
    return _contract([(first, a), ("".join(second), b)], output, name)


def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiplies the matrices in the last two axes of `a` by the vectors in the last of `b`."""
    a, b = convert_together((a, b))
    column = array_ops.expand_dims(b, -1)
    product = matmul(
        a,
        column,
        transpose_a,
        adjoint_a=adjoint_a,
        a_is_sparse=a_is_sparse,
        b_is_sparse=b_is_sparse,
    )
    return array_ops.squeeze(product, [-1], name)
