"""Compares RECORD with the members (the "Binary distribution format" specification)."""

from __future__ import annotations

import csv
import hashlib
import io
from collections.abc import Iterator

from tfci.audit.archive import Archive
from tfci.audit.member import Member
from tfci.audit.rules import finding
from tfci.audit.wheel import Wheel
from tfci.base.findings import Finding
from tfci.base.wheel_record import record_hash

_ALGORITHMS = frozenset(
    {"sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s"}
)
_FIX = "Write RECORD last: `wheel pack` makes it anew after a file has changed."


class Record:
    def __init__(self, wheel: Wheel, archive: Archive) -> None:
        self._archive = archive
        self._entries = {entry.orig_filename: entry for entry in archive.entries}
        self._path = wheel.info_path("RECORD")
        self._rows: dict[str, tuple[str, str]] = {}
        self._faults: list[str] = []
        self._is_readable = False
        if "RECORD" not in wheel.texts:
            self._faults.append("The wheel has no RECORD.")
            return
        try:
            text = wheel.texts["RECORD"].decode("utf-8-sig")
            for number, row in enumerate(csv.reader(io.StringIO(text, newline="")), start=1):
                self._add(number, row)
        except (UnicodeDecodeError, csv.Error) as error:
            self._faults.append(f"It is not CSV in UTF-8: {error}.")
        else:
            self._is_readable = True

    def _add(self, number: int, row: list[str]) -> None:
        if len(row) == 3:
            if self._rows.setdefault(row[0], (row[1], row[2])) != (row[1], row[2]):
                self._faults.append(f"Line {number} gives {row[0]} a second hash or size.")
        elif row:
            raise csv.Error(f"line {number} has {len(row)} fields, not a path, a hash and a size")

    def check(self, members: list[Member]) -> Iterator[Finding]:
        for fault in self._faults:
            yield finding("record", self._path, fault, _FIX)
        if not self._is_readable:
            return
        unhashed = {self._path, f"{self._path}.jws", f"{self._path}.p7s"}
        for member in members:
            if member.name not in unhashed and (fault := self._fault(member)):
                yield finding("record", member.name, fault, _FIX)
        for path in sorted(self._rows.keys() - {member.name for member in members} - unhashed):
            if not path.endswith("/"):
                yield finding("record", path, "RECORD lists it, but the wheel lacks it.", _FIX)

    def _fault(self, member: Member) -> str:
        if member.name not in self._rows:
            return "RECORD does not list it."
        digest, size = self._rows[member.name]
        algorithm, _, recorded = digest.partition("=")
        algorithm = algorithm.lower()  # As hashlib reads it.
        if not recorded:
            return "RECORD has no hash for it."
        if algorithm not in _ALGORITHMS:
            return f"RECORD hashes it with {algorithm}; a wheel needs sha256 or better."
        actual = record_hash(self._digest(member, algorithm), algorithm)
        if f"{algorithm}={recorded.rstrip('=')}" != actual:
            return f"Its hash is {actual}, but RECORD has {digest}."
        if size and size != str(member.size):
            return f"Its size is {member.size} bytes, but RECORD has {size}."
        return ""

    def _digest(self, member: Member, algorithm: str) -> bytes:
        if algorithm == "sha256":
            return member.digest
        digest = hashlib.new(algorithm)  # That is so rare that the file is read again for it.
        for block in self._archive.blocks(self._entries[member.name]):
            digest.update(block)
        return digest.digest()
