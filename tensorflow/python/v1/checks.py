"""Assertions, and printing. An assertion takes `data`, to show if it fails, before `message`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorflow.python.framework import errors, scopes
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import array_ops, debug_ops
from tensorflow.python.v1.arguments import needed

_Check = Callable[..., Any]


def _shown(message: Any, data: Any) -> Any:
    if data is None:
        return message
    return [*data] if message is None else [message, *data]


def _named_after(current: _Check, check: _Check) -> _Check:
    check.__name__ = check.__qualname__ = current.__name__
    check.__doc__ = f"Like `tf.debugging.{current.__name__}`, with `data` to show if it fails."
    return check


def _binary(current: _Check) -> _Check:
    def check(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Any:
        return current(x, y, message=_shown(message, data), summarize=summarize, name=name)

    return _named_after(current, check)


def _unary(current: _Check) -> _Check:
    def check(
        x: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Any:
        return current(x, message=_shown(message, data), summarize=summarize, name=name)

    return _named_after(current, check)


assert_equal = _binary(debug_ops.assert_equal)
assert_greater = _binary(debug_ops.assert_greater)
assert_greater_equal = _binary(debug_ops.assert_greater_equal)
assert_less = _binary(debug_ops.assert_less)
assert_less_equal = _binary(debug_ops.assert_less_equal)
assert_none_equal = _binary(debug_ops.assert_none_equal)
assert_negative = _unary(debug_ops.assert_negative)
assert_non_negative = _unary(debug_ops.assert_non_negative)
assert_non_positive = _unary(debug_ops.assert_non_positive)
assert_positive = _unary(debug_ops.assert_positive)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Any:
    """Like `tf.debugging.assert_near`, with `data` to show if it fails."""
    return debug_ops.assert_near(x, y, rtol, atol, _shown(message, data), summarize, name)


def assert_rank(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Any:
    """Like `tf.debugging.assert_rank`, with `data` to show if it fails."""
    return debug_ops.check_rank(x, rank, _shown(message, data), summarize, name)


def print_(*inputs: Any, **kwargs: Any) -> Any:
    """The same as `tf.print`."""
    return debug_ops.print_(*inputs, **kwargs)


def Print(
    input_: Any,
    data: Any,
    message: str | None = None,
    first_n: None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns `input_`, and whenever that is computed, shows `data` as `tf.print` does."""
    errors.reject_unsupported("Print", first_n=first_n)
    shown = debug_ops.print_(message or "", *data, summarize=3 if summarize is None else summarize)
    with scopes.control_dependencies([] if shown is None else [shown]):
        result: Tensor = array_ops.identity(input_, name)
    return result


def assert_all_finite(
    t: Any = None,
    msg: str | None = None,
    name: str | None = None,
    x: Any = None,
    message: str | None = None,
) -> Tensor:
    """Like `tf.debugging.assert_all_finite`. `t` and `msg` are the arguments' older names."""
    return debug_ops.assert_all_finite(needed(t=t, x=x), needed(msg=msg, message=message), name)
