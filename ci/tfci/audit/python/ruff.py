"""Asks ruff which files a given Python would refuse. It knows the grammar of each version."""

from __future__ import annotations

import functools
import importlib.util
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfci.audit.python.targets import Python
from tfci.base import cancel
from tfci.base.errors import MachineError
from tfci.base.process import last_lines

OLDEST: Python = (3, 7)
"""The oldest Python whose grammar ruff knows."""

# What compile() refuses though it parses, and annotations that an old Python cannot evaluate.
_RULES = "F404,F407,F701,F702,F706,F707,FA102"
_LINE = re.compile(r"(\d+\.py):(\d+):\d+: (?:invalid-syntax:|F\d+|(FA102)) (.*)")
_ADDED = re.compile(r" on Python 3\.\d+ \(syntax was added in Python 3\.(\d+)\)")
_KEPT_OF_A_FILE = 50


class Complaint(NamedTuple):
    line: int
    text: str
    needs: Python | None = None
    """The Python from which the code is valid, or None if it never is."""
    is_annotation: bool = False


def complaints(folder: Path, python: Python) -> dict[str, list[Complaint] | None]:
    """Check a folder of files named NUMBER.py. A file gets None if ruff cannot read it."""
    found = _run(folder, ["."], python)
    if found is not None:
        return dict(found)
    return _around_crashes(folder, sorted(path.name for path in folder.iterdir()), python)


def _around_crashes(
    folder: Path, files: Sequence[str], python: Python
) -> dict[str, list[Complaint] | None]:
    """An expression of a hundred thousand terms overflows ruff's stack. Halving finds its file."""
    found = _run(folder, files, python) if len(files) <= 4096 else None
    if found is not None:
        return dict(found)
    if len(files) <= 1:
        return dict.fromkeys(files)
    halves = files[: len(files) // 2], files[len(files) // 2 :]
    return _around_crashes(folder, halves[0], python) | _around_crashes(folder, halves[1], python)


def _run(folder: Path, files: Sequence[str], python: Python) -> dict[str, list[Complaint]] | None:
    argv = [
        *(
            str(_program()),
            "check",
            "--isolated",
            "--no-cache",
            "--no-respect-gitignore",
            "--quiet",
        ),
        *("--ignore-noqa", "--exit-zero", "--output-format=concise"),
        f"--select={_RULES if python < (3, 10) else _RULES.removesuffix(',FA102')}",
        f"--target-version=py{python[0]}{python[1]}",
        *files,
    ]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        try:
            # No variable gets through, since RUFF_OUTPUT_FILE and its kin would change the answer.
            child = subprocess.Popen(argv, cwd=folder, env={}, stdout=output, stderr=output)
        except OSError as error:
            raise MachineError(
                f"ruff does not run: {error}.", hint="Install tfci again."
            ) from error
        with child, cancel.stopped_by(child.kill):
            status = child.wait()
        output.seek(0)
        if status and "overflowed its stack" in (said := output.read(65536)):
            return None
        if status:
            cause = last_lines(said) or f"exit status {status}"
            raise MachineError(f"ruff failed: {cause}", hint="Run the audit again.")
        found: dict[str, list[Complaint]] = defaultdict(list)
        for match in filter(None, map(_LINE.match, output)):
            if len(found[match[1]]) < _KEPT_OF_A_FILE:
                found[match[1]].append(_complaint(int(match[2]), match[4], bool(match[3])))
        return found


def _complaint(line: int, text: str, is_annotation: bool) -> Complaint:
    if is_annotation and "604" in text:
        return Complaint(line, "Cannot use `X | Y` in an annotation", (3, 10), is_annotation)
    if is_annotation:
        return Complaint(line, "Cannot use `list[X]` in an annotation", (3, 9), is_annotation)
    if added := _ADDED.search(text):
        return Complaint(line, text[: added.start()], (3, int(added[1])))
    return Complaint(line, text)


@functools.cache
def _program() -> Path:
    """Find the program that came with the package. `find_ruff_bin` knows only this Python's own."""
    spec = importlib.util.find_spec("ruff")
    package = Path(spec.origin).parent if spec and spec.origin else Path()
    for folder in package.parents:  # A venv, the user's folder, or that of `pip install --target`.
        for program in (folder / "bin" / "ruff", folder / "Scripts" / "ruff.exe"):
            if program.is_file():
                return program
    raise MachineError("ruff, which the audit needs, is not installed.", hint="Install tfci again.")
