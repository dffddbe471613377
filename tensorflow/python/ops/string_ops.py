"""tf.strings. Each function works element by element."""

from __future__ import annotations

from typing import Any

from tensorflow.python import _native
from tensorflow.python.framework import dtypes
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together


def _text(value: Any) -> Tensor:
    return convert(value, dtypes.string)


def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Reads numbers.

    >>> tf.strings.to_number(["1.5", " -2 "]).numpy().tolist()
    [1.5, -2.0]
    """
    number = dtypes.as_dtype(out_type)._number
    return apply("StringToNumber", _text(input), name=name, out_type=number)


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Writes numbers as printf does with %f, %e (`scientific`) or %g (`shortest`)."""
    return apply(
        "AsString",
        convert(input),
        name=name,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
    )


def join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """Joins a list of string tensors, which are scalars or of one shape."""
    return apply("StringJoin", *map(_text, inputs), name=name, separator=separator)


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Counts bytes, or with the unit "UTF8_CHAR" characters."""
    return apply("StringLength", _text(input), name=name, unit=unit)


def strip(input: Any, name: str | None = None) -> Tensor:
    """Removes the ASCII whitespace at both ends."""
    return apply("StringStrip", _text(input), name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII letters to lower case."""
    return apply("StringLower", _text(input), name=name, encoding=encoding)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII letters to upper case."""
    return apply("StringUpper", _text(input), name=name, encoding=encoding)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Returns up to `len` units from `pos` on. A negative `pos` counts from the end."""
    return apply("Substr", _text(input), *convert_together([pos, len]), name=name, unit=unit)


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Tensor:
    """Splits one string into a vector, at `sep` or else at whitespace.

    >>> tf.strings.split("images/cat/1.jpg", "/")[-2].numpy()
    b'cat'
    """
    text = _text(input)
    if text.shape.rank:
        raise NotImplementedError(
            "strings.split takes only a scalar `input`, as there is no RaggedTensor. "
            "Split before you batch."
        )
    one = apply("Reshape", apply("EnsureShape", text, shape=()), convert([1]))
    inputs = [one._handle, _text("" if sep is None else sep)._handle]
    return Tensor(_native.apply("StringSplitV2", inputs, {"maxsplit": maxsplit}, name)[1])
