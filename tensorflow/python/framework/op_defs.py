"""The runtime's op definitions, and the Python functions that are made from them."""

from __future__ import annotations

import collections
import functools
import itertools
import operator
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorflow.python import _native, commands
from tensorflow.python.framework import dtypes, tensor
from tensorflow.python.framework.overloads import NotDense
from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.framework.tensor_shape import TensorShape

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    class Unary(Protocol):
        def __call__(self, x: Any, name: str | None = None) -> Tensor: ...

    class Binary(Protocol):
        def __call__(self, x: Any, y: Any, name: str | None = None) -> Tensor: ...


class Arg(NamedTuple):
    name: str
    type: str  # A data type, or the attr that holds one.
    length: str  # For a list, the attr that holds its length.


class Attr(NamedTuple):
    name: str
    kind: str
    optional: bool


class OpDef(NamedTuple):
    doc: str
    inputs: list[Arg]
    outputs: list[Arg]
    attrs: list[Attr]


@functools.cache
def op_names() -> frozenset[str]:
    return frozenset(commands.op_names())


@functools.cache
def op_def(name: str) -> OpDef:
    doc, inputs, outputs, attrs = commands.describe_op(name)
    return OpDef(
        doc,
        [Arg(*arg) for arg in inputs],
        [Arg(*arg) for arg in outputs],
        [Attr(*attr) for attr in attrs],
    )


def _describe(function: Any, op: str, name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = op_def(op).doc


def unary(op: str, public_name: str) -> Unary:
    def function(x: Any, name: str | None = None) -> Tensor:
        try:
            return Tensor(_native.apply(op, (tensor.convert(x)._handle,), None, name)[0])
        except NotDense as error:
            return tensor.elementwise(error, function, x)

    _describe(function, op, public_name)
    function.__module__ = "tensorflow.math"
    return function


def binary(op: str, public_name: str) -> Binary:
    def function(x: Any, y: Any, name: str | None = None) -> Tensor:
        if isinstance(x, Tensor) and isinstance(y, Tensor):
            return Tensor(_native.apply(op, (x._handle, y._handle), None, name)[0])
        return tensor.binary(op, x, y, name)

    _describe(function, op, public_name)
    function.__module__ = "tensorflow.math"
    return function


# Where TensorFlow's Python keyword is not the name in the op's definition. Both are accepted.
_KEYWORDS = dict.fromkeys(("dim", "reduction_indices", "split_dim", "squeeze_dims"), "axis")
_KEYWORDS_OF = {"Select": {"x": "t", "y": "e"}, "Where": {"condition": "input"}}


def _function_body(value: Any) -> Any:
    if not hasattr(value, "_body"):
        raise TypeError(f"Expected a concrete function, but got {type(value).__name__}.")
    return value._body


_ATTR_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "func": _function_body,
    "int": operator.index,
    "shape": lambda value: TensorShape(value)._dims,
    "tensor": lambda value: tensor.convert(value)._handle,
    "type": lambda value: dtypes.as_dtype(value)._number,
}


def _convert_attr(kind: str, value: Any) -> Any:
    if kind.startswith("list("):
        return [_convert_attr(kind[5:-1], item) for item in value]
    return _ATTR_CONVERTERS[kind](value) if kind in _ATTR_CONVERTERS else value


def _convert_inputs(op: OpDef, given: dict[str, Any], attrs: dict[str, Any]) -> list[_native.Value]:
    """Converts together the inputs that share a type. Adds the lengths of lists to `attrs`."""
    groups: dict[str, list[Any]] = {}
    order = []
    for arg in op.inputs:
        values = list(given[arg.name]) if arg.length else [given[arg.name]]
        if arg.length == arg.type:  # A list of any types.
            values = [tensor.convert(value) for value in values]
            attrs[arg.type] = [value.dtype._number for value in values]
        elif arg.length:
            attrs[arg.length] = len(values)
        groups.setdefault(arg.type, []).extend(values)
        order += [arg.type] * len(values)
    type_attrs = {attr.name for attr in op.attrs}
    tensors = {
        key: iter(
            tensor.convert_together(values, None if key in type_attrs else dtypes.as_dtype(key))
        )
        for key, values in groups.items()
    }
    return [next(tensors[key])._handle for key in order]


@functools.cache
def _result_type(op_name: str) -> Any:
    names = [arg.name for arg in op_def(op_name).outputs]
    return collections.namedtuple(op_name.lstrip("_"), names, rename=True)


def _group_outputs(op_name: str, outputs: list[Tensor], attrs: dict[str, Any]) -> Any:
    """Nothing, the op's one output, or a named tuple. An output that is a list stays one."""
    args = op_def(op_name).outputs
    if len(args) <= 1:
        return outputs if args and args[0].length else next(iter(outputs), None)
    rest = iter(outputs)

    def take(arg: Arg) -> Any:
        if not arg.length:
            return next(rest)
        length = attrs.get(arg.length, len(outputs) - len(args) + 1)
        return list(itertools.islice(rest, len(length) if isinstance(length, list) else length))

    return _result_type(op_name)(*map(take, args))


@functools.cache
def raw(op_name: str) -> Callable[..., Any]:
    """Returns a function that takes the op's inputs and attrs as keywords."""
    op = op_def(op_name)
    inferred = {name for arg in op.inputs for name in (arg.type, arg.length)}
    attrs = [attr for attr in op.attrs if attr.name not in inferred]
    required = [arg.name for arg in op.inputs] + [attr.name for attr in attrs if not attr.optional]
    known = {*required, *(attr.name for attr in attrs)}
    renamed = {keyword: own for own, keyword in _KEYWORDS.items() if own in known}
    renamed |= _KEYWORDS_OF.get(op_name, {})

    def function(*, name: str | None = None, **given: Any) -> Any:
        given = {renamed.get(key, key): value for key, value in given.items()}
        if unknown := given.keys() - known:
            raise TypeError(f"{op_name} does not support the argument `{min(unknown)}`.")
        if missing := [key for key in required if key not in given]:
            raise TypeError(f"{op_name} needs the argument `{missing[0]}`.")
        values = {
            attr.name: _convert_attr(attr.kind, given[attr.name])
            for attr in attrs
            if attr.name in given and not (attr.optional and given[attr.name] is None)
        }
        inputs = _convert_inputs(op, given, values)
        outputs = list(map(Tensor, _native.apply(op_name, inputs, values, name)))
        return _group_outputs(op_name, outputs, values)

    _describe(function, op_name, op_name)
    optional = [attr.name for attr in attrs if attr.optional and not attr.name.startswith("_")]
    function.__doc__ = f"{op.doc}\n\nKeywords: {', '.join(required + optional) or 'none'}."
    return function
