"""The store: every step's result by its key, and every file by the hash of its content.

It serves all checkouts, and nothing in it is trusted: what does not match its hash is not there.
So it needs no lock, no journal and no version, and any file of it may be deleted at any time.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from tfci.base.errors import MachineError
from tfci.base.files import replacing, sha256_file, write_text
from tfci.base.findings import Finding
from tfci.base.known_hashes import hash_large_tree
from tfci.base.stored import convert
from tfci.engine.graph import parts
from tfci.engine.record import TargetRecord

_T = TypeVar("_T")


@dataclass(frozen=True)
class Blob:
    """A file in the store."""

    name: str
    sha256: str
    size: int


@dataclass(frozen=True)
class Folder:
    """A folder that cannot be moved, as a venv cannot. The store keeps only its hash."""

    path: Path
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Folder:
        # A venv links to its Python five times, and the toolchain answers for that large file.
        return cls(path, hash_large_tree(path, notes=path.with_name(f".{path.name}.hashes")))


@dataclass(kw_only=True)
class Account:
    """What a step that passed had to say, which is said again when its result is reused."""

    note: str = ""
    findings: list[Finding] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tests: list[TargetRecord] = field(default_factory=list)


@dataclass(frozen=True)
class Entry(Generic[_T]):
    result: _T
    account: Account


@dataclass(frozen=True)
class Store:
    root: Path
    _whole: set[str] = field(default_factory=set, init=False, compare=False)
    """The blobs that this run has hashed. Several results name one. Each use checks it anew."""

    def keep(self, source: Path, name: str) -> Blob:
        # The copy is hashed, and not the source, which may change meanwhile.
        partial = self.root / "files" / f".{os.urandom(6).hex()}.partial"
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(source, partial)
            blob = Blob(name, sha256_file(partial), partial.stat().st_size)
            partial.replace(self._file(blob))
        finally:
            partial.unlink(missing_ok=True)
        return blob

    def peek(self, sha256: str) -> Path:
        """Return where a blob lies, for a look at it that is not worth a copy. Do not change it."""
        return self.root / "files" / sha256

    def copy_out(self, blob: Blob, path: Path) -> None:
        with replacing(path) as partial:
            shutil.copyfile(self._file(blob), partial)
            self._check(blob, partial)

    def link_out(self, blob: Blob, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.symlink_to(self._file(blob))
        self._check(blob, path)

    def _check(self, blob: Blob, path: Path) -> None:
        if sha256_file(path) != blob.sha256:
            raise MachineError(
                f"{blob.name} was damaged in {self.root} while this run used it.",
                hint="Run again: it will be made anew.",
            )

    def save(self, key: str, entry: Entry[object]) -> None:
        body = json.dumps(asdict(entry), default=str)
        write_text(self._result(key), f"{_seal(key, body)}\n{body}")

    def load(self, key: str, result_type: Any) -> Entry[Any] | None:
        """Return the entry, or None if it is missing or if any part of it is damaged."""
        try:
            seal, _, body = self._result(key).read_text("utf-8").partition("\n")
            if seal != _seal(key, body):
                return None
            data = json.loads(body)
            entry = Entry(convert(data["result"], result_type), convert(data["account"], Account))
            if not all(map(self._is_whole, parts(entry.result))):
                return None
            os.utime(self._result(key))  # The size limit drops the least recently used first.
        except (OSError, ValueError):
            return None
        return entry

    def forget(self, key: str) -> None:
        self._result(key).unlink(missing_ok=True)

    def _is_whole(self, part: object) -> bool:
        if isinstance(part, Blob):
            os.utime(self._file(part))
            if part.sha256 not in self._whole and sha256_file(self._file(part)) == part.sha256:
                self._whole.add(part.sha256)
            return part.sha256 in self._whole
        if isinstance(part, Folder):
            return Folder.of(part.path) == part
        return True

    def _file(self, blob: Blob) -> Path:
        return self.peek(blob.sha256)

    def _result(self, key: str) -> Path:
        return self.root / "results" / key


def _seal(key: str, body: str) -> str:
    """The key is in it, so that an entry that was copied over another is noticed too."""
    return hashlib.sha256(f"{key}\n{body}".encode()).hexdigest()
