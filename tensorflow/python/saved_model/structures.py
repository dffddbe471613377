"""Nests of specs and plain values, to and from `StructuredValue` messages."""

from __future__ import annotations

import collections
import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

from tensorflow.core.protobuf.struct_pb2 import StructuredValue, TypeSpecProto
from tensorflow.python.framework import dtypes, nest, tensor_util
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.framework.tensor_spec import TensorSpec
from tensorflow.python.ops.sparse_ops import SparseTensorSpec

_PLAIN = {bool: "bool_value", int: "int64_value", float: "float64_value", str: "string_value"}


class NotEncodableError(TypeError):
    """The format has no way to write a value."""


@dataclasses.dataclass(frozen=True)
class Unsupported:
    """Stands for a saved value that this library has no class for. Only its use is an error."""

    what: str


def shape_from(message: Any) -> TensorShape:
    if message.unknown_rank:
        return TensorShape(None)
    return TensorShape([None if dim.size == -1 else dim.size for dim in message.dim])


def shape_fields(shape: TensorShape) -> dict[str, Any]:
    if shape.rank is None:
        return {"unknown_rank": True}
    return {"dim": [{"size": -1 if size is None else size} for size in shape.as_list()]}


def _ragged_spec_class() -> Any:
    # Few models need it, and it takes a while to import.
    from tensorflow.python.ragged.ragged_tensor import RaggedTensorSpec

    return RaggedTensorSpec


@functools.cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return collections.namedtuple(name, fields)  # It accepts only identifiers.


def decode_spec(message: Any) -> Any:
    if message.type_spec_class == TypeSpecProto.SPARSE_TENSOR_SPEC:
        return SparseTensorSpec(*decode(message.type_state))
    if message.type_spec_class == TypeSpecProto.RAGGED_TENSOR_SPEC:
        return _ragged_spec_class()(*decode(message.type_state))
    return Unsupported(f"a {message.type_spec_class_name}")


def decode(message: Any) -> Any:
    kind = message.WhichOneof("kind")
    if kind is None:
        return Unsupported("a value of an unknown kind")
    value = getattr(message, kind)
    if kind in _PLAIN.values():
        return value
    if kind == "none_value":
        return None
    if kind in ("list_value", "tuple_value"):
        items = [decode(item) for item in value.values]
        return items if kind == "list_value" else tuple(items)
    if kind == "dict_value":
        return {key: decode(value.fields[key]) for key in sorted(value.fields)}
    if kind == "named_tuple_value":
        fields = tuple(pair.key for pair in value.values)
        return _named_tuple(value.name, fields)(*(decode(pair.value) for pair in value.values))
    if kind == "tensor_shape_value":
        return shape_from(value)
    if kind == "type_spec_value":
        return decode_spec(value)
    if kind in ("tensor_value", "numpy_value"):
        return tensor_util.make_ndarray(value)
    number = value if kind == "tensor_dtype_value" else value.dtype
    if number not in dtypes.BY_NUMBER:
        return Unsupported(f"the type number {number}")
    dtype = dtypes.BY_NUMBER[number]
    if kind == "tensor_dtype_value":
        return dtype
    return TensorSpec(shape_from(value.shape), dtype, value.name or None)


def encode_spec(spec: Any) -> Any:
    state: tuple[Any, ...]
    if isinstance(spec, SparseTensorSpec):
        kind, state = TypeSpecProto.SPARSE_TENSOR_SPEC, (spec.shape, spec.dtype)
    elif isinstance(spec, _ragged_spec_class()):
        kind = TypeSpecProto.RAGGED_TENSOR_SPEC
        state = spec.shape, spec.dtype, spec.ragged_rank, spec.row_splits_dtype
    else:
        raise NotEncodableError(f"a SavedModel cannot describe a {type(spec).__name__}")
    return TypeSpecProto(
        type_spec_class=kind,
        type_state=encode(state),
        type_spec_class_name=type(spec).__name__,
        num_flat_components=len(nest.flatten(spec._template(), True)),
    )


def encode(value: Any) -> Any:
    for kind, field in _PLAIN.items():
        if isinstance(value, kind):
            return StructuredValue(**{field: value})
    if value is None:
        return StructuredValue(none_value={})
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        pairs = [{"key": key, "value": encode(getattr(value, key))} for key in value._fields]
        return StructuredValue(named_tuple_value={"name": type(value).__name__, "values": pairs})
    if isinstance(value, (list, tuple)):
        field = "list_value" if isinstance(value, list) else "tuple_value"
        return StructuredValue(**{field: {"values": [encode(item) for item in value]}})
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return StructuredValue(dict_value={"fields": {key: encode(value[key]) for key in value}})
    if isinstance(value, TensorShape):
        return StructuredValue(tensor_shape_value=shape_fields(value))
    if isinstance(value, dtypes.DType):
        return StructuredValue(tensor_dtype_value=value._number)
    if isinstance(value, TensorSpec):
        shape, dtype = shape_fields(value.shape), value.dtype._number
        return StructuredValue(
            tensor_spec_value={"name": value.name, "shape": shape, "dtype": dtype}
        )
    if isinstance(value, nest.Composite):
        try:
            value = value._type_spec()
        except NotImplementedError as error:
            raise NotEncodableError(str(error)) from None
    return StructuredValue(type_spec_value=encode_spec(value))
