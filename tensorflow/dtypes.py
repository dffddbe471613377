"""Element types."""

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
from tensorflow.python.ops.math_ops import cast

double = float64

__all__ = [
    "DType",
    "as_dtype",
    "bool",
    "cast",
    "double",
    "float32",
    "float64",
    "int32",
    "int64",
    "resource",
]
