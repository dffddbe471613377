"""Closes a gap in bash's `-e`, which goes on after `a && b; c` although `a` has failed."""

from __future__ import annotations

import re
from dataclasses import dataclass

_WORD = re.compile(r"&&|\|\||;;&?|;&|<<<|<<-?|[<>]&|[;\n()|&]|[^\s;()|&<>]+")
_OPENS = {
    "if": "fi",
    "case": "esac",
    "{": "}",
    "[[": "]]",
    **dict.fromkeys(["for", "select", "until", "while"], "done"),
}
_BEFORE_COMMAND = {
    *("&&", "||", "|", "&", ";", ";;", "(", ")", "{", "!", "\n"),
    *("if", "then", "elif", "else", "while", "until", "do", "time"),
}
_STOP_IF_FAILED = " (exit $?);"


@dataclass
class _Block:
    end: str
    is_expression: bool = False
    """Whether it is `[[ ]]` or `(( ))`, where `&&` joins no commands."""
    has_and: bool = False


def stop_after_failed_lists(script: str, bare: str) -> str:
    """Follow each list that has `&&` with a command that repeats its status, which `-e` heeds.

    `bare` is the script with letters in the place of what is quoted, and blanks for comments.
    """
    blocks, previous, position = [_Block("")], "\n", 0
    cuts: list[int] = []
    documents: list[str] = []
    while match := _WORD.search(bare, position):
        word, position = match[0], match.end()
        if word == "\n":
            for end in documents:  # Here-documents are text.
                found = re.compile(rf"^\t*{re.escape(end)}\n", re.MULTILINE).search(
                    script, position
                )
                position = found.end() if found else len(script)
            documents.clear()
            if previous in ("&&", "||", "|"):
                continue
        starts_command = previous in _BEFORE_COMMAND
        if previous in ("<<", "<<-") and not blocks[-1].is_expression:
            documents.append(re.sub(r"""['"\\]""", "", script[match.start() : match.end()]))
        elif word == "(" or (starts_command and word in _OPENS):
            is_expression = word == "[[" or bare[: match.end()].endswith("((")
            blocks.append(_Block(_OPENS.get(word, ")"), is_expression or blocks[-1].is_expression))
        elif word == blocks[-1].end and (starts_command or word in (")", "]]")):
            blocks.pop()
        elif word == "&&" and not blocks[-1].is_expression:
            blocks[-1].has_and = True
        elif word[0] in ";\n&":
            if blocks[-1].has_and and word in ";\n" and script[position:].strip():
                cuts.append(position)
            blocks[-1].has_and = False
        previous = word
    for cut in reversed(cuts):
        script = f"{script[:cut]}{_STOP_IF_FAILED}{script[cut:]}"
    return script
