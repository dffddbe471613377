"""Splitting strings, which gives rows of different lengths."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import apply, convert
from tensorflow.python.ops import array_ops
from tensorflow.python.ragged import partition
from tensorflow.python.ragged.ragged_tensor import RaggedTensor


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Splits each string at `sep`, or else at whitespace, along a new ragged axis.

    One string gives a plain vector.

    >>> tf.strings.split("images/cat/1.jpg", "/")[-2].numpy()
    b'cat'
    >>> tf.strings.split(["a b", "c"])
    <tf.RaggedTensor [[b'a', b'b'], [b'c']]>
    """
    if isinstance(input, RaggedTensor):
        inner = split(input.flat_values, sep, maxsplit, name)
        return input.with_flat_values(inner.with_row_splits_dtype(input.row_splits.dtype))
    texts = convert(input, dtypes.string)
    if texts.ndim is not None and texts.ndim > 1:
        return split(RaggedTensor.from_tensor(texts), sep, maxsplit, name)
    # A string of unknown rank must turn out to be a scalar.
    vector = texts if texts.ndim else apply("EnsureShape", texts, shape=())[None]
    separator = convert("" if sep is None else sep, dtypes.string)
    indices, words, _ = array_ops.apply_all(
        "StringSplitV2", vector, separator, name=name, maxsplit=maxsplit
    )
    if not texts.ndim:
        return words
    nrows = partition.length(vector, dtypes.int64)
    return RaggedTensor.from_value_rowids(words, indices[:, 0], nrows, validate=False)
