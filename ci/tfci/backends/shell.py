"""Turns a shell command from the settings into a command for the runner."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfci.backends.shell_lists import stop_after_failed_lists
from tfci.engine.command import Command, Ref, Word

_TOKEN = re.compile(r"\{\w+\}|\$\(|.", re.DOTALL)
_CLOSES = {"'": "'", '"': '"', "`": "`", "#": "\n", "(": ")", "$(": ")", "{": "}"}


def shell_command(
    text: str,
    placeholders: Mapping[str, Word],
    *,
    cwd: Path | Ref,
    env: Mapping[str, Word],
    assignments: str = "",
) -> Command:
    """Return the command that runs `text` in bash, where the failure of any part is its failure.

    Each `{name}` of `placeholders` stands for its value, as one word. `assignments`, such as
    `CFLAGS="$CFLAGS -O2"`, are exported first.
    """
    script = with_variables(text, placeholders)
    if assignments.strip():
        script = f"set -a\n{with_variables(assignments, placeholders)}\nset +a\n{script}"
    values = {_variable(name): value for name, value in placeholders.items()}
    argv = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script]
    return Command(argv, cwd=cwd, env={**env, **values})


def with_every_failure(text: str) -> str:
    """Return a command for `shell_command` in which `a && b; c` also fails if `a` does.

    That suits tests. A build's hook may rely on `[ -f x ] && b` to go on.
    """
    return stop_after_failed_lists(text, _bare(text))


def _variable(placeholder: str) -> str:
    return f"PLACEHOLDER_{placeholder.upper()}"


def with_variables(text: str, placeholders: Mapping[str, object]) -> str:
    """Put a variable in the place of each placeholder, quoted to suit the quotes around it.

    The value never becomes a part of the script, so a path with a blank or a quote stays a path.
    """
    pieces = [""]
    for token, opened in _scan(text):
        inside = opened[-1] if opened else ""
        is_expansion = pieces[-1] == "$" and inside != "'"  # As in ${project}.
        if token[1:-1] in placeholders and not is_expansion and inside != "\\":
            value = f"${{{_variable(token[1:-1])}}}"
            token = {"'": f"'\"{value}\"'", '"': value}.get(inside, f'"{value}"')
        pieces.append(token)
    return "".join(pieces)


def _scan(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each token with the quotes, parentheses, comment and escape that it is in or opens."""
    opened: list[str] = []  # The outermost comes first.
    previous = " "
    for token in _TOKEN.findall(text):
        inside, before = opened[-1] if opened else "", list(opened)
        if inside == "\\" or token == _CLOSES.get(inside):
            opened.pop()
        elif inside in ("'", "#"):
            pass
        elif (
            token in ("\\", "$(", "`")
            or (token == "{" and previous == "$")
            or (inside != '"' and (token in "'\"(" or (token == "#" and previous.isspace())))
        ):
            opened.append(token)
        yield token, max(before, list(opened), key=len)
        previous = token


def _bare(script: str) -> str:
    """Return the script's syntax alone: what is quoted becomes letters, and a comment blanks."""
    pieces = []
    for token, opened in _scan(script):
        outermost = next((each for each in opened if each != "("), "")
        if outermost == "#":
            pieces.append(token if token == "\n" else " " * len(token))
        elif outermost == "\\" and token == "\n":  # The line goes on.
            pieces[-1:] = ["  "]
        else:
            pieces.append("x" * len(token) if outermost else token)
    return "".join(pieces)
