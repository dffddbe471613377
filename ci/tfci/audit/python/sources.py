"""Keeps a wheel's Python files in a temporary folder, where ruff reads them too."""

from __future__ import annotations

import importlib.util
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tfci.base.errors import MachineError

# An import, or the unindented line that opens a block.
_IMPORT_OR_BLOCK = re.compile(
    r"\n(?:([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*"
    r"(\([^()]{0,65536}\)|[^\n\\#;]*(?:\\\n[^\n\\#;]*){0,500})"
    r"|(def|class|async|except|if [\w.]*TYPE_CHECKING:)|(?:if|el(?:if|se)|try|finally)\b)"
)
_NAME = re.compile(r"#.*|\bas[\s\\]+\w+|([\w.]+|\*)")


class Mention(NamedTuple):
    """What looks like an import, though it may be a line of a docstring."""

    line: int
    is_indented: bool
    may_run: bool
    """False in a function, a class or a handler, and under TYPE_CHECKING."""
    module: str
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Source:
    file: Path
    fault: str = ""
    """Why Python cannot decode it. The file is then empty."""

    def text(self) -> str:
        return self.file.read_bytes().decode()


class Sources:
    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="tfci-audit-")
        self._count = 0
        self.folder = Path(self._temporary.name)
        self.of_member: dict[str, Source] = {}

    def close(self) -> None:
        self._temporary.cleanup()

    def add(self, member: str, data: bytes) -> None:
        # A number for a name: nothing that the archive says becomes a path on this machine.
        self._count += 1
        file, fault = self.folder / f"{self._count}.py", ""
        try:
            data = importlib.util.decode_source(data).encode()
        except (SyntaxError, ValueError, LookupError) as error:
            data, fault = b"", str(error)
        try:
            file.write_bytes(data)
        except OSError as error:
            raise MachineError(
                f"The wheel's Python files cannot be put in a temporary folder: {error.strerror}.",
                hint="Free some space, or set TMPDIR to a folder on a larger disk.",
            ) from error
        self.of_member[member] = Source(file, fault)


def mentions(text: str, absolute: Callable[[str], str]) -> Iterator[Mention]:
    text = "\n" + text
    line = counted = 0
    block_may_run = True
    for match in _IMPORT_OR_BLOCK.finditer(text):
        indent, module, rest, idle_block = match.groups()
        if rest is None:
            block_may_run = not idle_block
            continue
        line += text.count("\n", counted, match.start() + 1)
        counted = match.start() + 1
        may_run = block_may_run or not indent
        names = (rest,) if rest.isidentifier() else tuple(filter(None, _NAME.findall(rest)))
        if module:
            yield Mention(line, bool(indent), may_run, absolute(module), names)
        else:
            yield from (Mention(line, bool(indent), may_run, name, ()) for name in names)
