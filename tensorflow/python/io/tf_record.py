"""Writing TFRecord files."""

from __future__ import annotations

import dataclasses
import os
import threading
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import errors

_NAMES = ("", "ZLIB", "GZIP")  # Older programs give their numbers.


@dataclasses.dataclass
class TFRecordOptions:
    """The compression of a file: None, "ZLIB" or "GZIP". The other settings are zlib's."""

    compression_type: Any = None
    flush_mode: int | None = None
    input_buffer_size: int | None = None
    output_buffer_size: int | None = None
    window_bits: int | None = None
    compression_level: int | None = None
    compression_method: int | None = None
    mem_level: int | None = None
    compression_strategy: int | None = None

    def __post_init__(self) -> None:
        self.get_compression_type_string(self)

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        """Returns "", "ZLIB" or "GZIP", for options or their `compression_type`."""
        given = options.compression_type if isinstance(options, TFRecordOptions) else options
        if given in range(len(_NAMES)):
            return _NAMES[int(given)]
        if given is not None and given not in _NAMES:
            raise ValueError(f"The compression must be None, 'ZLIB' or 'GZIP', not {given!r}.")
        return given or ""

    def _deflation(self) -> list[int] | None:
        """The fields of the runtime's Deflation."""
        name = self.get_compression_type_string(self)
        settings = (
            (self.compression_level, -1),
            (self.compression_method, 8),
            (self.window_bits, 31 if name == "GZIP" else 15),
            (self.mem_level, 9),
            (self.compression_strategy, 0),
            (self.flush_mode, 0),
        )
        return [usual if given is None else given for given, usual in settings] if name else None


class TFRecordWriter:
    """Writes records to a new file. Use it in a `with`, so that errors of the last write show."""

    def __init__(self, path: Any, options: Any = None) -> None:
        self._stream = None
        self._lock = threading.RLock()
        self._process = os.getpid()
        if not isinstance(options, TFRecordOptions):
            options = TFRecordOptions(options)
        sizes = options.input_buffer_size or 0, options.output_buffer_size or 0
        self._stream = commands.open_records(os.fsencode(path), options._deflation(), max(sizes))

    def _open_stream(self) -> Any:
        if self._stream is None:
            raise errors.FailedPreconditionError(None, None, "The writer is closed.")
        return self._stream

    def write(self, record: bytes | str) -> None:
        """Adds a record."""
        if not isinstance(record, (bytes, bytearray, memoryview, str)):
            raise TypeError(
                f"A record must be bytes, not {type(record).__name__}. Pass "
                "example.SerializeToString(), or tensor.numpy()."
            )
        with self._lock:
            data = record.encode() if isinstance(record, str) else bytes(record)
            commands.write_record(self._open_stream(), data)

    def flush(self) -> None:
        """Lets readers see the records so far."""
        with self._lock:
            commands.flush_records(self._open_stream(), False)

    def close(self) -> None:
        """Finishes the file."""
        with self._lock:
            stream, self._stream = self._stream, None
            if stream is not None:
                commands.flush_records(stream, True)

    def __enter__(self) -> TFRecordWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self, process_id: Any = os.getpid) -> None:
        # A forked child would write the parent's buffer a second time.
        if getattr(self, "_process", None) == process_id():
            self.close()
