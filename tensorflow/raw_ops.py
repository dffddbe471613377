"""Every op of the runtime, as a function of keyword arguments that is made from its definition.

>>> tf.raw_ops.MatMul(a=[[1, 2]], b=[[3, 4]], transpose_b=True).numpy()
array([[11]], dtype=int32)
"""

import typing as _typing

from tensorflow.python.framework import op_defs as _op_defs


def __getattr__(name: str) -> _typing.Callable[..., _typing.Any]:
    if name not in _op_defs.op_names():
        raise AttributeError(f"The op {name} is not supported.")
    return _op_defs.raw(name)


def __dir__() -> list[str]:
    return list(_op_defs.op_names())
