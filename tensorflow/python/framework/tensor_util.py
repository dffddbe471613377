"""Tensors to and from TensorProto messages."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tensorflow.python import commands
from tensorflow.python.framework import dtypes, errors, graph
from tensorflow.python.framework.tensor import Tensor, convert, type_in_graph


def make_tensor_proto(
    values: Any,
    dtype: Any = None,
    shape: Any = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Any:
    """Returns a `TensorProto` of `values`. If `shape` needs more of them, the last one repeats.

    With `verify_shape` the values must have that very shape, and with `allow_broadcast` they must
    be one or all.

    >>> tf.make_ndarray(tf.make_tensor_proto([1, 2], shape=[4])).tolist()
    [1, 2, 2, 2]
    """
    from tensorflow.core.framework.tensor_pb2 import TensorProto

    if verify_shape and allow_broadcast:
        raise ValueError("Only one of `verify_shape` and `allow_broadcast` may be set.")
    if isinstance(values, TensorProto):
        return values
    with graph.building(None):
        tensor = convert(values, type_in_graph(values) if dtype is None else dtypes.as_dtype(dtype))
        if shape is not None:
            array, sizes = tensor.numpy(), tuple(map(int, shape))
            tensor = convert(_fill(array, sizes, verify_shape, allow_broadcast), tensor.dtype)
        return TensorProto.FromString(commands.tensor_to_proto(tensor._handle))


def _fill(values: Any, shape: tuple[int, ...], exactly: bool, one_or_all: bool) -> Any:
    array = np.asarray(values, object if isinstance(values, bytes) else None)
    size = math.prod(shape)
    if (exactly and array.shape != shape) or (one_or_all and array.size not in (1, size)):
        raise TypeError(f"Expected values of shape {shape}, but they have shape {array.shape}.")
    if array.size > size:
        raise ValueError(f"Too many elements: shape {shape} takes {size}, not {array.size}.")
    if array.size == 0:
        return np.full(shape, b"" if array.dtype == object else 0, array.dtype)
    return array.reshape(-1)[np.minimum(np.arange(size), array.size - 1)].reshape(shape)


def make_ndarray(tensor: Any) -> Any:
    """Returns the elements of a `TensorProto` as a NumPy array."""
    with graph.building(None):
        try:
            value = Tensor(commands.tensor_from_proto(tensor.SerializeToString()))
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        return np.array(value.numpy(), value.dtype._numpy)


MakeNdarray = make_ndarray  # As programs import it from here.
