"""Keeps a wheel's Python files in a temporary folder, where ruff reads them too."""

from __future__ import annotations

import importlib.util
import itertools
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tfci.base.errors import MachineError

LARGEST_SOURCE = 16 * 1024**2

_IMPORT = re.compile(
    r"\n([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*"
    r"(\([^()]{0,65536}\)|[^\n\\#;]*(?:\\\n[^\n\\#;]*){0,500})"
)
_NAME = re.compile(r"#.*|\bas\s+\w+|([\w.]+|\*)")


class Mention(NamedTuple):
    """What looks like an import, though it may be a line of a docstring."""

    line: int
    indent: int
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
    """Threads may add to it at once."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="tfci-audit-")
        self._numbers = itertools.count()
        self.folder = Path(self._temporary.name)
        self.of_member: dict[str, Source] = {}

    def __enter__(self) -> Sources:
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()

    def add(self, member: str, data: bytes) -> None:
        # A number for a name: nothing that the archive says becomes a path on this machine.
        file, fault = self.folder / f"{next(self._numbers)}.py", ""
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


def mentions(text: str) -> Iterator[tuple[int, int, str, tuple[str, ...]]]:
    """Yield the fields of each `Mention`, with the module as it is written."""
    text = "\n" + text
    line = counted = 0
    for match in _IMPORT.finditer(text):
        line += text.count("\n", counted, match.start() + 1)
        counted = match.start() + 1
        indent, module, rest = match.groups()
        names = (rest,) if rest.isidentifier() else tuple(filter(None, _NAME.findall(rest)))
        if module:
            yield line, len(indent), module, names
        else:
            yield from ((line, len(indent), name, ()) for name in names)
