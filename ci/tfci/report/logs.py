"""Reads the head and tail of a run's logs, in memory that their size does not affect."""

from __future__ import annotations

from pathlib import Path

from tfci.base.sizes import format_size
from tfci.base.text import printable
from tfci.engine.record import RunRecord

_ALL_LOGS = 2 << 20
_ONE_LOG = 64 << 10
_LEAST = 512


class LogReader:
    """Shares one budget among the logs that a report shows."""

    def __init__(self, record: RunRecord, run_dir: Path) -> None:
        self._run_dir = run_dir.resolve()
        shown = sum(bool(target.log) for target in record.tests)
        shown += sum(step.status in ("failed", "interrupted") for step in record.steps)
        self._limit = max(_LEAST, min(_ONE_LOG, _ALL_LOGS // max(shown, 1)))

    def read(self, log: str) -> str:
        """Return printable text, or a sentence that says why there is none."""
        if not log:
            return ""
        try:
            path = (self._run_dir / log).resolve()
            # Only the logs in the run's folder have had their secrets masked.
            if not (path.is_relative_to(self._run_dir) and path.is_file()):
                return "[The log is not in the run's folder.]"
            data = _head_and_tail(path, self._limit)
        except (OSError, ValueError) as error:
            return printable(f"[The log cannot be read: {error}]")
        return printable(data.decode("utf-8", "surrogateescape"))


def _head_and_tail(path: Path, limit: int) -> bytes:
    size = path.stat().st_size
    with path.open("rb") as stream:
        if size <= limit:
            return stream.read(limit)
        head = stream.read(limit // 4)
        stream.seek(size - (limit - len(head)))
        tail = stream.read(limit - len(head))
    # Cut at the end of a line where one is near.
    head = head[: head.rfind(b"\n", len(head) // 2) + 1] or head
    tail = tail[tail.find(b"\n", 0, len(tail) // 2) + 1 :]
    gap = f"\n[... {format_size(size - len(head) - len(tail))} left out ...]\n\n"
    return head + gap.encode() + tail
