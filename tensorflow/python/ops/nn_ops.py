"""Activations and losses."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import errors
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.ops import array_ops, math_ops


def relu(features: Any, name: str | None = None) -> Tensor:
    """Returns max(features, 0), element by element.

    >>> tf.nn.relu([-1.0, 2.0]).numpy()
    array([0., 2.], dtype=float32)
    """
    return apply("Relu", convert(features), name=name)


def _moving_last(x: Tensor, axis: Any) -> list[int] | None:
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


def _along(op: str, logits: Any, axis: Any, name: str | None) -> Tensor:
    x = convert(logits)
    order = _moving_last(x, axis)
    if order is None:
        return apply(op, x, name=name)
    result = apply(op, array_ops.transpose(x, order), name=name)
    return array_ops.transpose(result, [order.index(i) for i in range(len(order))])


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


def _sizes(x: Tensor) -> list[Any]:
    """The size of each axis: a number where it is static, and otherwise a tensor."""
    rank = array_ops.known_rank(x, "A cross-entropy")
    if rank == 0:
        raise ValueError("logits and their distributions need an axis of classes, but are scalars.")
    if x.shape.is_fully_defined():
        return x.shape.as_list()
    return array_ops.unstack(array_ops.shape(x), rank)


def _as_matrix(x: Tensor) -> Tensor:
    if x.ndim == 2:
        return x
    *batch, classes = _sizes(x)
    rows = 1
    for size in batch:
        rows *= size
    return array_ops.reshape(x, [rows, classes])


def _loss(op: str, logits: Tensor, labels: Tensor, name: str | None) -> Tensor:
    loss = apply(op, _as_matrix(logits), labels, name=name)
    return loss if logits.ndim == 2 else array_ops.reshape(loss, _sizes(logits)[:-1])


def softmax_cross_entropy_with_logits(
    labels: Any, logits: Any, axis: Any = -1, name: str | None = None
) -> Tensor:
    """Returns the cross-entropy between the distributions `labels` and softmax(logits).

    >>> loss = tf.nn.softmax_cross_entropy_with_logits([[0.0, 1.0]], [[3.0, 3.0]])
    >>> loss.numpy().round(3)
    array([0.693], dtype=float32)
    """
    x = convert(logits)
    wanted = math_ops.cast(labels, x.dtype)
    if (order := _moving_last(x, axis)) is not None:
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
