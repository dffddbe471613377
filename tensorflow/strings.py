"""Text."""

from tensorflow.python.ops.string_ops import (
    as_string,
    join,
    length,
    lower,
    split,
    strip,
    substr,
    to_number,
    upper,
)

__all__ = ["as_string", "join", "length", "lower", "split", "strip", "substr", "to_number", "upper"]
