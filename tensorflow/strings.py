"""Text."""

from tensorflow.python.ops.string_ops import (
    as_string,
    join,
    length,
    lower,
    strip,
    substr,
    to_number,
    upper,
)
from tensorflow.python.ragged.strings import split

__all__ = ["as_string", "join", "length", "lower", "split", "strip", "substr", "to_number", "upper"]
