"""Printing and checking, eagerly or when a graph runs."""

from __future__ import annotations

import os
import pprint
import sys
from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import dtypes, nest, scopes
from tensorflow.python.framework.graph import Operation
from tensorflow.python.framework.tensor import (
    Tensor,
    apply,
    convert,
    convert_together,
    has_tensor,
    is_tensor,
)
from tensorflow.python.framework.tensor import static_value as _static
from tensorflow.python.ops import array_ops

_MARK = "\0tensor\0"


class _Marker:
    def __repr__(self) -> str:
        return _MARK


def print_(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int = 3,
    sep: str = " ",
    end: str = os.linesep,
    name: str | None = None,
) -> Operation | None:
    """Prints values and nests of tensors, also each time that a graph runs.

    `output_stream` is `sys.stderr` (the default), `sys.stdout` or "file://PATH". Of each axis,
    `summarize` items at each end are shown, or all for -1.
    """
    stream = output_stream
    if stream is None or stream is sys.stderr or stream is sys.stdout:
        (stream or sys.stderr).flush()
        stream = "stdout" if stream is sys.stdout else "stderr"
    elif not (isinstance(stream, str) and stream.startswith("file://")):
        raise ValueError("`output_stream` must be sys.stderr, sys.stdout or 'file://PATH'.")
    tensors = [convert(leaf) for leaf in nest.flatten(inputs) if has_tensor(type(leaf))]
    marked = nest.map_leaves(lambda x: _Marker() if has_tensor(type(x)) else x, inputs)
    template = sep.join(x if isinstance(x, str) else pprint.pformat(x) for x in marked)
    text = apply(
        "StringFormat", *tensors, template=template, placeholder=_MARK, summarize=summarize
    )
    return scopes.run_op("PrintV2", [text], name, output_stream=stream, end=end)


def Assert(
    condition: Any, data: Any, summarize: int | None = None, name: str | None = None
) -> Operation | None:
    """Raises `InvalidArgumentError`, and shows the list `data`, unless `condition` holds.

    In a `tf.Graph`, something that is fetched must depend on the returned operation.
    """
    inputs = [convert(condition), *map(convert, data)]
    return scopes.run_op("Assert", inputs, name, summarize=3 if summarize is None else summarize)


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Tensor:
    """Returns `tensor`, or raises `InvalidArgumentError` if it holds a NaN or an infinity."""
    return apply("CheckNumerics", convert(tensor), message=message, name=name)


def assert_all_finite(x: Any, message: str, name: str | None = None) -> Tensor:
    """The same as `check_numerics`."""
    return check_numerics(x, message, name)


def _check(
    holds: Tensor, claim: str, shown: Any, message: Any, summarize: int | None, name: str | None
) -> Operation | None:
    """`message` may be a list, as `tf.compat.v1` passes it with the caller's tensors."""
    said = [] if message is None else message if isinstance(message, list) else [message]
    data = [*said, f"Condition {claim} did not hold.", *shown]
    everywhere = apply("All", array_ops.reshape(holds, [-1]), convert(0))
    return Assert(everywhere, data, summarize, name)


_RELATIONS = {
    "==": "Equal",
    "!=": "NotEqual",
    "<": "Less",
    "<=": "LessEqual",
    ">": "Greater",
    ">=": "GreaterEqual",
}


def _named(function: Callable[..., Any], name: str, claim: str) -> Callable[..., Any]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"Raises `InvalidArgumentError` unless `{claim}` holds for all elements."
    return function


def _binary(public_name: str, relation: str) -> Callable[..., Any]:
    def check(
        x: Any, y: Any, message: Any = None, summarize: int | None = None, name: str | None = None
    ) -> Operation | None:
        x, y = convert_together((x, y))
        holds = apply(_RELATIONS[relation], x, y)
        return _check(holds, f"x {relation} y", ["x:", x, "y:", y], message, summarize, name)

    return _named(check, public_name, f"x {relation} y")


def assert_none_equal(
    x: Any, y: Any, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation | None:
    """Raises `InvalidArgumentError` unless x != y everywhere."""
    checked: Operation | None = _binary("assert_none_equal", "!=")(x, y, message, summarize, name)
    return checked


def _unary(public_name: str, relation: str) -> Callable[..., Any]:
    def check(
        x: Any, message: Any = None, summarize: int | None = None, name: str | None = None
    ) -> Operation | None:
        x = convert(x)
        holds = apply(_RELATIONS[relation], x, convert(0, x.dtype))
        return _check(holds, f"x {relation} 0", ["x:", x], message, summarize, name)

    return _named(check, public_name, f"x {relation} 0")


assert_equal = _binary("assert_equal", "==")
assert_less = _binary("assert_less", "<")
assert_less_equal = _binary("assert_less_equal", "<=")
assert_greater = _binary("assert_greater", ">")
assert_greater_equal = _binary("assert_greater_equal", ">=")
assert_negative = _unary("assert_negative", "<")
assert_non_positive = _unary("assert_non_positive", "<=")
assert_positive = _unary("assert_positive", ">")
assert_non_negative = _unary("assert_non_negative", ">=")

_EPSILON = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "float64": 2.0**-52}


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    message: Any = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Operation | None:
    """Checks that `|x - y| < atol + rtol * |y|`. Both default to ten times the type's epsilon."""
    x, y = convert_together((x, y))
    if not x.dtype.is_floating:
        raise ValueError(f"assert_near needs floating tensors, not {x.dtype.name}.")
    rtol, atol = (10 * _EPSILON[x.dtype.name] if tol is None else tol for tol in (rtol, atol))
    holds = abs(x - y) < abs(y) * rtol + atol
    return _check(holds, "x near y", ["x:", x, "y:", y], message, summarize, name)


def assert_rank(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Any:
    """Raises `ValueError` on another rank, or `InvalidArgumentError` once an unknown one shows."""
    return check_rank(x, rank, message, None, name)


def check_rank(x: Any, rank: Any, message: Any, summarize: int | None, name: str | None) -> Any:
    x, rank = convert(x), convert(rank, dtypes.int32)
    if x.ndim is None or (wanted := _static(rank)) is None:
        return assert_equal(array_ops.rank(x), rank, message, summarize, name)
    if x.ndim != wanted:
        raise ValueError(
            f"{message or ''} Expected rank {wanted}, but got shape {x.shape}.".strip()
        )
    return scopes.no_op(name)


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> None:
    """Raises `TypeError` unless `tensor` has that type."""
    found = tensor.dtype if is_tensor(tensor) else convert(tensor).dtype
    wanted = dtypes.as_dtype(tf_type)
    if found is not wanted:
        raise TypeError(f"{message or ''} Expected {wanted.name}, but got {found.name}.".strip())
