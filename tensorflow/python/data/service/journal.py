"""The dispatcher's journal: a TFRecord file of one JournalStart, and then a Change in each record."""

from __future__ import annotations

import contextlib
from typing import Any

from google.protobuf.message import DecodeError

from tensorflow.core.rpc import data_journal_pb2 as stored
from tensorflow.python import commands
from tensorflow.python.data.readers import TFRecordDataset
from tensorflow.python.framework import errors, graph
from tensorflow.python.io import files, paths

VERSION = 1
# The file starts anew from the present state once its changes outweigh that state by this much.
_SLACK_BYTES = 1 << 20
_FRAME_BYTES = len(commands.frame_record(b""))
_FIX = "Restore the file, or remove it and start the jobs again."


class Journal:
    """Not thread-safe."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._file: files.GFile | None = None
        self._room = 0
        self._is_closed = False

    def read(self) -> tuple[Any, list[Any]]:
        """Returns a DispatcherState, and the changes since."""
        if not paths.exists(self._path):
            return stored.DispatcherState(), []
        first, *others = self._records()
        start = self._parse(stored.JournalStart, first, 0)
        if start.version != VERSION:
            raise errors.FailedPreconditionError(
                None,
                None,
                f"The journal {self._path} has version {start.version}, but this release reads "
                f"version {VERSION}. Use the release that wrote it, or another `work_dir`.",
            )
        changes, offset = [], len(first) + _FRAME_BYTES
        for record in others:
            changes.append(self._parse(stored.Change, record, offset))
            offset += len(record) + _FRAME_BYTES
        return start.state, changes

    def restart(self, state: Any) -> None:
        """Replaces the file at one stroke."""
        self._close_file()
        record = commands.frame_record(
            stored.JournalStart(version=VERSION, state=state).SerializeToString()
        )
        files.write_atomically(self._path, [record])
        self._file, self._room = files.GFile(self._path, "ab"), len(record) + _SLACK_BYTES

    def append(self, change: Any, state: Any) -> None:
        """Returns once the change to `state` is on the disk."""
        if self._is_closed:  # Another dispatcher may have the file by now.
            raise errors.UnavailableError(None, None, "The dispatcher has stopped.")
        if self._room <= 0:
            self.restart(state)
        assert self._file is not None
        record = commands.frame_record(change.SerializeToString())
        room, self._room = self._room, 0  # Nothing may follow a record that fails half-way.
        self._file.write(record)
        self._file._sync()
        self._room = room - len(record)

    def close(self) -> None:
        self._is_closed = True
        self._close_file()

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with contextlib.suppress(errors.OpError):  # All that counts has been synced.
                file.close()

    def _records(self) -> list[bytes]:
        records: list[bytes] = []
        try:
            with graph.building(None):
                records.extend(TFRecordDataset(self._path).as_numpy_iterator())
        except errors.DataLossError as error:
            # A change that was cut short was never answered. The first record is written whole.
            if not records or "truncated record" not in error.message.replace(self._path, ""):
                message = f"The dispatcher's journal is damaged: {error.message}. {_FIX}"
                raise errors.DataLossError(None, None, message) from None
        if not records:
            raise errors.DataLossError(None, None, f"The journal {self._path} is empty. {_FIX}")
        return records

    def _parse(self, kind: Any, record: bytes, offset: int) -> Any:
        with contextlib.suppress(DecodeError):
            parsed = kind.FromString(record)
            if parsed.ListFields():
                return parsed
        message = f"The journal {self._path} has no {kind.__name__} at offset {offset}. {_FIX}"
        raise errors.DataLossError(None, None, message)
