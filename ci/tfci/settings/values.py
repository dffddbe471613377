"""What each kind of setting may hold, and how it is read."""

from __future__ import annotations

import re
import shlex

from tfci.base.errors import UsageError, did_you_mean
from tfci.base.sizes import parse_size
from tfci.platforms.capabilities import architectures
from tfci.settings.variables import Variable

_SECONDS = {"s": 1, "m": 60, "h": 3600}
_PATTERNS = {
    "number": (r"[0-9]{1,9}", "a whole number", "4"),
    "duration": (r"[1-9][0-9]{0,5}[smh]", "a duration", "90s, 20m or 3h"),
    "python": (r"3\.[0-9]{1,2}", "a Python version", "3.12"),
    "platform": (
        r"(manylinux(1|2010|2014|_2_[0-9]+)|musllinux_1_[0-9]+|linux|macosx_[0-9]+_[0-9]+)_[a-z][a-z0-9_]+",
        "a Linux or macOS platform tag",
        "manylinux2014_x86_64",
    ),
    "suffix": (
        r"((a|b|rc)[0-9]+)?(\.post[0-9]+)?(\.dev[0-9]+)?(\+[a-z0-9]+(\.[a-z0-9]+)*)?",
        "a version suffix in normal form",
        "rc1, .post1 or .dev20260131",
    ),
    "modules": (r"\s*([^\W\d]\w*(\.[^\W\d]\w*)*(\s+|$))*", "a list of modules", "pkg pkg.core"),
}
# Quotes and escapes that shlex understands, or else the $'...' that bash's `printf %q` may write.
_QUOTING = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$'((?:[^'\\]|\\.)*)'""", re.DOTALL)


def check(variable: Variable, value: str) -> None:
    """Raise `UsageError`, without the place, if `variable` cannot hold `value`."""
    kind = variable.kind
    if not value:
        return
    if kind in ("switch", "gate") and value not in ("0", "1"):
        off = value.strip().lower() in ("false", "no", "off", "n", "0")
        raise UsageError(
            f"{value!r} is not a switch.",
            hint=f"Write {variable.name}={0 if off else 1}. A switch is 1 (on), or 0 or empty (off).",
        )
    if kind in _PATTERNS and not re.fullmatch(_PATTERNS[kind][0], value):
        _, what, example = _PATTERNS[kind]
        raise UsageError(f"{value!r} is not {what}.", hint=f"Write it like {example}.")
    if kind == "choice" and value not in variable.choices:
        choices = f"Choose from {', '.join(variable.choices)}."
        raise UsageError(
            f"{value!r} is not a choice.",
            hint=did_you_mean(value, variable.choices, otherwise=choices),
        )
    if kind == "size":
        parse_size(value)
    elif kind == "capabilities":
        architectures(value)
    elif kind == "words":
        split_words(value)
    elif kind == "growth":
        from tfci.audit.size import parse_growth

        parse_growth(value)
    elif kind == "rules":
        from tfci.audit.rules import RULES

        for rule in set(value.split()) - RULES.keys():
            listed = f"The rules are {', '.join(RULES)}."
            raise UsageError(
                f"{rule!r} is not an audit rule.", hint=did_you_mean(rule, RULES, otherwise=listed)
            )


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


def parse_duration(text: str) -> int:
    return int(text[:-1]) * _SECONDS[text[-1]]
