"""Splits a module into its top-level statements, so that each can be parsed on its own.

Most of a module is functions and classes, of which the name is mostly enough. And a statement in
newer syntax than this Python's then hides only itself, not the whole file.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_PARSED = 64 * 1024
"""A syntax tree takes hundreds of times the memory of its text."""

# The parser warns of such things as invalid escapes. `catch_warnings` would not be thread-safe.
_FILE_NAME = "<audited>"
warnings.filterwarnings("ignore", module=_FILE_NAME)

_START = r"(?=[^\W\d]|[@(\[])(?!(?:else|elif|except|finally)\b)"
# Strings and comments are passed over whole. No branch can fail once it has begun, and the count
# of repeats is bounded, so time is linear and memory is small whatever the text holds.
_UP_TO_A_START = re.compile(
    r"""(?: [^"'\#\n\\]+ | \\.? | \#[^\n]*"""
    r'''  | """ [^"\\]* (?: (?: \\.? | "(?!"") ) [^"\\]* )* (?:""")? '''
    r"""  | ''' [^'\\]* (?: (?: \\.? | '(?!'') ) [^'\\]* )* (?:''')? """
    r"""  | " [^"\\\n]* (?: \\.? [^"\\\n]* )* "? """
    r"""  | ' [^'\\\n]* (?: \\.? [^'\\\n]* )* '? """
    rf"   | \n (?! {_START} ) ){{0,1000}}"
    rf"   (?P<start> \n {_START} )?",
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(r"(?:async\s+def|def|class|type)\s+(\w+)")
_ASSIGNMENT = re.compile(r"(\w+)\s*[:=]")


class Statement(NamedTuple):
    line: int
    text: str

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n", 0, -1)

    @property
    def defines(self) -> str:
        """The name that it binds, if it is a function, a class or a long table."""
        match = _DEFINITION.match(self.text)
        if not match and len(self.text) > LONGEST_PARSED:
            match = _ASSIGNMENT.match(self.text)
        return match[1] if match else ""

    def parse(self) -> list[ast.stmt] | None:
        """Return None if this Python cannot. The nodes count their lines from the statement."""
        if len(self.text) > LONGEST_PARSED:
            return None
        try:
            return ast.parse(self.text, _FILE_NAME).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def split(source: str) -> Iterator[Statement]:
    """A decorator is left out. A line that starts unindented within brackets splits falsely."""
    source = source.replace("\f", "")  # A form feed may stand before a statement.
    start, line = 0, 1
    for match in _UP_TO_A_START.finditer(source):
        if match["start"] or match.end() == len(source):
            text = source[start : match.end()]
            if text and not text.startswith("@"):
                yield Statement(line, text)
            start, line = match.end(), line + text.count("\n")
