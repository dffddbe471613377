"""Softmax and losses."""

from __future__ import annotations

import math
from typing import Any

from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together
from tensorflow.python.ops import array_ops, math_ops


def moving_last(x: Tensor, axis: Any) -> list[int] | None:
    """Returns the permutation that makes `axis` the last one, or None if it is already."""
    if axis is None or (type(axis) is int and axis == -1):
        return None
    axis, rank = array_ops.static_int(axis, "`axis`"), array_ops.known_rank(x, "`axis`")
    if not -rank <= axis < rank:
        message = f"axis {axis} is not in the range [{-rank}, {rank})"
        raise errors.InvalidArgumentError(None, None, message)
    order = list(range(rank))
    order.append(order.pop(axis))
    return None if order[-1] == rank - 1 else order


def moved_back(x: Tensor, order: list[int]) -> Tensor:
    """Undoes a transposition."""
    return array_ops.transpose(x, [order.index(i) for i in range(len(order))])


def _along(op: str, logits: Any, axis: Any, name: str | None) -> Tensor:
    x = convert(logits)
    order = moving_last(x, axis)
    if order is None:
        return apply(op, x, name=name)
    return moved_back(apply(op, array_ops.transpose(x, order), name=name), order)


def softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Returns exp(logits), scaled to sum to 1 along `axis`, by default the last.

    >>> tf.nn.softmax([1000.0, 1000.0]).numpy()
    array([0.5, 0.5], dtype=float32)
    """
    return _along("Softmax", logits, axis, name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None) -> Tensor:
    """Returns the logarithm of the softmax, which stays finite where the softmax underflows.

    >>> tf.nn.log_softmax([0.0, 1000.0]).numpy().tolist()
    [-1000.0, 0.0]
    """
    return _along("LogSoftmax", logits, axis, name)


def sizes_of(x: Tensor) -> list[Any]:
    """The size of each axis: a number where it is static, and otherwise a tensor."""
    rank = array_ops.known_rank(x, "A cross-entropy")
    if rank == 0:
        raise ValueError("logits and their distributions need an axis of classes, but are scalars.")
    if x.shape.is_fully_defined():
        return x.shape.as_list()
    found = array_ops.unstack(array_ops.shape(x), rank)
    return [found[i] if size is None else size for i, size in enumerate(x.shape)]


def _as_matrix(x: Tensor) -> Tensor:
    if x.ndim == 2:
        return x
    *batch, classes = sizes_of(x)
    rows = 1
    for size in batch:
        rows *= size
    return array_ops.reshape(x, [rows, classes])


def _loss(op: str, logits: Tensor, labels: Tensor, name: str | None) -> Tensor:
    loss = apply(op, _as_matrix(logits), labels, name=name)
    return loss if logits.ndim == 2 else array_ops.reshape(loss, sizes_of(logits)[:-1])


def softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, axis: Any = -1, name: str | None = None
) -> Tensor:
    """Returns the cross-entropy between the distributions `labels` and softmax(logits).

    >>> loss = tf.nn.softmax_cross_entropy_with_logits([[0.0, 1.0]], [[3.0, 3.0]])
    >>> loss.numpy().round(3)
    array([0.693], dtype=float32)
    """
    x = convert(logits)
    if x.dtype.is_floating and x.dtype.size == 2:  # The labels would lose too much in that type.
        wide = math_ops.cast(x, dtypes.float32)
        return math_ops.cast(softmax_cross_entropy_with_logits(labels, wide, axis, name), x.dtype)
    wanted = math_ops.cast(labels, x.dtype)
    if (order := moving_last(x, axis)) is not None:
        x, wanted = array_ops.transpose(x, order), array_ops.transpose(wanted, order)
    return _loss("SoftmaxCrossEntropyWithLogits", x, _as_matrix(wanted), name)


def sparse_softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, name: str | None = None
) -> Tensor:
    """Returns -log(softmax(logits)) at each class index in `labels`.

    >>> loss = tf.nn.sparse_softmax_cross_entropy_with_logits([1], [[3.0, 3.0]])
    >>> loss.numpy().round(3)
    array([0.693], dtype=float32)
    """
    x, wanted = convert(logits), convert(labels)
    if x.ndim == 0 or not wanted.shape.is_compatible_with(x.shape[:-1]):
        raise ValueError(
            "labels must have the shape of logits without its last axis, but labels have shape "
            f"{wanted.shape} and logits {x.shape}."
        )
    if wanted.ndim != 1:
        wanted = array_ops.reshape(wanted, [-1])
    return _loss("SparseSoftmaxCrossEntropyWithLogits", x, wanted, name)


def _paired(labels: Any, logits: Any) -> list[Tensor]:
    if labels is None or logits is None:
        raise ValueError("This loss needs both the labels and the logits.")
    x, wanted = convert_together((logits, labels))
    if not x.shape.is_compatible_with(wanted.shape):
        raise ValueError(f"labels have shape {wanted.shape}, but logits {x.shape}.")
    return [wanted, x]


def sigmoid_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """Returns the cross-entropy between each probability in `labels` and sigmoid(logits).

    >>> tf.nn.sigmoid_cross_entropy_with_logits([1.0, 0.0], [1000.0, 1000.0]).numpy().tolist()
    [0.0, 1000.0]
    """
    wanted, x = _paired(labels, logits)
    # Unlike relu and abs, these choices give the right gradient at 0.
    positive = x >= 0
    linear = array_ops.where(positive, x, array_ops.zeros([], x.dtype)) - x * wanted
    rest = apply("Log1p", apply("Exp", array_ops.where(positive, -x, x)))
    return math_ops.add(linear, rest, name)


def weighted_cross_entropy_with_logits(
    labels: Any, logits: Any, pos_weight: Any, name: str | None = None
) -> Tensor:
    """Like `sigmoid_cross_entropy_with_logits`, but positive labels count `pos_weight` times."""
    wanted, x = _paired(labels, logits)
    weight = 1 + (pos_weight - 1) * wanted
    # This is softplus(-x), but with TensorFlow's gradient at 0, to which neither term adds.
    softplus = apply("Log1p", apply("Exp", -abs(x))) + apply("Relu", -x)
    return math_ops.add((1 - wanted) * x, weight * softplus, name)


def log_poisson_loss(
    targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None
) -> Tensor:
    """Returns the negative log-likelihood of counts, given the logarithms of Poisson rates.

    The full loss includes Stirling's estimate of log(count!), which the rates do not affect.
    """
    counts, x = _paired(targets, log_input)
    loss = math_ops.subtract(apply("Exp", x), x * counts, name)
    if not compute_full_loss:
        return loss
    estimate = counts * apply("Log", counts) - counts + 0.5 * apply("Log", 2 * math.pi * counts)
    small = (counts >= 0) & (counts <= 1)
    return math_ops.add(loss, array_ops.where(small, array_ops.zeros([], x.dtype), estimate))


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """Returns half the sum of the squares."""
    return apply("L2Loss", convert(t), name=name)
