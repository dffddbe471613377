"""Decides which calls of a `tf.function` can share a trace."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from tensorflow.python import _native
from tensorflow.python.autograph.reads import Fingerprint, is_hashed_by_value
from tensorflow.python.framework import devices, dtypes, errors, nest
from tensorflow.python.framework.tensor import Tensor, TensorLike, convert
from tensorflow.python.framework.tensor_spec import TensorSpec, component_specs
from tensorflow.python.ops import variables

# These become the arguments of the graph. All else is fixed in it.
TENSOR_TYPES = (Tensor, np.ndarray, np.generic, TensorSpec)
# These never change, and hold nothing that does.
_CONSTANT_TYPES = (type(None), int, str, bytes, range, enum.Enum, dtypes.DType)


class Parameters:
    """The parameters of a Python function that can be given by position."""

    def __init__(self, function: Callable[..., Any]) -> None:
        try:
            found = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):  # Some built-in functions do not tell.
            found = []
        self._positional = [p for p in found if p.kind <= p.POSITIONAL_OR_KEYWORD]
        self.names = [p.name for p in self._positional]

    def name(self, position: int) -> str:
        rest = position - len(self.names)
        return self.names[position] if rest < 0 else f"args_{rest}"

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Returns the arguments, by position as far as possible and with the defaults there."""
        values, kwargs = list(args), dict(kwargs)
        for parameter in self._positional[len(args) :]:
            if parameter.name in kwargs:
                values.append(kwargs.pop(parameter.name))
            elif parameter.default is not parameter.empty:
                values.append(parameter.default)
            else:
                break
        return tuple(values), kwargs


class _WrongTensorError(errors.InvalidArgumentError, TypeError):
    """TensorFlow raises one class or the other, by the layer that notices."""


def fit(spec: TensorSpec, value: Any, name: str) -> Tensor:
    """Returns `value` as a tensor that fits `spec`, or raises `TypeError`."""
    try:
        tensor = value if isinstance(value, Tensor) else convert(value, spec.dtype)
    except (TypeError, ValueError) as error:
        raise TypeError(f"The argument `{name}` does not fit {spec}: {error}") from None
    if not spec.is_compatible_with(tensor):
        message = (
            f"The argument `{name}` is {tensor.dtype.name} of shape {tensor.shape}, which does not "
            f"fit {spec}."
        )
        if tensor.dtype is not spec.dtype:
            raise _WrongTensorError(None, None, message)
        raise TypeError(message)
    return tensor


class Signature:
    """A call's arguments, taken apart in the order of `nest.flatten`.

    Attributes:
        key: equal for two calls if one graph serves both.
        tensors: the values for the graph's arguments.
        objects: what the key names by identity. It is void once one of them is gone.
        changeable: the arguments that may change while the key stays the same.
    """

    __slots__ = ("_shapes", "changeable", "key", "objects", "tensors")

    def __init__(self, arguments: Any, shapes: bool = True) -> None:
        self.tensors: list[_native.Value] = []
        self.objects: list[object] = []
        self.changeable: list[object] = []
        self._shapes = shapes
        self.key = self._key_of(arguments), devices.scope.name

    def _key_of(self, value: Any) -> Hashable:
        kind: Any = type(value)
        if isinstance(value, Tensor):
            handle = value._handle
            self.tensors.append(handle)
            return Tensor, _native.dtype(handle), self._shapes and _native.shape(handle)
        if isinstance(value, (list, tuple)):
            return kind, *map(self._key_of, value)
        if kind is TensorSpec:
            key = Tensor, value.dtype._number, self._shapes and value.shape._dims
            return (*key, value.name) if value.name and self._shapes else key
        if isinstance(value, TENSOR_TYPES):
            return self._key_of(Tensor(convert(value)._handle))
        if isinstance(value, float):
            return kind, value.hex()  # Tells 0.0 from -0.0, and makes NaN equal to itself.
        if isinstance(value, Mapping):
            keys = nest.sorted_keys(value)
            order: Any = tuple((type(key), key) for key in value)  # A function can tell it.
            return kind, order, *(self._key_of(value[key]) for key in keys)
        if isinstance(value, nest.Composite):
            return self._key_of_composite(value)
        if isinstance(value, _CONSTANT_TYPES):
            return kind, value
        if isinstance(value, slice):
            return kind, Fingerprint((value.start, value.stop, value.step), {}).key
        if isinstance(value, (set, frozenset)):
            self.changeable += value
            return kind, frozenset((type(member), member) for member in value)
        return self._key_of_object(variables.unwrapped(value))

    def _key_of_composite(self, value: nest.Composite) -> Hashable:
        form, parts = self._key_of(value._form()), value._components()
        if value._free_sizes():
            self.tensors += [part._handle for part in parts if isinstance(part, Tensor)]
            parts = component_specs(value)
        kind: Any = type(value)
        return kind, form, *map(self._key_of, parts)

    def _key_of_object(self, value: object) -> Hashable:
        if not isinstance(value, TensorLike):
            self.changeable.append(value)
        if is_hashed_by_value(value):
            return type(value), value
        if type(value).__hash__ is not object.__hash__ and not isinstance(value, TensorLike):
            raise TypeError(
                f"A {type(value).__name__} cannot be an argument of a tf.function: it is compared "
                "by a value that can change, so it cannot be hashed. Pass a dict, a tuple or a "
                "frozen dataclass, or pass its parts one by one."
            )
        self.objects.append(value)
        return object, id(value)
