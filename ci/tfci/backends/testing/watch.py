"""Puts the package `inside` into the tests' venv, and reads what it noted there."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tfci.backends.stacks import shorten_stacks
from tfci.backends.testing.inside import imports, notes
from tfci.base.files import write_text
from tfci.engine.record import CaseRecord

_NAME = "_tfci_watch"
"""Not `tfci`, which may be the wheel under test."""


@dataclass(frozen=True)
class Seen:
    """What happened in all the Python processes of a test command."""

    sessions: int
    """How often pytest or unittest was run."""
    cases: list[CaseRecord]
    used_wheel: bool
    outside: set[tuple[str, Path]]
    """The name and file of each module that came from outside the venv."""
    retries: int
    """The most that a plugin has given one case."""
    stacks: str
    """Where the tests stood when a signal stopped them."""


def install(site_packages: Path, modules: Iterable[str]) -> None:
    """Watch every Python that the venv starts from now on. `modules` are those of the wheel."""
    home = site_packages / _NAME
    _notes_folder(site_packages).mkdir(parents=True)
    for file in Path(imports.HOME).glob("*.py"):
        shutil.copyfile(file, home / file.name)
    write_text(home / imports.MODULES_FILE, "\n".join(sorted(modules)))
    write_text(site_packages / f"{_NAME}.pth", f"import {_NAME}; {_NAME}.start()\n")


def read(site_packages: Path) -> Seen:
    folder = _notes_folder(site_packages)
    sessions = sorted(folder.glob("*.session"))
    loaded = [line for file in folder.glob("*.imports") for line in _lines(file)]
    events = (line for file in sessions for line in _lines(file))
    retries = Counter(line["name"] for line in events if line["event"] == "retry")
    dumps = (file.read_text("utf-8", "replace") for file in folder.glob("*.stacks"))
    stacks = "\n".join(filter(None, map(shorten_stacks, dumps)))
    return Seen(
        sessions=len(sessions),
        cases=[case for file in sessions for case in _cases(file, stacks)],
        retries=max(retries.values(), default=0),
        stacks=stacks,
        used_wheel=any(line["used"] for line in loaded),
        outside={(name, Path(file)) for line in loaded for name, file in line["outside"].items()},
    )


def _notes_folder(site_packages: Path) -> Path:
    return site_packages / _NAME / Path(notes.FOLDER).name


def _lines(file: Path) -> Iterator[dict[str, Any]]:
    with file.open("rb") as stream:
        for line in stream:
            if line.endswith(b"\n"):  # A process that was killed may have written half a line.
                yield json.loads(line)


def _cases(file: Path, stacks: str) -> list[CaseRecord]:
    """A test may be noted several times, for its setup, subtests and teardown. A failure stays."""
    cases: dict[str, CaseRecord] = {}
    running: dict[str, None] = {}
    framework, last_begun, has_ended = "The test framework", "", False
    for line in _lines(file):
        event, name = line.pop("event"), line.get("name", "")
        if event == "start":
            framework = line["framework"]
        elif event == "begin":
            running[last_begun := name] = None
        elif event == "finish":
            running.pop(name, None)
        elif event == "end":
            has_ended = True
        elif event == "case" and (name not in cases or cases[name].status != "failed"):
            cases[name] = CaseRecord(**line)
    # unittest stops a test even as an interrupt passes through it.
    for name in running or ([] if has_ended else [last_begun or framework]):
        if name not in cases or cases[name].status != "failed":
            message = f"It did not run to its end: it hung, crashed, or made {framework} exit."
            cases[name] = CaseRecord(
                name=name, status="failed", message=f"{message}\n\n{stacks}".strip()
            )
    return list(cases.values())
