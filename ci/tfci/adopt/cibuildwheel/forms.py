"""The forms that a key's value can take. Each turns a string, list or table into one text."""

from __future__ import annotations

import functools
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.DOTALL)
_LOOSER_THAN_AND = re.compile(r"[;#\n]|\|\||(?<![&<>|])&(?![&>])")


class WrongForm(Exception):
    """The value is not of the form that its key takes."""


@dataclass(frozen=True)
class Form:
    what: str
    """For a message: "it must be ..."."""
    to_text: Callable[[object], str]
    join: Callable[[str, str], str]
    """Puts two texts together, for `inherit`. Neither is empty."""


def _text(value: object) -> str:
    # A NUL can be in no command or variable.
    if not isinstance(value, str | int) or "\0" in str(value):
        raise WrongForm
    return str(value)


def _strings(value: object) -> list[str]:
    """A lone string counts as a list of one."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise WrongForm
    return [_text(item) for item in items]


def _split(value: object) -> list[str]:
    if not isinstance(value, str):
        raise WrongForm
    try:
        return shlex.split(_text(value))
    except ValueError as error:
        raise WrongForm from error


def _commands(value: object) -> str:
    commands = [command.strip() for command in _strings(value) if command.strip()]
    return functools.reduce(_join_commands, commands) if commands else ""


def _join_commands(first: str, second: str) -> str:
    """cibuildwheel always writes `&&`, but in `a && b; c` the failure of `a` would be lost."""
    if any(_LOOSER_THAN_AND.search(_QUOTED.sub("", command)) for command in (first, second)):
        return f"{first}\n(exit $?)\n{second}"  # With -e, that ends the shell after any failure.
    return f"{first} && {second}"


def _names(value: object) -> str:
    return " ".join(" ".join(_strings(value)).split())


def _extras(value: object) -> str:
    return " ".join(_names(value).replace(",", " ").split())


def _words(value: object) -> str:
    """An item of a list is one word, even if it holds blanks."""
    return shlex.join(_strings(value) if isinstance(value, list) else _split(value))


def _assignments(value: object) -> str:
    if isinstance(value, str):
        return _text(value).strip()
    if not isinstance(value, dict) or not all(n.isidentifier() and n.isascii() for n in value):
        raise WrongForm
    # Double quotes, because a value may use $PATH or $(a command).
    return " ".join(f'{name}="{_text(text)}"' for name, text in value.items())


def _settings(value: object) -> str:
    if not isinstance(value, dict):
        return shlex.join(word if "=" in word else f"{word}=" for word in _split(value))
    words = []
    for key, given in value.items():
        items = given if isinstance(given, list) else [given]
        words += [f"{_text(key)}={_text(item)}" for item in items]
    return shlex.join(words)


def _join_settings(first: str, second: str) -> str:
    """A key of the second takes the place of that key in the first."""
    later = shlex.split(second)
    replaced = {word.partition("=")[0] for word in later}
    kept = [word for word in shlex.split(first) if word.partition("=")[0] not in replaced]
    return shlex.join([*kept, *later])


_with_blank = "{} {}".format

COMMANDS = Form("a command, or a list of commands", _commands, _join_commands)
NAMES = Form("a string, or a list of strings", _names, _with_blank)
EXTRAS = Form("a string, or a list of strings", _extras, _with_blank)
WORDS = Form("a string whose quotes are closed, or a list of strings", _words, _with_blank)
ASSIGNMENTS = Form("a string, or a table of variables' names and values", _assignments, _with_blank)
SETTINGS = Form("a string of KEY=VALUE, or a table of strings or lists", _settings, _join_settings)
