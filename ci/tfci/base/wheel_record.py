"""A wheel's RECORD: where it lies, its rows, and the spelling of a hash in it."""

from __future__ import annotations

import base64
import csv
import io
from collections.abc import Iterable, Sequence


def record_hash(digest: bytes, algorithm: str = "sha256") -> str:
    return f"{algorithm}={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"


def is_record(member: str) -> bool:
    folder, _, rest = member.partition("/")
    return folder.endswith(".dist-info") and rest == "RECORD"


def read_rows(record: bytes) -> dict[str, Sequence[str]]:
    """Return each row of a well-formed RECORD, by its path."""
    return {row[0]: row for row in csv.reader(io.StringIO(record.decode(), newline="")) if row}


def format_rows(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
