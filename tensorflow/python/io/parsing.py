"""Parsing Example messages, CSV records and raw bytes."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tensorflow.python import _native
from tensorflow.python.framework import dtypes, errors
from tensorflow.python.framework.tensor import Tensor, apply, convert
from tensorflow.python.framework.tensor_shape import TensorShape
from tensorflow.python.io import ragged_features
from tensorflow.python.io.ragged_features import RaggedFeature
from tensorflow.python.ops import string_ops
from tensorflow.python.ops.sparse_ops import SparseTensor


class FixedLenFeature(NamedTuple):
    """A feature of one shape. Without a `default_value`, every example must have it."""

    shape: Any
    dtype: Any
    default_value: Any = None


class FixedLenSequenceFeature(NamedTuple):
    """Any number of values of `shape`, padded in a batch with `default_value`."""

    shape: Any
    dtype: Any
    allow_missing: bool = False
    default_value: Any = None


class VarLenFeature(NamedTuple):
    """Any number of values, as a `tf.SparseTensor`."""

    dtype: Any


def _type_of(key: str, feature: Any) -> dtypes.DType:
    if not isinstance(feature, (FixedLenFeature, FixedLenSequenceFeature, VarLenFeature)):
        raise ValueError(
            f"The feature '{key}' must be a FixedLenFeature, FixedLenSequenceFeature, "
            f"VarLenFeature or RaggedFeature, not {feature!r}."
        )
    if feature.dtype is None:
        raise ValueError(f"The feature '{key}' needs a dtype.")
    return dtypes.as_dtype(feature.dtype)


def _shape_and_default(key: str, feature: Any, dtype: dtypes.DType) -> tuple[Any, Tensor]:
    shape, default = TensorShape(feature.shape), feature.default_value
    if not shape.is_fully_defined():
        raise ValueError(
            f"The feature '{key}' needs a known shape, not {shape}. For a length that varies, "
            "use FixedLenSequenceFeature or VarLenFeature."
        )
    dims = shape.as_list()
    if isinstance(feature, FixedLenSequenceFeature):
        if not feature.allow_missing:
            raise ValueError(f"The FixedLenSequenceFeature '{key}' needs allow_missing=True.")
        zero = b"" if dtype is dtypes.string else 0
        return [None, *dims], convert(zero if default is None else default, dtype)
    if default is None:
        return dims, convert([], dtype)
    values = convert(default, dtype)
    if values.shape.num_elements() not in (None, shape.num_elements()):
        message = f"The default of '{key}' must have shape {shape}, but has {values.shape}."
        raise errors.InvalidArgumentError(None, None, message)
    return dims, apply("Reshape", values, convert(dims, dtypes.int64))


def parse_example(
    serialized: Any, features: Mapping[str, Any], example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """Parses a vector of Example messages, or one, into a tensor for each key of `features`.

    >>> example = tf.train.Example(features={"feature": {"x": {"int64_list": {"value": [1, 2]}}}})
    >>> features = {"x": tf.io.FixedLenFeature([2], tf.int64)}
    >>> tf.io.parse_example([example.SerializeToString()], features)["x"].numpy().tolist()
    [[1, 2]]
    """
    if not features:
        raise ValueError("`features` must name at least one feature.")
    texts = convert(serialized, dtypes.string)
    plain = {key: x for key, x in features.items() if not isinstance(x, RaggedFeature)}
    ragged = {key: x for key, x in features.items() if isinstance(x, RaggedFeature)}
    parsed = _parse_plain(texts, plain, example_names, name) if plain else {}
    return parsed | (_parse_ragged(texts, ragged, example_names) if ragged else {})


def _parse_ragged(texts: Tensor, features: dict[str, RaggedFeature], names: Any) -> dict[str, Any]:
    if texts.ndim is None:
        raise NotImplementedError("A RaggedFeature is not supported for input of unknown rank.")
    needed = {key: ragged_features.needed_lists(key, features[key]) for key in sorted(features)}
    types: dict[str, dtypes.DType] = {}
    for key, dtype in itertools.chain(*needed.values()):
        if types.setdefault(key, dtype) is not dtype:
            raise ValueError(
                f"The feature '{key}' cannot be both {types[key].name} and {dtype.name}."
            )
    lists = _parse_plain(texts, {key: VarLenFeature(t) for key, t in types.items()}, names, None)
    return {
        key: ragged_features.assemble(features[key], [lists[k] for k, _ in keys], texts.ndim > 0)
        for key, keys in needed.items()
    }


def _parse_plain(
    serialized: Tensor, features: Mapping[str, Any], example_names: Any, name: str | None
) -> dict[str, Any]:
    types = {key: _type_of(key, features[key]) for key in sorted(features)}
    sparse = [key for key in types if isinstance(features[key], VarLenFeature)]
    dense = {
        key: _shape_and_default(key, features[key], dtype)
        for key, dtype in types.items()
        if not isinstance(features[key], VarLenFeature)
    }
    names = [] if example_names is None else example_names
    inputs = [convert(x, dtypes.string) for x in (serialized, names, sparse, list(dense), [])]
    inputs += [default for _, default in dense.values()]
    attrs = {
        "num_sparse": len(sparse),
        "sparse_types": [types[key]._number for key in sparse],
        "ragged_value_types": [],
        "ragged_split_types": [],
        "dense_shapes": [shape for shape, _ in dense.values()],
    }
    handles = _native.apply("ParseExampleV2", [x._handle for x in inputs], attrs, name)
    outputs, count = list(map(Tensor, handles)), len(sparse)
    parsed = {key: SparseTensor(*outputs[i : 3 * count : count]) for i, key in enumerate(sparse)}
    return parsed | dict(zip(dense, outputs[3 * count :], strict=True))


def parse_single_example(
    serialized: Any, features: Mapping[str, Any], example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """Parses one Example message. `parse_example` on a batch is quicker."""
    scalar = convert(serialized, dtypes.string)
    if scalar.shape.rank is None:
        scalar = apply("EnsureShape", scalar, shape=())
    if scalar.shape.rank:
        raise ValueError(
            f"`serialized` must be a scalar, but has shape {scalar.shape}. Use parse_example."
        )
    return parse_example(scalar, features, example_names, name)


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reads equally long strings as numbers, along a new last axis.

    With `fixed_length`, each string is first cut, or padded with zeros, to that many bytes.
    """
    texts = convert(input_bytes, dtypes.string)
    if fixed_length is not None:
        if operator.index(fixed_length) < 1:
            raise ValueError(f"`fixed_length` must be positive, not {fixed_length}.")
        texts = string_ops.substr(texts + bytes(int(fixed_length)), 0, int(fixed_length))
    return apply(
        "DecodeRaw",
        texts,
        name=name,
        out_type=dtypes.as_dtype(out_type)._number,
        little_endian=bool(little_endian),
    )


