"""tf.strings. Each function works element by element."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import dtypes
from tensorflow.python.framework.overloads import overloadable
from tensorflow.python.framework.tensor import Tensor, apply, convert, convert_together


def _text(value: Any) -> Tensor:
    return convert(value, dtypes.string)


@overloadable
def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Tensor:
    """Reads numbers.

    >>> tf.strings.to_number(["1.5", " -2 "]).numpy().tolist()
    [1.5, -2.0]
    """
    number = dtypes.as_dtype(out_type)._number
    return apply("StringToNumber", _text(input), name=name, out_type=number)


@overloadable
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


@overloadable
def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Counts bytes, or with the unit "UTF8_CHAR" characters."""
    return apply("StringLength", _text(input), name=name, unit=unit)


@overloadable
def strip(input: Any, name: str | None = None) -> Tensor:
    """Removes the ASCII whitespace at both ends."""
    return apply("StringStrip", _text(input), name=name)


@overloadable
def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII letters to lower case."""
    return apply("StringLower", _text(input), name=name, encoding=encoding)


@overloadable
def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Turns ASCII letters to upper case."""
    return apply("StringUpper", _text(input), name=name, encoding=encoding)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Tensor:
    """Returns up to `len` units from `pos` on. A negative `pos` counts from the end."""
    return apply("Substr", _text(input), *convert_together([pos, len]), name=name, unit=unit)
