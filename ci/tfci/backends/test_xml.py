"""Reads the cases from a test's JUnit XML, as a stream: the file may hold a whole log."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from tfci.base.text import printable
from tfci.engine.record import CaseRecord

_LONGEST_NAME = 1000
_LONGEST_MESSAGE = 2000
_LONGEST_TAG = 8 << 20
"""The parser holds a tag whole, unlike text."""
_BLOCK = 1 << 20
_GENERATED = "Generated test.log"
# Test frameworks do write these, though XML forbids them.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]+")
_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,8}));")
_UNFINISHED_REFERENCE = re.compile(r"&#?\w{0,9}\Z")


class _Reader:
    def __init__(self) -> None:
        self.cases: list[CaseRecord] = []
        self.generated = False
        self._inside = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._inside = tag if tag == "system-out" else ""
        if tag == "testcase":
            name = ".".join(filter(None, (attributes.get("classname"), attributes.get("name"))))
            ran = attributes.get("status") != "notrun" and attributes.get("result") not in (
                "skipped",
                "suppressed",
            )
            time = attributes.get("time", "")
            self.cases.append(
                CaseRecord(
                    name=name[:_LONGEST_NAME],
                    status="passed" if ran else "skipped",
                    seconds=float(time) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?", time) else 0.0,
                )
            )
        elif tag in ("failure", "error", "skipped") and self.cases:
            case = self.cases[-1]
            if case.status != "failed":
                case.status = "skipped" if tag == "skipped" else "failed"
                case.message = attributes.get("message", "")[:_LONGEST_MESSAGE]
                self._inside = "" if case.message else "message"

    def end(self, _: str) -> None:
        self._inside = ""

    def text(self, data: str) -> None:
        if self._inside == "message":
            case = self.cases[-1]
            case.message += data[: _LONGEST_MESSAGE - len(case.message)]
        elif self._inside == "system-out" and data.strip():
            self._inside = ""
            if data.lstrip().startswith(_GENERATED):
                self.generated = True
                raise _Enough


class _Enough(Exception):
    """The rest of the file is only a copy of the log."""


def read_cases(path: Path | None) -> tuple[list[CaseRecord], bool]:
    """Return the cases, and whether Bazel made the file up because the test wrote none.

    A file that breaks off may hide a failure, so it gets one more case, which has failed.
    """
    reader = _Reader()
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = reader.text, _refuse_entities
    fed = 0
    try:
        for block in _blocks(path) if path else ():
            fed += len(block)
            parser.Parse(block)
            if fed - parser.CurrentByteIndex > _LONGEST_TAG:
                raise expat.ExpatError(f"a tag is longer than {_LONGEST_TAG >> 20} MB")
        parser.Parse(b"", True)
    except (FileNotFoundError, _Enough):
        pass
    except expat.ExpatError as error:
        if fed:
            message = f"The test's XML cannot be read: {error}."
            reader.cases.append(CaseRecord(name="test.xml", status="failed", message=message))
    return reader.cases, reader.generated


def _blocks(path: Path) -> Iterator[bytes]:
    """Yield the file as UTF-8, with what XML forbids spelled out."""
    held = ""
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
        while block := stream.read(_BLOCK):
            block = held + block
            cut = _UNFINISHED_REFERENCE.search(block, max(0, len(block) - 16))
            block, held = (block[: cut.start()], cut[0]) if cut else (block, "")
            block = _REFERENCE.sub(_allowed_reference, block)
            yield _FORBIDDEN.sub(lambda run: printable(run[0][:_LONGEST_MESSAGE]), block).encode()


def _allowed_reference(match: re.Match[str]) -> str:
    character = chr(min(int(match[1], 16) if match[1] else int(match[2]), 0x10FFFF))
    return character if _FORBIDDEN.match(character) or character == "\U0010ffff" else match[0]


def _refuse_entities(*_: object) -> None:
    raise expat.ExpatError("entities are not allowed")
