"""Turns a shell command from the settings into a command for the runner."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from tfci.engine.command import Command, Ref, Word

_TOKEN = re.compile(r"\{\w+\}|\$\(|.", re.DOTALL)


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


def _variable(placeholder: str) -> str:
    return f"PLACEHOLDER_{placeholder.upper()}"


def with_variables(text: str, placeholders: Mapping[str, object]) -> str:
    """Put a variable in the place of each placeholder, quoted to suit the quotes around it.

    The value never becomes a part of the script, so a path with a blank or a quote stays a path.
    """
    opened: list[str] = []  # The quotes, parentheses and comment that we are in, outermost first.
    pieces = [" "]
    is_escaped = False
    for token in _TOKEN.findall(text):
        inside = opened[-1] if opened else ""
        is_expansion = pieces[-1] == "$" and inside != "'"  # As in ${project}.
        if is_escaped:
            is_escaped = False
        elif token[1:-1] in placeholders and not is_expansion:
            value = f"${{{_variable(token[1:-1])}}}"
            token = {"'": f"'\"{value}\"'", '"': value}.get(inside, f'"{value}"')
        elif token == {"'": "'", '"': '"', "#": "\n", "(": ")"}.get(inside):
            opened.pop()
        elif inside in ("'", "#"):
            pass
        elif token == "\\":
            is_escaped = True
        elif token == "$(":
            opened.append("(")
        elif inside != '"' and (token in "'\"(" or (token == "#" and pieces[-1].isspace())):
            opened.append(token)
        pieces.append(token)
    return "".join(pieces[1:])
