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


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Joins the strings along one axis, several, or by default all."""
    texts = _text(inputs)
    if axis is None:  # The op takes first the axis that is to change fastest.
        axes = apply("Range", apply("Rank", texts) - 1, convert(-1), convert(-1))
    else:
        axes = convert(axis, dtypes.int32)
    return apply(
        "ReduceJoin", texts, axes, name=name, keep_dims=bool(keepdims), separator=separator
    )


def _are_fixed(*values: Any) -> bool:
    return all(isinstance(value, (str, bytes)) for value in values)


@overloadable
def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Tensor:
    """Returns whether a regular expression, in RE2's syntax, matches all of each string."""
    if _are_fixed(pattern):
        return apply("StaticRegexFullMatch", _text(input), name=name, pattern=pattern)
    return apply("RegexFullMatch", _text(input), _text(pattern), name=name)


@overloadable
def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Tensor:
    r"""Replaces all matches of a regular expression, or the first. `rewrite` may name groups.

    >>> tf.strings.regex_replace("to be", r"(\w)\w*", r"\1.").numpy()
    b't. b.'
    """
    texts, attrs = _text(input), {"replace_global": bool(replace_global)}
    if _are_fixed(pattern, rewrite):
        return apply(
            "StaticRegexReplace", texts, name=name, pattern=pattern, rewrite=rewrite, **attrs
        )
    return apply("RegexReplace", texts, _text(pattern), _text(rewrite), name=name, **attrs)


@overloadable
def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Hashes each string to a number below `num_buckets`, the same as TensorFlow does."""
    return apply("StringToHashBucketFast", _text(input), name=name, num_buckets=int(num_buckets))


@overloadable
def to_hash_bucket(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Like `to_hash_bucket_fast`, with an older hash."""
    return apply("StringToHashBucket", _text(input), name=name, num_buckets=int(num_buckets))


@overloadable
def to_hash_bucket_strong(
    input: Any, num_buckets: int, key: Any, name: str | None = None
) -> Tensor:
    """Like `to_hash_bucket_fast`, with a hash that depends on a secret `key` of two integers."""
    count, numbers = int(num_buckets), [int(number) for number in key]
    return apply(
        "StringToHashBucketStrong", _text(input), name=name, num_buckets=count, key=numbers
    )


def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Returns `template` with a tensor, written as by `tf.print`, in the place of each placeholder.

    >>> tf.strings.format("x = {}", tf.range(3)).numpy()
    b'x = [0 1 2]'
    """
    tensors = [convert(x) for x in (inputs if isinstance(inputs, (list, tuple)) else [inputs])]
    if template.count(placeholder) != len(tensors):
        raise ValueError(f"The template {template!r} must have {len(tensors)} placeholders.")
    attrs: dict[str, Any] = {
        "template": template,
        "placeholder": placeholder,
        "summarize": summarize,
    }
    return apply("StringFormat", *tensors, name=name, **attrs)
