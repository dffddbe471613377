"""Tensors, their types, and array ops."""

from tensorflow.python.framework.dtypes import (
    DType,
    as_dtype,
    float32,
    float64,
    int32,
    int64,
    resource,
)
from tensorflow.python.framework.dtypes import bool_ as bool
from tensorflow.python.framework.tensor import Tensor, convert_to_tensor
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.ops.array_ops import (
    broadcast_to,
    constant,
    expand_dims,
    fill,
    identity,
    ones,
    ones_like,
    rank,
    reshape,
    shape,
    size,
    stack,
    stop_gradient,
    transpose,
    unstack,
    where,
    zeros,
    zeros_like,
)

double = float64

__all__ = [
    "DType",
    "Tensor",
    "TensorShape",
    "as_dtype",
    "bool",
    "broadcast_to",
    "constant",
    "convert_to_tensor",
    "double",
    "expand_dims",
    "fill",
    "float32",
    "float64",
    "identity",
    "int32",
    "int64",
    "ones",
    "ones_like",
    "rank",
    "reshape",
    "resource",
    "shape",
    "size",
    "stack",
    "stop_gradient",
    "transpose",
    "unstack",
    "where",
    "zeros",
    "zeros_like",
]
