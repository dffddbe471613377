"""Reads the cases from a test's JUnit XML, as a stream: the file may hold a whole log."""

from __future__ import annotations

import re
from pathlib import Path
from xml.parsers import expat

from tfci._record import CaseRecord

_LONGEST_MESSAGE = 2000
_GENERATED = "Generated test.log"
# Test frameworks do write these, though XML forbids them.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*1?[0-9a-fA-F]|0*[12]?[0-9]|3[01]);"
)


class _Reader:
    def __init__(self) -> None:
        self.cases: list[CaseRecord] = []
        self.generated = False
        self._inside = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._inside = tag
        if tag == "testcase":
            name = ".".join(filter(None, (attributes.get("classname"), attributes.get("name"))))
            ran = attributes.get("status") != "notrun" and attributes.get("result") not in (
                "skipped",
                "suppressed",
            )
            time = attributes.get("time", "")
            seconds = float(time) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", time) else 0.0
            self.cases.append(
                CaseRecord(name=name[:1000], status="passed" if ran else "skipped", seconds=seconds)
            )
        elif (
            tag in ("failure", "error", "skipped")
            and self.cases
            and self.cases[-1].status != "failed"
        ):
            self.cases[-1].status = "skipped" if tag == "skipped" else "failed"
            self.cases[-1].message = attributes.get("message", "")[:_LONGEST_MESSAGE]

    def text(self, data: str) -> None:
        if self._inside == "system-out" and data.strip():
            self.generated |= data.lstrip().startswith(_GENERATED)
            self._inside = ""
        if self.generated:
            raise _Enough


class _Enough(Exception):
    """The rest of the file is only a copy of the log."""


def read_cases(path: Path | None) -> tuple[list[CaseRecord], bool]:
    """Return the cases, and whether Bazel made the file up because the test wrote none."""
    reader = _Reader()
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = reader.start, reader.text
    parser.EntityDeclHandler = _refuse_entities
    try:
        if path is not None:
            with path.open(encoding="utf-8-sig", errors="replace") as stream:
                while block := stream.read(1 << 20):
                    parser.Parse(_FORBIDDEN.sub(" ", block).encode())
    except (OSError, expat.ExpatError, _Enough):
        pass  # The cases before the fault still count. With none, the test fails as "no cases".
    return reader.cases, reader.generated


def _refuse_entities(*_: object) -> None:
    raise expat.ExpatError("entities are not allowed")
