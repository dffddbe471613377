"""Arguments that TensorFlow 1 knows by two names."""

from __future__ import annotations

from typing import Any


def either(**spellings: Any) -> Any:
    """Returns the one of the keywords that is not None, or None. Two of them are an error."""
    given = [name for name, value in spellings.items() if value is not None]
    if len(given) > 1:
        raise ValueError(f"`{given[0]}` and `{given[1]}` are one argument. Pass only one of them.")
    return spellings[given[0]] if given else None


def needed(**spellings: Any) -> Any:
    """Like `either`, for an argument that cannot be left out."""
    value = either(**spellings)
    if value is None:
        raise ValueError(f"The argument {' or '.join(f'`{x}`' for x in spellings)} is missing.")
    return value
