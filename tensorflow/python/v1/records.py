"""Reading TFRecord files outside a dataset, also while they are being written."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from typing import Any

from tensorflow.python.checkpoint.table import checksum
from tensorflow.python.data.readers import TFRecordDataset
from tensorflow.python.framework import errors
from tensorflow.python.framework.graph import building
from tensorflow.python.io.files import GFile
from tensorflow.python.io.tf_record import TFRecordOptions

_LENGTH = struct.Struct("<Q")
_CHECKSUM = struct.Struct("<I")


class _GrowingFile:
    """The records of an uncompressed file, from a position that only a whole record moves.

    TensorBoard relies on that: it asks again after the end, and after half a record.
    """

    def __init__(self, path: Any) -> None:
        self._path, self._offset = os.fsdecode(path), 0
        self.reopen()

    def reopen(self) -> None:
        """Opens whatever file now has the name, at the same position."""
        self._file = GFile(self._path, "rb")

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> _GrowingFile:
        return self

    def __next__(self) -> bytes:
        self._file.seek(self._offset)
        if not self._file.peek(1):
            raise StopIteration
        (length,) = _LENGTH.unpack(self._read_checked(_LENGTH.size))
        record = self._read_checked(length)
        self._offset = self._file.tell()
        return record

    def _read_checked(self, count: int) -> bytes:
        data: bytes = self._file.read(count)
        stored = self._file.read(_CHECKSUM.size)
        if len(data) < count or len(stored) < _CHECKSUM.size:
            problem = "truncated"
        elif _CHECKSUM.unpack(stored) != (checksum(data),):
            problem = "corrupted"
        else:
            return data
        message = f"{self._path} has a {problem} record at byte {self._offset}."
        raise errors.DataLossError(None, None, message)


def _compressed(path: Any, compression: str) -> Iterator[bytes]:
    with building(None):
        records = TFRecordDataset(path, compression).as_numpy_iterator()
    while True:
        with building(None):  # Not across the yield, where the caller may build a graph.
            record = next(records, None)
        if record is None:
            return
        yield record


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    """Returns an iterator over a file's records. If it is not compressed, it may still grow."""
    compression = TFRecordOptions.get_compression_type_string(options)
    return _compressed(path, compression) if compression else _GrowingFile(path)


def summary_iterator(path: Any) -> Iterator[Any]:
    """Returns an iterator over the `Event` messages of a log for TensorBoard."""
    from tensorflow.core.util.event_pb2 import Event

    return map(Event.FromString, tf_record_iterator(path))
