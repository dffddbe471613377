"""Open files. Python's own buffering and decoding lie on the runtime's file systems."""

from __future__ import annotations

import contextlib
import io
import os
import re
from collections.abc import Iterable
from typing import Any

from tensorflow.python import commands
from tensorflow.python.framework import errors
from tensorflow.python.io import paths

# Bytes are copied on their way to and from the runtime. So many stay in the CPU's cache.
_PIECE = 1 << 16


class _RawFile(io.RawIOBase):
    def __init__(self, path: Any, kind: str, updates: bool) -> None:
        self._path, self._appends = os.fsencode(path), kind == "a"
        self._reader: commands.ReadableFile | None = None
        self._writer: commands.WritableFile | None = None
        if kind != "r" or updates:
            self._writer = commands.open_for_writing(self._path, kind)
        if kind == "r" or updates:
            self._reader = commands.open_for_reading(self._path)
        self._position = self._written_to = self.size() if self._appends else 0

    def flush_writer(self) -> None:
        if self._writer is not None:
            commands.flush_file(self._writer)

    def sync(self) -> None:
        if self._writer is not None:
            commands.sync_file(self._writer)

    def size(self) -> int:
        self.flush_writer()
        return commands.file_size(self._path)

    def readable(self) -> bool:
        return self._reader is not None

    def writable(self) -> bool:
        return self._writer is not None

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        assert self._reader is not None  # The buffer above has asked `readable`.
        self.flush_writer()
        data = commands.read_from_file(self._reader, self._position, min(len(buffer), _PIECE))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def write(self, buffer: Any) -> int:
        assert self._writer is not None
        if self._position != self._written_to:
            if self._appends:
                self._position = self._written_to
            else:
                commands.seek_in_file(self._writer, self._position)
        data = bytes(buffer[: 4 * _PIECE])
        commands.write_to_file(self._writer, data)
        self._position = self._written_to = self._position + len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        offset += self.size() if whence == os.SEEK_END else whence * self._position
        if offset < 0:
            raise errors.InvalidArgumentError(None, None, f"Cannot seek to offset {offset}.")
        self._position = offset
        return offset

    def truncate(self, size: int | None = None) -> int:
        size = self._position if size is None else size
        if self._writer is not None:
            commands.truncate_file(self._writer, size)
        return size

    def close(self) -> None:
        try:
            if self._writer is not None:
                commands.close_file(self._writer)
        finally:
            self._reader = self._writer = None
            super().close()

    def __del__(self) -> None:
        """The buffer above closes it. In a cycle, that may be finalized later, and still write."""


@io.IOBase.register
class GFile:
    """A file, local or of a plugin, with the modes and methods of Python's `open`.

    Text is UTF-8, and its line ends stay as they are. `write` takes text or bytes in any mode.
    """

    def __init__(self, name: Any, mode: str = "r") -> None:
        if not re.fullmatch(r"[rwax]\+?", plain := re.sub("[bt]", "", mode, count=1)):
            message = f"The mode must be r, w, a or x, with + and b as needed, but is {mode!r}."
            raise errors.InvalidArgumentError(None, None, message)
        self._name, self._mode = os.fspath(name), mode
        self._raw = _RawFile(name, plain[0], updates="+" in plain)
        kind: Any = (
            io.BufferedRandom
            if "+" in plain
            else io.BufferedReader
            if plain == "r"
            else io.BufferedWriter
        )
        self._bytes = kind(self._raw, _PIECE)
        self._stream: Any = (
            self._bytes
            if "b" in mode
            else io.TextIOWrapper(self._bytes, "utf-8", newline="\n", write_through=True)
        )

    def __getattr__(self, name: str) -> Any:
        """The rest of Python's interface, such as `closed`, `readinto` and `writelines`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._stream, name)

    def _for(self, purpose: str, is_allowed: bool) -> Any:
        if not is_allowed and not self._stream.closed:
            message = f"{self._name!r} is not open for {purpose}: its mode is {self._mode!r}."
            raise errors.PermissionDeniedError(None, None, message)
        return self._stream

    @property
    def name(self) -> Any:
        """The path that was opened."""
        return self._name

    @property
    def mode(self) -> str:
        """The mode that it was opened in."""
        return self._mode

    def size(self) -> int:
        """Returns the file's length in bytes."""
        if not self._stream.closed:
            self._stream.flush()
        return self._raw.size()

    def read(self, n: int | None = -1) -> Any:
        """Returns `n` bytes or characters, or all that are left."""
        stream = self._for("reading", self._raw.readable())
        if stream is not self._bytes or (n is not None and n >= 0):
            return stream.read(n)
        # Asked for a size, Python reads straight into the result.
        expected = 0
        with contextlib.suppress(errors.OpError):  # The name may have gone since it was opened.
            expected = max(self.size() - stream.tell(), 0)
        return stream.read(expected) + stream.read()

    def readline(self, size: int = -1) -> Any:
        """Returns the next line with its end, or nothing at the end of the file."""
        return self._for("reading", self._raw.readable()).readline(size)

    def readlines(self, hint: int = -1) -> list[Any]:
        """Returns the lines that are left."""
        return list(self._for("reading", self._raw.readable()).readlines(hint))

    def write(self, file_content: Any) -> int:
        """Writes text or bytes, and returns their length."""
        stream = self._for("writing", self._raw.writable())
        if not isinstance(file_content, str):
            return int(self._bytes.write(file_content))
        return int(stream.write(file_content.encode() if stream is self._bytes else file_content))

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> int:
        """Moves by `offset` bytes from the start (0), from here (1) or from the end (2)."""
        if (offset is None) == (position is None):
            raise TypeError("seek() takes either `offset`, or its older name `position`.")
        if whence not in (0, 1, 2):
            raise errors.InvalidArgumentError(None, None, f"`whence` is 0, 1 or 2, not {whence}.")
        start = (int, self.tell, self.size)[whence]()
        target = start + (offset or position or 0)
        if target < 0:
            raise errors.InvalidArgumentError(None, None, f"Cannot seek to offset {target}.")
        return int(self._stream.seek(target))

    def seekable(self) -> bool:
        """Returns True."""
        return True

    def tell(self) -> int:
        """Returns the offset in bytes."""
        return int(self._stream.tell())

    def flush(self) -> None:
        """Lets readers see what was written. A local file then survives the end of the process."""
        self._stream.flush()
        self._raw.flush_writer()

    def _sync(self) -> None:
        """The same, and it survives a power cut."""
        self.flush()
        self._raw.sync()

    def close(self) -> None:
        """Writes what is left, and frees the file."""
        self._stream.close()

    def __enter__(self) -> GFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> GFile:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    def next(self) -> Any:
        """Returns the next line, or raises `StopIteration`."""
        return self.__next__()


def read(path: Any) -> bytes:
    with GFile(path, "rb") as file:
        return file.read()  # type: ignore[no-any-return]


def remove_if_present(path: Any) -> None:
    with contextlib.suppress(errors.NotFoundError):
        paths.remove(path)


def write_atomically(path: str, parts: Iterable[bytes]) -> None:
    """Afterwards, even after a crash, the file is either as it was or complete.

    That holds as far as the file system's rename is atomic. Missing directories are made.
    """
    commands.make_directories_for(os.fsencode(path))
    temporary = f"{path}.tempstate{os.urandom(16).hex()}"
    try:
        with GFile(temporary, "wb") as file:
            file.writelines(parts)
            file._sync()
        paths.rename(temporary, path, overwrite=True)
    except BaseException:
        with contextlib.suppress(errors.OpError):
            paths.remove(temporary)
        raise
