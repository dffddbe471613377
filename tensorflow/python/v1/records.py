"""Reading TFRecord files outside a dataset, also while they are being written."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from typing import Any

from tensorflow.python import commands
from tensorflow.python.data.readers import TFRecordDataset
from tensorflow.python.framework import errors
from tensorflow.python.framework.graph import building
from tensorflow.python.io.tf_record import TFRecordOptions


class _GrowingFile:
    """The records of an uncompressed file, from a position that only a whole record moves.

    TensorBoard relies on that: it asks again after the end, and after half a record.
    """

    def __init__(self, path: Any) -> None:
        self._path, self._offset = os.fsencode(path), 0
        self._lock = threading.Lock()  # The runtime's stream serves one thread at a time.
        self._stream: commands.InputStream | None = None
        self.reopen()

    def reopen(self) -> None:
        """Opens whatever file now has the name, at the same position."""
        self._stream = commands.open_record_reader(self._path)

    def close(self) -> None:
        self._stream = None

    def __iter__(self) -> _GrowingFile:
        return self

    def __next__(self) -> bytes:
        with self._lock:
            if self._stream is None:
                raise errors.FailedPreconditionError(None, None, "The reader is closed.")
            record, self._offset = commands.read_record(self._stream, self._offset)
        if record is None:
            raise StopIteration
        return record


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
