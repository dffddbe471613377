"""Splits a setting into words, as a shell would."""

from __future__ import annotations

import re
import shlex

from tfci.base.errors import UsageError

# Quotes and escapes that shlex understands, or else the $'...' that bash's `printf %q` may write.
_QUOTING = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$'((?:[^'\\]|\\.)*)'""", re.DOTALL)


def split_words(text: str) -> list[str]:
    """Split at white space, honouring the shell's quotes, and expanding nothing."""
    try:
        return shlex.split(_QUOTING.sub(_plain_quotes, text))
    except ValueError as error:
        raise UsageError(
            f"cannot split {text!r} into words: {str(error).lower()}.",
            hint="Close the quote, or put a backslash before it.",
        ) from error


def _plain_quotes(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]
    escaped = match[1].replace(r"\E", r"\033").encode(errors="surrogateescape")
    raw = escaped.decode("unicode_escape").encode("latin-1")
    return shlex.quote(raw.decode(errors="surrogateescape"))
