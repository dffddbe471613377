"""Finds the secrets that a run can know: in its variables, its arguments and the files they name."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tfci.base.errors import UsageError
from tfci.base.secret_search import Search, lenient_words
from tfci.settings import variables as v
from tfci.settings.words import split_words

_ASSIGNMENTS = (v.Build.environment, v.WheelTests.environment)
_LONGEST_FILE = 1 << 20


def find_secrets(
    root: Path, environ: Mapping[str, str], final: Mapping[str, str], arguments: Sequence[str]
) -> Search:
    """`final` has the settings, and all else that the env files have made of `environ`."""
    search = Search({**environ, **final})
    for name, value in environ.items():  # An env file may have put another value in its place.
        search.variable(name, value)
    search.words(arguments)

    def words(name: str) -> list[str]:
        with contextlib.suppress(UsageError):  # That error is reported, masked, a little later.
            return split_words(final[name])
        return lenient_words(final[name])

    for name, variable in v.VARIABLES.items():
        if variable.kind == "secret":
            search.certain.add(final[name])
        elif variable.kind == "words":
            search.words(words(name))

    handed = words(v.General.pass_env.name)
    for variable in _ASSIGNMENTS:
        handed += words(variable.name)
    for path in _named_files("--env-file", words(v.Container.args.name), root):
        handed += [line.strip() for line in _lines(path)]
    for assignment in handed:
        search.handed(assignment)

    startup = [*words(v.Bazel.startup_args.name), *arguments]
    rc_files = [root / ".bazelrc", *_named_files("--bazelrc", startup, root)]
    for line in _rc_lines(rc_files, root):
        search.text(line)
    search.likely = {value for value in search.likely if not _is_of_project(value, root)}
    return search


def _is_of_project(name: str, root: Path) -> bool:
    """The name of the project or of a package is in every log, and in the wheel's own name."""
    return name == root.name or any(
        os.path.exists(folder / name) for folder in (root, root / "src")
    )


def _named_files(option: str, words: Sequence[str], root: Path) -> Iterator[Path]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, has_value, value = word.partition("=")
        if name == option:
            yield root / os.path.expanduser(value if has_value else following)


def _rc_lines(files: Iterable[Path], root: Path) -> Iterator[str]:
    """Yield the lines of Bazel's rc files, and of those that they import, whatever their config."""
    pending, seen = list(files), set()
    while pending:
        path = Path(os.path.realpath(pending.pop()))
        if path in seen:
            continue
        seen.add(path)
        for line in _lines(path):
            words = lenient_words(line)
            if words[1:] and words[0] in ("import", "try-import"):
                pending.append(root / words[1].replace("%workspace%", str(root)))
            else:
                yield line


def _lines(path: Path) -> list[str]:
    """Leave out comments. Whoever really needs the file says so if it cannot be read."""
    text = ""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
                text = stream.read(_LONGEST_FILE).replace("\0", "")
    lines = text.replace("\\\n", "").split("\n")
    return [re.sub(r"""(^\s*#.*|\s#[^'"]*)$""", "", line) for line in lines]
