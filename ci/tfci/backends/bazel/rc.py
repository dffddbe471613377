"""Reads Bazel's rc files, to tell which options they give and from where."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Line:
    file: Path
    command: str
    config: str
    """Empty for a line that always applies."""
    words: tuple[str, ...]


def read_all(root: Path, home: Path, startup_args: Sequence[str]) -> list[Line]:
    """Return the lines of the workspace's file, the home folder's, and those that are named."""
    words = " ".join(map(shlex.quote, startup_args)).replace("--bazelrc ", "--bazelrc=")
    named = [w.partition("=")[2] for w in shlex.split(words) if w.startswith("--bazelrc=")]
    files = [root / ".bazelrc", home / ".bazelrc", *(root / name for name in named)]
    seen: set[Path] = set()
    return [line for file in files for line in _read(file, root, seen)]


def _read(file: Path, root: Path, seen: set[Path]) -> Iterator[Line]:
    file = Path(os.path.normpath(file))
    if file in seen or not file.is_file():
        return
    seen.add(file)
    text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
    for line in text.replace("\\\n", "").splitlines():
        first, *words = _split(line) or [""]
        if re.fullmatch(r"(try-)?import(-if-bazel-version)?", first) and words:
            yield from _read(root / words[-1].removeprefix("%workspace%/"), root, seen)
        elif words:
            command, _, config = first.partition(":")
            yield Line(file, command, config, tuple(words))


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line, comments=True)
    except ValueError:  # Bazel lets the end of the line close a quote.
        return line.split()


def options(words: Sequence[str]) -> list[str]:
    """Return each option as one word, `--name=value`. A target stays as it is."""
    joined: list[str] = []
    for word in words:
        last = joined[-1] if joined else ""
        wants_value = bool(re.fullmatch(r"--[\w-]+|-[cj]", last))
        if wants_value and (not re.match(r"-|//|@|:", word) or _takes_options(last)):
            joined[-1] = f"{last}={word}"
        elif word != "--":
            joined.append(word)
    return joined


def _takes_options(name: str) -> bool:
    return name.endswith(("opt", "_arg", "_filter", "_filters"))


def expanded(option: str, lines: Sequence[Line], *, within: Sequence[str] = ()) -> Iterator[str]:
    """Yield the option, or for a `--config` all the options that it stands for."""
    name, _, config = option.partition("=")
    if name != "--config":
        yield option
    elif config not in within:
        for line in lines:
            if line.config == config and applies(line):
                for each in options(line.words):
                    yield from expanded(each, lines, within=[*within, config])


def applies(line: Line) -> bool:
    """Whether `bazel build` or `bazel test` reads the line."""
    return line.command in ("common", "always", "build", "test", "startup")
