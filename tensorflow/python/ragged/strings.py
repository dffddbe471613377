"""Splitting strings and joining neighbours, which give rows of different lengths."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert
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
    separator = convert("" if sep is None else sep, dtypes.string)
    return _split(input, "StringSplitV2", separator, name, maxsplit=maxsplit)


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Splits each string into its bytes, along a new ragged axis."""
    return _split(input, "StringSplit", convert(""), name)


def _split(input: Any, op: str, separator: Tensor, name: str | None, **attrs: Any) -> Any:
    if isinstance(input, RaggedTensor):
        inner = _split(input.flat_values, op, separator, name, **attrs)
        return input.with_flat_values(inner.with_row_splits_dtype(input.row_splits.dtype))
    texts = convert(input, dtypes.string)
    if texts.ndim is not None and texts.ndim > 1:
        return _split(RaggedTensor.from_tensor(texts), op, separator, name, **attrs)
    # A string of unknown rank must turn out to be a scalar.
    vector = texts if texts.ndim else apply("EnsureShape", texts, shape=())[None]
    indices, words, _ = array_ops.apply_all(op, vector, separator, name=name, **attrs)
    if not texts.ndim:
        return words
    nrows = partition.length(vector, dtypes.int64)
    return RaggedTensor.from_value_rowids(words, indices[:, 0], nrows, validate=False)


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    """Joins each run of so many neighbours along the last axis, for one width or several.

    >>> tf.strings.ngrams(["a", "b", "c"], 2).numpy().tolist()
    [b'a b', b'b c']
    """
    widths = list(ngram_width) if isinstance(ngram_width, (list, tuple)) else [ngram_width]
    pads = pad_values if isinstance(pad_values, (list, tuple)) else [pad_values or ""] * 2
    if not all(isinstance(pad, (str, bytes)) for pad in pads):
        raise TypeError("`pad_values` must be a string, or a pair of strings.")
    if padding_width is not None and (pad_values is None or padding_width < 1):
        raise ValueError("`padding_width` must be positive, and needs `pad_values`.")
    if any(width < 1 for width in widths):
        raise ValueError(f"The widths of n-grams must be positive, not {widths}.")

    def of_rows(rows: RaggedTensor) -> RaggedTensor:
        if isinstance(rows.values, RaggedTensor):
            return rows.with_values(of_rows(rows.values))
        if rows.values.ndim != 1:
            return rows.with_values(of_dense(rows.values))
        values, splits = array_ops.apply_all(
            "StringNGrams",
            rows.values,
            rows.row_splits,
            name=name,
            separator=separator,
            ngram_widths=widths,
            left_pad=pads[0],
            right_pad=pads[1],
            pad_width=0 if pad_values is None else padding_width or -1,
            preserve_short_sequences=bool(preserve_short_sequences),
        )
        return RaggedTensor.from_row_splits(values, splits, validate=False)

    def of_dense(texts: Tensor) -> Any:
        rank = array_ops.known_rank(texts, "tf.strings.ngrams")
        if rank == 0:
            raise ValueError("The data for n-grams must have at least one axis.")
        rows = of_rows(RaggedTensor.from_tensor(texts[None], ragged_rank=rank))
        return rows.to_tensor()[0]

    return (
        of_rows(data) if isinstance(data, RaggedTensor) else of_dense(convert(data, dtypes.string))
    )
