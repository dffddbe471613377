"""Parsing, and strings."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, convert
from tensorflow.python.io import parsing
from tensorflow.python.ops import array_ops, string_ops
from tensorflow.python.ops.sparse_ops import SparseTensor
from tensorflow.python.ragged import strings
from tensorflow.python.ragged.ragged_tensor import RaggedTensor
from tensorflow.python.v1.arguments import needed


def parse_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    """Like `tf.io.parse_example`, with `name` third."""
    return parsing.parse_example(serialized, features, example_names, name)


def parse_single_example(
    serialized: Any, features: Any, name: str | None = None, example_names: Any = None
) -> dict[str, Any]:
    """Like `tf.io.parse_single_example`, with `name` third."""
    return parsing.parse_single_example(serialized, features, example_names, name)


def decode_csv(
    records: Any,
    record_defaults: Any,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Any = None,
) -> list[Tensor]:
    """Like `tf.io.decode_csv`, with `name` before `na_value`."""
    options = field_delim, use_quote_delim, na_value, select_cols
    return parsing.decode_csv(records, record_defaults, *options, name)


def decode_raw(
    input_bytes: Any = None,
    out_type: Any = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: Any = None,
) -> Tensor:
    """Like `tf.io.decode_raw`. `bytes` is the older name of `input_bytes`."""
    given = needed(input_bytes=input_bytes, bytes=bytes)
    return parsing.decode_raw(given, needed(out_type=out_type), little_endian, name=name)


def to_number(
    string_tensor: Any = None,
    out_type: Any = dtypes.float32,
    name: str | None = None,
    input: Any = None,
) -> Tensor:
    """Like `tf.strings.to_number`. `string_tensor` is the older name of `input`."""
    return string_ops.to_number(needed(string_tensor=string_tensor, input=input), out_type, name)


def length(input: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Like `tf.strings.length`, with `name` second."""
    return string_ops.length(input, unit, name)


def substr(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Like `tf.strings.substr`, with `name` before `unit`."""
    return string_ops.substr(input, pos, len, unit, name)


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    """Splits a vector of strings, or one, into a sparse matrix with a row for each, or a ragged one."""
    if result_type == "RaggedTensor":
        given = needed(input=input, source=source)
        is_scalar = not isinstance(given, RaggedTensor) and convert(given).ndim == 0
        return strings.split([given] if is_scalar else given, sep, maxsplit, name)
    if result_type != "SparseTensor":
        raise ValueError(
            f"`result_type` must be SparseTensor or RaggedTensor, not {result_type!r}."
        )
    texts = convert(needed(input=input, source=source), dtypes.string)
    if texts.ndim == 0:
        texts = array_ops.expand_dims(texts, 0)
    if texts.ndim not in (1, None):
        raise NotImplementedError("strings.split: an `input` of several axes is not supported.")
    separator = convert("" if sep is None else sep, dtypes.string)
    parts = array_ops.apply_all("StringSplitV2", texts, separator, name=name, maxsplit=maxsplit)
    return SparseTensor(*parts)
