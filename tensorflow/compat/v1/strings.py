"""Text."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.strings": "as_string join lower strip upper",
        "tensorflow.python.v1.parsing": "length split substr to_number",
    },
)
