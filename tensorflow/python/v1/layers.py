"""Activations, dropout, embeddings and losses."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.ops import (
    activations,
    array_ops,
    gathering,
    layer_ops,
    math_ops,
    nn_ops,
    sort_ops,
)
from tensorflow.python.v1.arguments import either, needed


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Like `tf.nn.softmax`. `dim` is the older name of `axis`."""
    return nn_ops.softmax(logits, either(axis=axis, dim=dim), name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Like `tf.nn.log_softmax`. `dim` is the older name of `axis`."""
    return nn_ops.log_softmax(logits, either(axis=axis, dim=dim), name)


def crelu(features: Any, name: str | None = None, axis: Any = -1) -> Tensor:
    """Like `tf.nn.crelu`, with `name` second."""
    return activations.crelu(features, axis, name)


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """Like `tf.math.in_top_k`, with `predictions` first."""
    return sort_ops.in_top_k(targets, predictions, k, name)


def moments(
    x: Any,
    axes: Any,
    shift: Any = None,
    name: str | None = None,
    keep_dims: bool | None = None,
    keepdims: bool | None = None,
) -> tuple[Tensor, Tensor]:
    """Like `tf.nn.moments`, with `name` before `keep_dims`."""
    keep = bool(either(keep_dims=keep_dims, keepdims=keepdims))
    return layer_ops.moments(x, axes, shift, keep, name)


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: int | None = None,
    name: str | None = None,
    rate: Any = None,
) -> Tensor:
    """Like `tf.nn.dropout`, but the second argument is the chance that an element is kept.

    >>> tf.compat.v1.nn.dropout([1.0, 2.0], 1.0).numpy().tolist()
    [1.0, 2.0]
    """
    needed(keep_prob=keep_prob, rate=rate)
    if rate is None:
        rate = 1.0 - keep_prob
    return layer_ops.dropout(x, rate, noise_shape, seed, name)


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    """Like `tf.nn.embedding_lookup`, but of n parts, part `id % n` has the row of an id.

    With the strategy "div", the parts are consecutive. Ids are always checked.
    """
    if not isinstance(params, (list, tuple)) or len(params) < 2:
        parts = list(params) if isinstance(params, tuple) else params
        return layer_ops.embedding_lookup(parts, ids, max_norm, name)
    if partition_strategy == "div":
        return layer_ops.embedding_lookup(list(params), ids, max_norm, name)
    if partition_strategy != "mod":
        raise ValueError(f"`partition_strategy` must be mod or div, not {partition_strategy!r}.")
    ids, count = convert(ids), len(params)
    flat = array_ops.reshape(ids, [-1])
    owners = math_ops.cast(flat % count, dtypes.int32)
    wanted = gathering.dynamic_partition(flat // count, owners, count)
    found = [
        layer_ops.embedding_lookup(convert(part) if isinstance(part, list) else part, own, max_norm)
        for part, own in zip(params, wanted, strict=True)
    ]
    result = layer_ops.stitch_lookups(ids, owners, found, name)
    result.set_shape(ids.shape + found[0].shape[1:])
    return result


def softmax_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, dim: Any = -1, name: str | None = None, axis: Any = None
) -> Tensor:
    """Like `tf.nn.softmax_cross_entropy_with_logits`, but no gradient flows to the labels."""
    fixed = array_ops.stop_gradient(needed(labels=labels))
    # As in TensorFlow, `axis` can be used only together with dim=None.
    along = either(dim=dim, axis=axis)
    return softmax_cross_entropy_with_logits_v2(fixed, needed(logits=logits), along, name)


def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: Any = None, name: str | None = None, dim: Any = None
) -> Tensor:
    """Like `tf.nn.softmax_cross_entropy_with_logits`. `dim` is the older name of `axis`."""
    return nn_ops.softmax_cross_entropy_with_logits(
        labels, logits, either(axis=axis, dim=dim), name
    )


def sparse_softmax_cross_entropy_with_logits(
    labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """The same as `tf.nn.sparse_softmax_cross_entropy_with_logits`."""
    given = needed(labels=labels), needed(logits=logits)
    return nn_ops.sparse_softmax_cross_entropy_with_logits(*given, name)


def weighted_cross_entropy_with_logits(
    labels: Any = None,
    logits: Any = None,
    pos_weight: Any = None,
    name: str | None = None,
    targets: Any = None,
) -> Tensor:
    """Like `tf.nn.weighted_cross_entropy_with_logits`. `targets` is the older name of `labels`."""
    wanted = either(labels=labels, targets=targets)
    return nn_ops.weighted_cross_entropy_with_logits(wanted, logits, pos_weight, name)