def decode_csv(
    records: Any,
    record_defaults: Sequence[Any],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """Splits records into columns, each of the type of its default.

    A default that is an empty vector makes its column required.

    >>> [column.numpy() for column in tf.io.decode_csv('"a,b",', ["", "none"])]
    [b'a,b', b'none']
    """
    columns = [] if select_cols is None else [int(column) for column in select_cols]
    if select_cols is not None and (
        columns != sorted({c for c in columns if c >= 0}) or len(columns) != len(record_defaults)
    ):
        raise ValueError("`select_cols` must rise from 0 or more, one for each default.")
    inputs = [convert(records, dtypes.string), *map(convert, record_defaults)]
    attrs = {
        "field_delim": field_delim,
        "use_quote_delim": bool(use_quote_delim),
        "na_value": na_value,
        "select_cols": columns,
    }
    return list(map(Tensor, _native.apply("DecodeCSV", [x._handle for x in inputs], attrs, name)))


def serialize_tensor(tensor: Any, name: str | None = None) -> Tensor:
    """Returns the bytes of a TensorProto message, as a scalar string."""
    return apply("SerializeTensor", convert(tensor), name=name)


def parse_tensor(serialized: Any, out_type: Any, name: str | None = None) -> Tensor:
    """The reverse of `serialize_tensor`. In a traced function the result's rank is unknown."""
    number = dtypes.as_dtype(out_type)._number
    return apply("ParseTensor", convert(serialized, dtypes.string), name=name, out_type=number)
