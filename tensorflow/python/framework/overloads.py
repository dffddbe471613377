"""Lets some ops take ragged tensors, at no cost to a call with dense ones.

Converting a ragged tensor raises `NotDense`. An op that has a ragged form catches that, and hands
the call to the tensor. From any other op it reaches the user.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

from tensorflow.python.framework import nest

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Ragged(nest.Composite):
    """What the layers below `tf.RaggedTensor` need to know of it."""

    __slots__ = ()

    @property
    def flat_values(self) -> Any:
        raise NotImplementedError

    def with_flat_values(self, new_values: Any) -> Any:
        raise NotImplementedError

    def _elementwise(self, function: Callable[..., Any], *operands: Any) -> Any:
        """Broadcasts the operands, and applies the function to their flat values."""
        raise NotImplementedError

    def _overload(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Calls the ragged form of an `overloadable` function."""
        raise NotImplementedError

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> NoReturn:
        raise NotDense(self)


class NotDense(NotImplementedError):
    def __init__(self, value: Ragged) -> None:
        super().__init__(
            "A RaggedTensor is not supported here. Use its to_tensor(), or apply the op to its "
            "values with tf.ragged.map_flat_values."
        )
        self.value = value


def overloadable(function: _Function) -> _Function:
    """Marks a function for which ragged/overloads.py has a ragged form."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except NotDense as error:
            ragged = error.value
        return ragged._overload(call, *args, **kwargs)

    return cast(_Function, call)
