"""A folder or a bucket, through fsspec."""

from __future__ import annotations

import contextlib
import hashlib
import os
import posixpath
from collections.abc import Callable, Iterator
from pathlib import Path

import fsspec

from tfci.base.errors import MachineError, TfciError, UsageError
from tfci.release.delivery import TransientError

# In these a file appears whole or not at all. Elsewhere it is written aside and then renamed.
_BUCKETS = {"abfs", "az", "gcs", "gs", "memory", "s3", "s3a"}
_DRIVERS = {"abfs": "adlfs", "az": "adlfs", "gcs": "gcsfs", "gs": "gcsfs", "s3": "s3fs"}
_LONGEST_LIST = 64 << 20


class Store:
    unlisted_hint = "Check that nothing else is changing that folder."
    listing_delay = 30.0

    def __init__(self, address: str, *, key_file: Path | None = None) -> None:
        """`address` is a URI or an absolute path. `key_file` is for Google Cloud Storage."""
        self.address = address
        self._protocol = address.partition("://")[0] if "://" in address else "file"
        options = {"token": str(key_file)} if key_file and self._protocol in ("gs", "gcs") else {}
        try:
            fsspec.get_filesystem_class(self._protocol)
        except (ImportError, ValueError) as error:
            driver = _DRIVERS.get(self._protocol, "its fsspec driver")
            raise UsageError(
                f"There is no driver for {self._protocol}://, which {address} needs.",
                hint=f"Check the URI, or run the `tfci` of an environment that also has {driver}.",
            ) from error
        with self._faults():
            if "://" in address:
                self._fs, self._root = fsspec.core.url_to_fs(address, **options)
            else:
                self._fs, self._root = fsspec.filesystem("file"), address

    def stored(self, name: str) -> str | None:
        with self._faults():
            if not self._exists(name):
                return None
            digest = hashlib.sha256()
            with self._fs.open(self._path(name), "rb") as stream:
                while block := stream.read(1 << 22):
                    digest.update(block)
            return digest.hexdigest()

    def read(self, name: str) -> bytes | None:
        """Return a small file, or None if there is none."""
        with self._faults():
            if not self._exists(name):
                return None
            with self._fs.open(self._path(name), "rb") as stream:
                return bytes(stream.read(_LONGEST_LIST))

    def send(self, path: Path, *, replace: bool) -> None:
        target = self._path(path.name)
        with self._faults():
            if self._protocol in _BUCKETS:
                self._fs.put_file(str(path), target, mode="overwrite" if replace else "create")
                return
            self._fs.makedirs(self._root, exist_ok=True)
            partial = self._path(f".{os.urandom(6).hex()}.partial")
            try:
                self._fs.put_file(str(path), partial)
                if not replace and self._exists(path.name):
                    raise TransientError(f"{path.name} appeared in {self.address} meanwhile.")
                self._fs.mv(partial, target)
            finally:
                with contextlib.suppress(OSError):
                    self._fs.rm_file(partial)

    def remove(self, name: str, sha256: str) -> None:
        """Remove a file, unless someone has changed it."""
        if self.stored(name) == sha256:
            with self._faults():
                self._fs.rm_file(self._path(name))

    def fetch(self, folder: Path, wanted: Callable[[str], bool]) -> None:
        """Copy the wanted files that lie directly in the store to `folder`."""
        folder.mkdir(exist_ok=True)
        with self._faults():
            if not self._fs.isdir(self._root):
                raise UsageError(f"{self.address} is not a folder.", hint="Check the URI.")
            for item in self._fs.ls(self._root, detail=True):
                name = posixpath.basename(item["name"])
                if item["type"] == "file" and wanted(name):
                    self._fs.get_file(item["name"], str(folder / name))

    def _path(self, name: str) -> str:
        return posixpath.join(self._root, name)

    def _exists(self, name: str) -> bool:
        # `exists` would also say no when the store cannot be reached or read.
        self._fs.invalidate_cache()
        try:
            self._fs.info(self._path(name))
        except FileNotFoundError:
            return False
        return True

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except TfciError:
            raise
        except Exception as error:  # Each driver has exception classes of its own.
            message = f"Cannot use {self.address}: {str(error) or type(error).__name__}."
            hint = "Check the address, the space there, and that you may read and write it."
            lasting = self._protocol == "file" or isinstance(error, PermissionError)
            raise (MachineError if lasting else TransientError)(message, hint=hint) from error
