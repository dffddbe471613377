"""The names that the expressions use."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import tensorflow as tf


def each(function: Callable[[Any], Any], x: Any) -> Any:
    return tf.stack([function(row) for row in tf.unstack(x)])


def nonzero(y: Any) -> Any:
    """An integer division by zero would end the whole case with an error."""
    return tf.where(y == 0, tf.ones_like(y), y) if y.dtype.is_integer else y


def pooled_twice(x: Any, grad: Any) -> Any:
    op, rank = "MaxPool3D" if x.ndim == 5 else "MaxPool", x.ndim
    window = {"ksize": [1, 1, 2, 1, 1][:rank], "strides": [1] * rank, "padding": "SAME"}
    pooled = getattr(tf.raw_ops, op)(input=x, **window)
    twice = getattr(tf.raw_ops, f"{op}GradGrad")
    return twice(orig_input=x, orig_output=pooled, grad=grad, **window)


def volume(x: Any) -> Any:
    """With few channels, the original's largest element depends on the place of a NaN."""
    return tf.tile(x[:, None, :, None, None], [1, 1, 1, 1, 16])


def filled(x: Any) -> Any:
    """The first element is the default for the empty rows between the others."""
    count = len(x) - 1
    sparse = tf.SparseTensor(2 * np.arange(count)[:, None], x[1:], [2 * count + 1])
    return tf.sparse.fill_empty_rows(sparse, x[0])[0].values


def with_effect(x: Any) -> Any:
    """Makes the branch or the function that it is in a stateful one."""
    with tf.control_dependencies([tf.Assert(tf.size(x) > 0, ["It is empty."])]):
        return tf.identity(x)


def in_session(function: Callable[[Any], Any], x: Any) -> Any:
    """The result for a default value, and its gradient, with no optimizer to inline the calls."""
    v1, array = tf.compat.v1, x.numpy()
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        default = tf.constant(array)
        y = function(v1.placeholder_with_default(default, array.shape))
        return session.run([y, *(tf.gradients(y, default) if y.dtype.is_floating else ())])


def array_like(x: Any) -> Any:
    return tf.TensorArray(x.dtype, x.shape[0], infer_shape=False)


def traced(function: Callable[..., Any]) -> Any:
    """An eager TensorArray of the original's is a Python list, which runs no op."""
    return tf.function(function, autograph=False)


def resized(x: Any) -> Any:
    shape = {"element_shape": x.shape[1:]}
    items = tf.raw_ops.TensorListFromTensor(tensor=x, **shape)
    items = tf.raw_ops.TensorListResize(input_handle=items, size=x.shape[0] - 1)
    return tf.raw_ops.TensorListStack(input_handle=items, element_dtype=x.dtype, **shape)


def ragged(x: Any) -> Any:
    """The rows of a matrix, of which every other loses its last element."""
    return tf.RaggedTensor.from_tensor(x, x.shape[1] - np.arange(len(x)) % 2)


_HELPERS = (
    array_like,
    each,
    filled,
    in_session,
    nonzero,
    pooled_twice,
    ragged,
    resized,
    traced,
    volume,
    with_effect,
)
NAMES = {"tf": tf, "np": np, "m": tf.math, "nn": tf.nn, "raw": tf.raw_ops, "T": tf.transpose}
NAMES |= {helper.__name__: helper for helper in _HELPERS}
